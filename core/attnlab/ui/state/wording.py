"""The library's messages speak to a command line. A page names its own boxes, and advises nothing that it lacks."""

import re
from collections.abc import Mapping

import streamlit as st

from attnlab.config import RunConfig
from attnlab.i18n import retranslated

_SETTINGS = "|".join(map(re.escape, RunConfig().settings()))
_OPTION = re.compile(rf"`[^`]*`|(?<![a-zA-Z/\\.-])(?P<option>--[a-z][a-z-]+|(?:{_SETTINGS})(?![a-z_]))(?: A,B)?")
_SENTENCE = re.compile(r".+?(?:\. |。|$)", re.DOTALL)


def name_boxes(boxes: Mapping[str, str]) -> None:
    """The settings and flags that this page has boxes for, with their labels."""
    st.session_state["boxes"] = boxes


def on_page(message: str) -> str:
    """In the visitor's language. The first sentence is the cause, so it always stays."""
    boxes = st.session_state.get("boxes", {})

    def has_boxes(sentence: str) -> bool:
        return all(found["option"] in boxes for found in _OPTION.finditer(sentence) if found["option"])

    sentences = _SENTENCE.findall(retranslated(message))
    kept = "".join([*sentences[:1], *filter(has_boxes, sentences[1:])]).strip()
    return _OPTION.sub(lambda found: f"“{boxes[found['option']]}”" if found["option"] in boxes else found[0], kept)
