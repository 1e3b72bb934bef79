"""A topic on a page: a widget for each key that its view reads, and an element for each block that it yields."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from attnlab.course.addresses import WHOLE
from attnlab.i18n import _
from attnlab.runs.run import Run
from attnlab.subjects.abilities import Ability
from attnlab.ui.shell.frame import answer, formula_and_code, worded
from attnlab.ui.shell.stage import offer_slides, presenting
from attnlab.ui.state.links import declare, forget, linked, page_link, remembered, set_linked
from attnlab.ui.state.model_choice import choose_model
from attnlab.ui.state.models import computing, latest, progress_bar
from attnlab.ui.state.visitors import visitor
from attnlab.ui.state.wording import name_box
from attnlab.ui.widgets.chart import chart
from attnlab.ui.widgets.declared import Widget
from attnlab.ui.widgets.downloads import save_button
from attnlab.ui.widgets.inputs import linked_tabs
from attnlab.ui.widgets.media_picker import pick_media
from attnlab.ui.widgets.notes import show_doubt
from attnlab.ui.widgets.pickers import open_for_visitor, pick_model, pick_sentence
from attnlab.views import blocks
from attnlab.views.link import Link, Progress, Then, Topic
from attnlab.views.markdown import plain
from attnlab.views.models import Declined, OpenModel, default_model, require
from attnlab.views.sentence import Doubt

T = TypeVar("T")
Drawers = Mapping[type[blocks.Live], Callable[[Any], None]]


class PageLink(Link):
    """`widgets` declares the page's link keys, and `live` says how to draw its live blocks."""

    def __init__(self, widgets: Mapping[str, Widget] | None = None, live: Drawers | None = None) -> None:
        super().__init__()
        self.most_tokens, self.unlimited = visitor().most_tokens, visitor().unlimited
        self.open_tab = ExitStack()
        self.follows_model = False  # whether the view took the model that goes from page to page
        self._widgets = widgets or {}
        self._live: Drawers = {Doubt: show_doubt, **(live or {})}
        self._inline: dict[str, Callable[[], None]] = {}
        self._free_half: DeltaGenerator | None = None
        for key, widget in self._widgets.items():
            declare(key, widget.of)

    def value(self, key: str, default: T, options: Mapping[T, str] | None, hint: str = "", then: Then = None) -> T:
        value = linked(key, default, None if options is None else list(options), always=self._widgets[key].always)
        self._put(key, options or {}, hint, then)
        return value

    def several(self, key: str, options: Mapping[str, str]) -> list[str]:
        chosen = linked(key, "").split(",")
        self._put(key, options, "", None)
        return [each for each in options if each in chosen]

    def _put(self, key: str, options: Mapping[Any, str], hint: str, then: Then) -> None:
        widget = self._widgets[key]

        def changed() -> None:
            widget.changed()
            set_linked(**then() if then else {})

        if widget.option:
            name_box(widget.option, widget.label)
        draw = partial(widget.draw, key, options, hint, changed)
        if widget.place == "inline":
            self._inline[key] = draw
            return
        if type(widget) is Widget:  # it draws nothing, and a fragment may not enter the sidebar
            return
        area = st.sidebar
        if widget.place == "half":
            area, self._free_half = (self._free_half, None) if self._free_half else st.sidebar.columns(2)
        with area:
            draw()

    def now(self, key: str) -> Any:
        return st.session_state.get(key, remembered(key))

    def asked(self, key: str) -> str | None:
        return st.query_params.get(key)

    def tab(self, key: str, labels: Mapping[str, str]) -> str:
        return self.open_tab.enter_context(linked_tabs(key, labels, self._widgets[key].changed))

    def slide(self, labels: Mapping[str, str], opening: str = WHOLE) -> str:
        if presenting():
            st.html("<i class='slide'></i>")
        offer_slides(list(dict.fromkeys([*labels, WHOLE])), opening == WHOLE)
        opening = WHOLE if remembered("lesson") else next(iter(labels)) if presenting() else opening
        return super().slide(labels, opening)

    def open(self, name: str) -> OpenModel:
        return open_for_visitor(name)

    def model(self, *required: Ability, any_source: bool = False) -> OpenModel:
        self.follows_model = True
        require((opened := pick_model()).subject, *[Ability.TEXT] * (not any_source), *required)
        return replace(opened, required=required)

    def sentence(self, opened: OpenModel, own_target: bool) -> tuple[str, str]:
        return pick_sentence(opened, own_target) if opened.subject.reads == "text" else (pick_media(opened), "")

    def runs(self) -> dict[str, Run]:
        return visitor().runs()

    @contextmanager
    def computing(self, doing: str = "") -> Iterator[None]:
        with st.spinner(doing) if doing else nullcontext(), computing():
            yield

    def cached(self, slot: str, request: object, compute: Callable[[], T], doing: str = "") -> T:
        with st.spinner(doing) if doing else nullcontext():
            return latest(slot, request, compute)

    @contextmanager
    def progressing(self, request: Hashable, doing: str) -> Iterator[Progress]:
        if st.session_state.get("stopped") == request:
            st.info(_("The work was stopped."))
            st.button(_("Start it again"), type="primary", on_click=forget, args=("stopped",))
            st.stop()
        with progress_bar(doing, lambda: set_linked(stopped=request)) as progress:
            yield progress

    def uploaded(self, upload: str) -> tuple[str, ...]:
        return visitor().uploaded_files(upload)

    def measured(self, request: object) -> Any:
        return st.session_state.get("measured", {}).get(request)

    def draw(self, view: Iterable[blocks.Block]) -> None:
        for block in view:
            if isinstance(block, blocks.Live):
                self._live[type(block)](block)
            elif isinstance(block, blocks.Control):
                self._inline.pop(block.key, lambda: None)()
            elif isinstance(block, blocks.Columns):
                areas = st.columns(block.widths or len(block.cells), gap=block.gap, vertical_alignment=block.align)
                for area, cell in zip(areas, block.cells, strict=True):
                    with area:
                        self.draw(cell)
            elif isinstance(block, blocks.Section):
                with _area_of(block):
                    self.draw(block.blocks)
            else:
                _draw_element(block)


