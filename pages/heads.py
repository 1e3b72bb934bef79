"""Every head of a model on one sentence."""

from dataclasses import replace

import streamlit as st

from attnlab.figures.style import trait_names
from attnlab.i18n import _
from attnlab.topics.heads import view
from attnlab.topics.heads.comparison import SAME
from attnlab.topics.heads.corpus_view import Uploads
from attnlab.ui.state.links import Scope
from attnlab.ui.widgets.corpus_uploads import show_uploads
from attnlab.ui.widgets.declared import Buttons, Menu, SentenceBox, Switch, Widget, attention_buttons
from attnlab.ui.widgets.downloads import download_menu
from attnlab.ui.widgets.page import show_topic
from attnlab.ui.widgets.pickers import ModelMenu


def show_traits(traits: view.Traits) -> None:
    with st.expander(_("The traits of every head"), key="traits", on_change="rerun"):
        if st.session_state["traits"]:
            formats = {name: st.column_config.NumberColumn(format="%.2f") for name in trait_names().values()}
            st.dataframe(traits.columns(), hide_index=True, column_config=formats)
            st.caption(
                _(
                    "Each is the mean weight that a query gives to that key, on this sentence. The sentence end is the"
                    " end token and the full stop before it. Entropy is 0 when each query looks at one key. Cross "
                    "attention has no previous, next or own token, because its keys lie in the other sentence."
                )
            )


OF_A_HEAD, OF_A_TOKEN = (Scope.MODEL, Scope.ATTENTION), (Scope.TEXT, Scope.ATTENTION)
widgets = {
    "attention": replace(attention_buttons(), clears=("other_attention", "other_layer", "other_head")),
    "words": Switch(
        _("Merge pieces into words"), place="inline", help=_("Chinese marks no words, so its pieces stay apart.")
    ),
    "layer": Menu(_("Layer"), place="half", of=OF_A_HEAD),
    "head": Menu(_("Head"), place="half", of=OF_A_HEAD),
    "view": Widget(),
    "sort": Menu(_("Sort the grid by")),
    "token": Menu(_("Token"), place="inline", labelled=False, of=OF_A_TOKEN),
    "slide": Widget(),
    "dimension": Menu(_("Dimension"), place="inline", of=(Scope.MODEL,), always=False, width=130),
    "from_token": Menu(_("From"), place="inline", of=OF_A_TOKEN, clears=("ranked",)),
    "to_token": Menu(_("To"), place="inline", of=OF_A_TOKEN, clears=("ranked",)),
    "ranked": Menu(_("Heads, best first"), of=OF_A_TOKEN),
    "bertviz": Buttons(_("BertViz view"), place="inline", labelled=False),
    **dict.fromkeys(("sentences", "links"), Widget()),
    "trait": Menu(_("Trait"), place="inline", labelled=False, always=False, width=280, of=(Scope.ATTENTION,)),
    **dict.fromkeys(("patch", "spoken"), Widget(of=(Scope.TEXT,))),
    "place": Widget(of=(Scope.MODEL,)),
    "rollout": Switch(_("Rollout: all layers up to this one"), place="inline"),
    "listener": Buttons(_("Heads"), place="inline", labelled=False),
    "other_model": ModelMenu(
        _("Model on the right"),
        {SAME: _("The same model")},
        clears=("other_text", "other_attention", "other_layer", "other_head"),
    ),
    "other_text": SentenceBox(_("Second sentence"), of=(Scope.MODEL,)),
    "other_attention": Buttons(_("Attention"), clears=("other_layer", "other_head")),
    "other_layer": Menu(_("Layer"), place="half"),
    "other_head": Menu(_("Head"), place="half"),
}
show_topic(
    view,
    widgets,
    {
        Uploads: show_uploads,
        view.Traits: show_traits,
        view.Download: lambda each: download_menu(each.trace, each.shown),
    },
)
