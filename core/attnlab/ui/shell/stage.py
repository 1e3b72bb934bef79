"""Presentation mode: large type, no sidebar, and one figure that fills the screen."""

from pathlib import Path

import streamlit as st

from attnlab.ui.shell.streamlit_dom import fill
from attnlab.ui.state.links import forget, linked, remembered, set_linked
from attnlab.views.controls import Clicked, Switch, numbers

_CSS = fill(Path(__file__).with_suffix(".css").read_text(encoding="utf-8"))


def presenting() -> bool:
    return bool(remembered("present"))


def set_the_stage() -> None:
    """Call before a page is drawn."""
    linked("figure", Clicked("", numbers(range(20)), 0))
    st.session_state.update(figures=[], slides=[], opens_whole=False)
    if linked("present", Switch(default=False)):
        st.html(f"<style>{_CSS}</style>")


def enter(page: str) -> None:
    """Moving to another page resets the slide, unless the URL names a slide."""
    if st.session_state.get("last_page", page) != page and "slide" not in st.query_params:
        forget("slide")
    st.session_state["last_page"] = page


def on_stage(key: str) -> bool:
    """Registers the chart `key`, and returns whether to draw it. A presentation shows one chart at a time."""
    figures = st.session_state.setdefault("figures", [])
    if key not in figures:
        figures.append(key)
    return not presenting() or figures.index(key) == remembered("figure")


def offer_slides(names: list[str], opens_whole: bool) -> None:
    st.session_state.update(slides=names, opens_whole=opens_whole)


def start_presenting() -> None:
    """A button callback. A view that opens with all its slides showing restarts from the first slide."""
    if not remembered("lesson") and st.session_state["opens_whole"]:
        forget("slide")
    set_linked(present=True)


def step(count: int) -> None:
    """A button callback: steps through the figures of a slide, and then to the next slide."""
    figure, figures, slides = remembered("figure") + count, len(st.session_state["figures"]), st.session_state["slides"]
    if slides and not 0 <= figure < figures:
        if (place := slides.index(remembered("slide")) + count) in range(len(slides)):
            set_linked(slide=slides[place], figure=0)
    else:
        set_linked(figure=figure % max(1, figures))


def reset_missing_figure() -> None:
    """Call after a page is drawn: returns to the first figure if this page has too few for the current index."""
    if presenting() and 0 < len(st.session_state["figures"]) <= remembered("figure"):
        set_linked(figure=0)
        st.rerun()
