"""What surrounds every page: its styles, its heading, and plain messages in place of tracebacks."""

import html
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from attnlab.data.uploads import by_name
from attnlab.errors import LabError
from attnlab.ui.shell.streamlit_dom import fill
from attnlab.ui.state.visitors import visitor
from attnlab.ui.state.wording import on_page
from attnlab.views.markdown import plain

_CSS = fill(Path(__file__).with_suffix(".css").read_text(encoding="utf-8"))


def apply_styles() -> None:
    st.html(f"<style>{_CSS}</style>")


def worded(message: object) -> str:
    """A message of the library's, for a Streamlit label."""
    return plain(on_page(visitor().without_folders(by_name(str(message)))))


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except LabError as error:
        st.error(worded(error))


def answer(text: str) -> None:
    """The page's finding, in one sentence."""
    st.html(f'<p class="answer" style="font-size:1.1rem;margin:0">{html.escape(text)}</p>')
