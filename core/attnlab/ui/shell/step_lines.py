"""A lesson step's own lines, in the app: its text, formulas and pictures."""

from collections.abc import Sequence
from itertools import groupby

import streamlit as st

from attnlab.course.lessons import Item
from attnlab.course.lessons.items import items_html


def show_lines(shown: Sequence[Item], look: str = "") -> None:
    """Streamlit's HTML has no MathML, so its own LaTeX draws the formulas."""
    for is_formula, run in groupby(shown, lambda each: each.kind == "formula"):
        if not is_formula:
            st.html(f'<div class="lines {look}">{items_html(run)}</div>')
        else:
            for each in run:
                st.latex(each.value)
