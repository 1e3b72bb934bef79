"""What surrounds every page: its styles, its heading, and plain messages in place of tracebacks."""

import html
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from attnlab import i18n
from attnlab.data.uploads import by_name
from attnlab.errors import LabError
from attnlab.ui.shell.streamlit_dom import fill
from attnlab.ui.state.visitors import visitor
from attnlab.views.markdown import plain
from attnlab.web.assets import beside

_CSS = fill(Path(__file__).with_suffix(".css").read_text(encoding="utf-8")) + beside("lesson.css")


def apply_styles() -> None:
    st.html(f"<style>{_CSS}</style>")


def name_boxes(boxes: Mapping[str, str]) -> None:
    """Registers the labels of this page's inputs, keyed by the flag or setting that each input stands for."""
    st.session_state["boxes"] = boxes


def worded(message: str | LabError) -> str:
    """A message for a Streamlit label: flags become the names of this page's inputs, and server paths are hidden."""
    text = i18n.worded(message.message if isinstance(message, LabError) else message, st.session_state.get("boxes", {}))
    return plain(visitor().without_folders(by_name(text)))


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except LabError as error:
        st.error(worded(error))


def answer(text: str) -> None:
    """The page's finding, in one sentence."""
    st.html(f'<p class="answer" style="font-size:1.1rem;margin:0">{html.escape(text)}</p>')
