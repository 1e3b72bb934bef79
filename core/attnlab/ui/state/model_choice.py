"""Which model is open, and which choices lose their meaning when it, or the sentence, changes."""

from collections.abc import Collection

import streamlit as st

from attnlab.ui.state.links import Scope, forget, go_to, keys_of, linked, remembered, set_linked
from attnlab.views.models import default_model


def of_one_model() -> list[str]:
    return ["text", "target", *keys_of(Scope.MODEL, Scope.TEXT)]


def choose_model(model: str, text: str | None = None) -> None:
    """For callbacks. Another model brings its own heads, and its own examples unless `text` is to stay."""
    if (examples := st.session_state.get("english_examples")) is not None and remembered("text") not in examples:
        st.session_state["carried"] = remembered("text") or st.session_state.get("carried")
    forget("model", *of_one_model())
    set_linked(model=model, **({"text": text} if text else {}))


def carry_sentence(reads_english: bool, examples: Collection[str]) -> None:
    """Once a model is open. A visitor's own sentence goes from one reader of English to the next."""
    if (carried := st.session_state.pop("carried", None)) and reads_english:
        linked("text", carried, always=True)
    st.session_state["english_examples"] = examples if reads_english else None


def choose_sentence(text: str) -> None:
    """For callbacks. A target, or a place, belongs to the sentence before."""
    forget(*keys_of(Scope.TEXT), "target")
    set_linked(text=text, target="")


def forget_model(*names: str) -> None:
    """After its folder was deleted."""
    if remembered("model") in names:
        choose_model(default_model())


def open_on_heads(model: str) -> None:
    go_to("heads", model=model, **dict.fromkeys(of_one_model()))
