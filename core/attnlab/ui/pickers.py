"""The model, the sentence and the head, which pages share."""

from collections.abc import Collection

import streamlit as st

from attnlab.analysis.maps import SUMMARIES, AttentionMaps, Head
from attnlab.analysis.traits import most_telling_head
from attnlab.figures import style
from attnlab.figures.sentences import sentence_html, sentences_html
from attnlab.i18n import _
from attnlab.runs.registry import list_runs
from attnlab.subjects.loading import shipped_names
from attnlab.trace import Trace
from attnlab.ui.frame import plain
from attnlab.ui.links import forget, go_to, linked, remembered, set_linked
from attnlab.ui.models import OpenModel, open_model, traced
from attnlab.ui.run_words import trained_on
from attnlab.ui.widgets import choice, distinct, menu

DEFAULT_MODEL = "en-de"
_OF_ONE_MODEL = ("text", "target", "layer", "head", "token", "partner", "word", "replacement", "first", "second")


def choose_model(model: str) -> None:
    """For callbacks. Another model brings its own examples and heads."""
    forget("model", *_OF_ONE_MODEL)
    set_linked(model=model)


def forget_model(model: str) -> None:
    """After its folder was deleted."""
    if remembered("model") == model:
        choose_model(DEFAULT_MODEL)


def open_on_heads(model: str) -> None:
    go_to("heads", model=model, **dict.fromkeys(_OF_ONE_MODEL))


def pick_model() -> OpenModel:
    current = linked("model", DEFAULT_MODEL)
    runs = {str(run.folder): run.name for run in list_runs()[0].values() if run.has_model()}
    labels = distinct({name: name for name in shipped_names()} | runs)
    st.sidebar.selectbox(
        _("Model"),
        list(dict.fromkeys([*labels, current])),
        format_func=lambda model: labels.get(model, model),
        key="model",
        accept_new_options=True,
        help=_("A shipped model or one of your runs. You can also type the path of a model folder."),
        on_change=lambda: choose_model(st.session_state["model"] or DEFAULT_MODEL),
    )
    return open_model(current)


def _choose_example(source: str) -> None:
    forget("token", "partner", "word")
    set_linked(text=source, target="", examples_open=False)


def pick_sentence(model: OpenModel, record: Collection[str] = ()) -> Trace:
    """Draws the text box and the translation, and returns their trace."""
    text = linked("text", model.examples[0].source if model.examples else "", always=True)
    target = linked("target", "")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text_input(
            _("Sentence"),
            key="text",
            label_visibility="collapsed",
            placeholder=_("Type a sentence and press Enter"),
            on_change=lambda: _choose_example(st.session_state["text"]),
        )
        with st.popover(_("Examples"), key="examples_open", on_change="rerun", disabled=not model.examples):
            for number, each in enumerate(model.examples):
                label, key = plain(each.source), f"example_{number}"
                st.button(label, key=key, type="tertiary", on_click=_choose_example, args=(each.source,))
        with st.popover(_("Your own target"), key="target_open", on_change="rerun"):
            st.text_input(
                _("The decoder reads this in place of the model's translation"),
                key="target",
                width=480,
                on_change=lambda: set_linked(target_open=False),
            )
    trace, own = traced(model, text, target, record)
    example = model.example(trace.source)
    glosses = example.glosses if example else None
    if trace.target == own:
        lines = [sentence_html(_("Translation"), own, glosses)]
    else:
        lines = [
            sentence_html(_("Your target"), trace.target, glosses, against=own),
            sentence_html(_("Translation"), own, against=trace.target, minor=True),
        ]
    if example:
        lines.append(sentence_html(_("Reference"), example.reference, minor=True))
    if scope := trained_on(model.data):
        lines.append(sentence_html(_("Trained only on"), scope, minor=True))
    st.html(sentences_html(lines))
    for note in trace.notes:
        st.info(plain(note))
    return trace


def pick_attention() -> str:
    return choice(
        _("Attention"), "attention", style.attention_names(), "cross", lambda: forget("token", "layer", "head")
    )


def pick_head(maps: AttentionMaps) -> tuple[int, Head]:
    first_layer, first_head = most_telling_head(maps)
    left, right = st.columns(2)
    with left:
        layer = menu(_("Layer"), "layer", {each: str(each) for each in range(maps.layers)}, first_layer)
    heads: dict[Head, str] = {each: style.head_name(each) for each in (*range(maps.heads), *SUMMARIES)}
    with right:
        return layer, menu(_("Head"), "head", heads, first_head)
