"""A topic on a page: its question, its view and its formula."""

import inspect
import textwrap
from functools import cache
from pkgutil import resolve_name

import streamlit as st

from attnlab.i18n import _
from attnlab.topics import Topic
from attnlab.ui.shell.frame import name_boxes, plain_errors
from attnlab.ui.state.links import remembered
from attnlab.ui.state.models import choose_model
from attnlab.ui.widgets.blocks import draw
from attnlab.ui.widgets.link import PageLink
from attnlab.views.blocks import Formula
from attnlab.views.markdown import plain
from attnlab.views.models import Declined, default_model


def show_topic(page: str) -> None:
    topic = Topic(page)
    st.title(topic.question(), anchor=False)
    link = PageLink(topic.controls())
    name_boxes({option: name for each in link.controls.values() for option, name in each.options.items()})
    with link.tab, plain_errors():
        try:
            draw(link, topic.view(link))
        except Declined as reason:
            st.info(plain(str(reason)))
            if "model" in link.drawn and remembered("model") != (usual := default_model()):
                st.button(_("Use {name}").format(name=usual), on_click=choose_model, args=(usual,), type="primary")
            return
    if formula := topic.formula():
        _show_formula(formula)


@cache
def _source(name: str) -> str:
    return textwrap.dedent(inspect.getsource(resolve_name(f"attnlab.{name}")))


def _show_formula(formula: Formula) -> None:
    with st.expander(_("The formula, and the code that computes it")):
        st.latex(formula.latex)
        st.markdown(formula.explanation)
        for name in formula.code:
            if name == formula.twin:
                st.caption(
                    _(
                        "This is the simple reference implementation. The lab mostly runs faster code, which is tested "
                        "to give the same results."
                    )
                )
            st.code(_source(name), language="python")
