"""The link of a page: its values are in the address, and each key that the view reads gets its widget."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from attnlab.ui.shell.stage import offer_slides, presenting
from attnlab.ui.state.links import change, declare, forget, linked, remembered
from attnlab.ui.state.models import AppModels, choose_model
from attnlab.ui.state.visitors import visitor
from attnlab.ui.state.work import AppWork
from attnlab.ui.widgets.controls import draw_control, open_tab
from attnlab.views.blocks import Values
from attnlab.views.controls import WHOLE, Choices, Clicked, Control, Controls, Slider, Tabs
from attnlab.views.link import Link, Then
from attnlab.views.models import default_model


class PageLink(Link):
    def __init__(self, controls: Controls) -> None:
        super().__init__(controls, {}, AppModels(), AppWork())
        self.visitor = visitor()
        self.tab = ExitStack()  # holds the open tab, if the view has tabs
        self.inline: dict[str, Callable[[], None]] = {}  # widgets that wait for their `Widget` block
        self.drawn: set[str] = set()
        self._free_half: DeltaGenerator | None = None
        declare(controls)

    def _held(self, key: str, control: Control, then: Then) -> Any:
        if key in self.drawn and control.place != "inline" and not isinstance(control, Clicked | Slider):
            return st.session_state[key]
        self.drawn.add(key)
        value, changed = linked(key, control), partial(_changed, key, then)
        if isinstance(control, Tabs):
            self.tab.enter_context(open_tab(key, control.choices or {}, changed))
        elif control.place == "inline":
            self.inline[key] = partial(draw_control, key, control, changed)
        elif not isinstance(control, Clicked | Slider):
            area = st.sidebar
            if control.place == "half":
                area, self._free_half = (self._free_half, None) if self._free_half else st.sidebar.columns(2)
            with area:
                draw_control(key, control, changed)
        return value

    def now(self, key: str) -> Any:
        return st.session_state.get(key, remembered(key))

    def asked(self, key: str) -> str | None:
        return st.query_params.get(key)

    def change(self, values: Values) -> None:
        forget(*values)
        change(values)

    def slide(self, choices: Choices | None = None, opening: str = WHOLE) -> str:
        names = list(choices or self.controls["slide"].choices or ())
        if presenting():
            st.html("<i class='slide'></i>")
        offer_slides(names, opening == WHOLE)
        return super().slide(choices, WHOLE if remembered("lesson") else names[0] if presenting() else opening)


def _changed(key: str, then: Then, value: object) -> None:
    if key == "model":
        choose_model(str(value or default_model()))
    else:
        change({key: value})
    change(then() if then else {})
