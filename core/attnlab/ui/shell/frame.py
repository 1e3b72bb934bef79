"""What surrounds every page: its styles, its heading, and plain messages in place of tracebacks."""

import html
import inspect
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from attnlab.data.uploads import by_name
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.ui.shell.streamlit_dom import fill
from attnlab.ui.state.visitors import visitor
from attnlab.ui.state.wording import on_page
from attnlab.views.blocks import Formula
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


@cache
def _source(function: Callable[..., Any]) -> str:
    return textwrap.dedent(inspect.getsource(function))


def formula_and_code(formula: Formula | None) -> None:
    if not formula:
        return
    with st.expander(_("The formula, and the code that computes it")):
        st.latex(formula.latex)
        st.markdown(formula.explanation)
        for function in formula.code:
            if function is formula.twin:
                st.caption(_("This is the plain version. Faster code does most of the work, and is tested to agree."))
            st.code(_source(function), language="python")