def _area_of(section: blocks.Section) -> DeltaGenerator:
    if isinstance(section, blocks.Row):
        return st.container(horizontal=True, vertical_alignment="center", key=section.key)
    if isinstance(section, blocks.Sidebar):
        return st.sidebar
    return st.container(key=section.key, gap=None if section.tight else "small")


def _draw_element(block: blocks.Block) -> None:
    match block:
        case blocks.Finding(text):
            answer(text)
        case blocks.Text(markdown):
            st.markdown(markdown)
        case blocks.Caption(markdown):
            st.caption(markdown)
        case blocks.Notice(text, level, icon, message):
            getattr(st, level)(
                worded(text) if message else plain(visitor().without_folders(text)), icon=icon and f":material/{icon}:"
            )
        case blocks.Html(html):
            st.html(html)
        case blocks.Document(html):
            st.iframe(html)
        case blocks.Command(text):
            st.code(visitor().without_folders(text), language="bash", wrap_lines=True)
        case blocks.Chart(figure, key, click, sweep):
            chart(figure, key, (lambda index: set_linked(**click(index))) if click else None, sweep)
        case blocks.Button(label, settings, disabled):
            st.button(label, on_click=partial(set_linked, **settings), disabled=disabled)
        case blocks.Audio(wav, autoplay):
            st.audio(wav, autoplay=autoplay)
        case blocks.File(label, name, make):
            save_button(label, make, name, f"save {name}", icon=":material/download:")
        case blocks.Pointer(label, page, settings):
            page_link(page, label, **settings)


def show_topic(topic: Topic, widgets: Mapping[str, Widget], live: Drawers | None = None) -> None:
    st.title(topic.question(), anchor=False)
    link = PageLink(widgets, live)
    with link.open_tab:
        try:
            link.draw(topic.view(link))
        except Declined as reason:
            st.info(plain(str(reason)))
            if link.follows_model and remembered("model") != (usual := default_model()):
                st.button(_("Use {name}").format(name=usual), on_click=choose_model, args=(usual,), type="primary")
            return
    formula_and_code(topic.formula())
