"""The model's menu and the sentence's box, which most pages share."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any

import streamlit as st

from attnlab.classroom.access import RUN
from attnlab.classroom.gathering import GatheringTranslator
from attnlab.devices import fallback_note
from attnlab.i18n import _
from attnlab.subjects.hub.catalogue import OFFERED
from attnlab.subjects.loading import shipped_names
from attnlab.ui.state.links import linked, set_linked
from attnlab.ui.state.model_choice import carry_sentence, choose_model, choose_sentence
from attnlab.ui.state.models import open_model
from attnlab.ui.state.visitors import visitor
from attnlab.ui.widgets.declared import Options, SentenceBox, Widget
from attnlab.ui.widgets.hub_view import require_download
from attnlab.views.markdown import plain
from attnlab.views.models import TWO_ORDERS, OpenModel, default_model
from attnlab.views.spelling import distinct


@dataclass(frozen=True)
class ModelMenu(Widget):
    first: Mapping[str, str] = field(default_factory=dict)  # entries that stand before the models
    without: tuple[str, ...] = ()

    def draw(self, key: str, options: Options, hint: str, changed: Callable[[], None]) -> None:
        runs = {RUN + run_id: run.name for run_id, run in visitor().runs().items() if run.has_model()}
        labels = distinct({**self.first, **{name: name for name in shipped_names()}, **runs, **OFFERED})
        hint = _(
            "A shipped model, one of your runs, or one from Hugging Face. You can also type hf:NAME, or the path of a "
            "folder."
        )
        common: dict[str, Any] = {**self._common(key, changed), "help": hint}
        st.selectbox(
            options=list(
                dict.fromkeys(
                    filter(None, [*(each for each in labels if each not in self.without), st.session_state[key]])
                )
            ),
            format_func=lambda model: labels.get(model, model),
            accept_new_options=visitor().unlimited,
            **common,
        )


def _as_typed(model: str) -> str:
    """ORGANISATION/NAME that is no folder here is meant for the hub."""
    local = model.startswith("recorded/") or Path(model).parent.is_dir()
    return f"hf:{model}" if re.fullmatch(r"\w[\w.-]{,95}/\w[\w.-]{,95}", model) and not local else model


def open_for_visitor(name: str) -> OpenModel:
    """Returns only a model that this visitor may open, and that is on this machine."""
    visitor().require_model(name := visitor().model_place(name))
    require_download(name := _as_typed(name))
    return open_model(name)


def pick_model() -> OpenModel:
    name = linked("model", default_model()) or default_model()
    with st.sidebar:
        ModelMenu(_("Model")).draw("model", {}, "", lambda: choose_model(st.session_state["model"] or default_model()))
        if note := fallback_note():
            st.caption(plain(note))
    opened = open_for_visitor(name)
    carry_sentence(opened.reads_english, {*TWO_ORDERS, *(each.source for each in opened.examples)})
    return opened


def _choose_example(source: str) -> None:
    choose_sentence(source)
    set_linked(examples_open=False)


def pick_sentence(model: OpenModel, own_target: bool) -> tuple[str, str]:
    text = linked("text", model.examples[0].source if model.examples else "", always=True)
    target = linked("target", "") if own_target else ""
    if isinstance(model.subject, GatheringTranslator):
        model.subject.expect(text)
    with st.container(horizontal=True, vertical_alignment="center"):
        if prefix := model.subject.prefix_for(text):
            hint = escape(_("The lab puts this before your sentence, to tell the model its task."))
            st.html(f'<span class="prefix" title="{hint}">{escape(prefix)}</span>', width="content")
        hint = _("Type a sentence and press Enter")
        SentenceBox(_("Sentence")).draw("text", {}, hint, lambda: _choose_example(st.session_state["text"]))
        with st.popover(_("Examples"), key="examples_open", on_change="rerun", disabled=not model.examples):
            for number, each in enumerate(model.examples):
                label, key = plain(each.source), f"example_{number}"
                st.button(label, key=key, type="tertiary", on_click=_choose_example, args=(each.source,))
        if own_target:
            with st.popover(_("Your own target"), key="target_open", on_change="rerun"):
                st.text_input(
                    _("The decoder reads this in place of the model's translation"),
                    key="target",
                    width=480,
                    on_change=lambda: set_linked(target_open=False),
                )
    return text, target
