"""A topic on a page: its question, its view and its formula."""

import streamlit as st

from attnlab.i18n import _
from attnlab.topics import Topic
from attnlab.ui.shell.frame import name_boxes, plain_errors
from attnlab.ui.state.links import remembered
from attnlab.ui.state.models import choose_model
from attnlab.ui.widgets.blocks import draw
from attnlab.ui.widgets.link import PageLink
from attnlab.views.formula import formula_block
from attnlab.views.markdown import plain
from attnlab.views.models import Declined, default_model


def show_topic(page: str) -> None:
    topic = Topic(page)
    st.title(topic.question(), anchor=False)
    link = PageLink(topic.controls())
    name_boxes({option: name for each in link.controls.values() for option, name in each.options.items()})
    st.session_state["on_screen"] = page, link.drawn
    with link.tab, plain_errors():
        try:
            draw(link, topic.view(link))
        except Declined as reason:
            st.info(plain(str(reason)))
            if "model" in link.drawn and remembered("model") != (usual := default_model()):
                st.button(_("Use {name}").format(name=usual), on_click=choose_model, args=(usual,), type="primary")
            return
    if formula := topic.formula():
        draw(link, [formula_block(formula)])
