"""A Streamlit widget for each kind of control."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from attnlab.classroom.access import RUN
from attnlab.i18n import _
from attnlab.ui.state.links import forget
from attnlab.ui.state.starting import has_pytorch
from attnlab.ui.state.visitors import visitor
from attnlab.views import controls
from attnlab.views.markdown import plain
from attnlab.views.models import Models
from attnlab.views.spelling import distinct


def draw_control(key: str, control: controls.Control, changed: Callable[[object], None]) -> None:
    """The key's value is in the session already. `changed` is a callback, and gets the new value."""
    choices = control.choices or {}
    listed: dict[str, Any] = {"options": list(choices), "format_func": choices.__getitem__}
    common: dict[str, Any] = {
        "label": control.label,
        "key": key,
        "on_change": lambda: changed(st.session_state.get(key)),
        "help": control.help,
        "label_visibility": "visible" if control.labelled else "collapsed",
    }
    match control:
        case controls.Menu():
            st.selectbox(width=control.width or "stretch", **listed, **common)
        case controls.Buttons():
            st.segmented_control(required=True, **listed, **common)
        case controls.Stepper():
            st.select_slider(**listed, **common)
        case controls.Switch():
            st.toggle(**common)
        case controls.Box():  # for numbers too: a number box would round 0.0003, and clamp in silence
            with st.container(key=f"sentence-{key}") if isinstance(control, controls.SentenceBox) else nullcontext():
                st.text_input(placeholder=control.hint or None, width=control.width or "stretch", **common)
        case controls.Several():
            st.session_state[own := f"{key}_list"] = control.meaning(st.session_state[key])
            common |= {"key": own, "on_change": lambda: changed(",".join(st.session_state[own]))}
            st.multiselect(placeholder=_("None"), **listed, **common)
        case controls.ModelMenu():
            _model_menu(control, common)


def _model_menu(menu: controls.ModelMenu, common: dict[str, Any]) -> None:
    runs = {RUN + run_id: run.name for run_id, run in visitor().runs().items() if run.has_model()}
    labels = distinct({**menu.first, **Models().menu(), **runs})
    offered = [*(each for each in labels if each not in menu.without), st.session_state[common["key"]]]
    common["help"] = _(
        "A shipped model, one of your runs, or one from Hugging Face. You can also type hf:NAME, or the path of a "
        "folder."
    )
    st.selectbox(
        options=list(dict.fromkeys(filter(None, offered))),
        format_func=lambda model: labels.get(model, model),
        accept_new_options=visitor().unlimited,
        **common,
    )
    if common["key"] == "model" and has_pytorch():
        from attnlab.devices import fallback_note

        if note := fallback_note():
            st.caption(plain(note))


def open_tab(key: str, tabs: controls.Choices, changed: Callable[[object], None]) -> DeltaGenerator:
    ids, labels, widget = list(tabs), list(tabs.values()), f"{key}_tabs"
    st.session_state[widget] = tabs[st.session_state[key]]

    def switched() -> None:
        forget("slide")
        changed(ids[labels.index(st.session_state[widget])])

    return st.tabs(labels, key=widget, on_change=switched)[ids.index(st.session_state[key])]
