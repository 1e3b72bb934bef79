"""Work in the app: visitors take turns at the models, share results, and can stop what is long."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from itertools import count
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import streamlit as st

from attnlab.i18n import _, language
from attnlab.ui.state.links import forget, set_linked
from attnlab.ui.state.turns import Turns
from attnlab.ui.state.visitors import visitor
from attnlab.views.work import Report, Work

T = TypeVar("T")
_turns = Turns()
_bar_numbers = count()  # a page may show several bars in turn, and each Stop needs a key of its own


@dataclass
class _Result:
    request: object
    value: Any


_on_screen: WeakValueDictionary[object, _Result] = WeakValueDictionary()  # for as long as some visitor holds it


def _shared_result(request: object) -> _Result | None:
    with suppress(TypeError):  # a request with a list in it is not shared
        return _on_screen.get(request)
    return None


class AppWork(Work):
    def __init__(self) -> None:
        super().__init__(st.session_state.setdefault("work", {}))

    @contextmanager
    def computing(self, doing: str = "") -> Iterator[None]:
        with st.spinner(doing) if doing else nullcontext(), _turns.take():
            yield

    def cached(self, slot: str, request: object, compute: Callable[[], T], doing: str = "") -> T:
        """It also takes the result of another visitor who has the same request on screen."""
        request = slot, request, language(), visitor().most_tokens
        if slot not in self.kept or self.kept[slot].request != request:
            self.kept.pop(slot, None)  # first, since a long text's trace is large
            if not (result := _shared_result(request)):
                with self.computing(doing):
                    result = _shared_result(request) or _Result(request, compute())
                    with suppress(TypeError):
                        _on_screen[request] = result
            self.kept[slot] = result
        return self.kept[slot].value

    @contextmanager
    def progress(self, doing: str, request: Hashable = None) -> Iterator[Report]:
        """It does not take the models' lock, so other visitors go on. Any click stops it at the next report."""
        if request and st.session_state.get("stopped") == request:
            st.info(_("The work was stopped."))
            st.button(_("Start it again"), type="primary", on_click=forget, args=("stopped",))
            st.stop()
        place = st.empty()

        def report(share: float) -> None:
            bar.progress(min(1.0, float(share)), doing)

        with place.container(horizontal=True, vertical_alignment="center"):
            bar = st.progress(0.0, doing)
            st.button(_("Stop"), key=f"stop {next(_bar_numbers)}", on_click=lambda: set_linked(stopped=request))
        try:
            yield report
        finally:
            place.empty()
