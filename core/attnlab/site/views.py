"""A topic's view, precomputed for one address and for each slider position or chart click."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from attnlab.errors import LabError
from attnlab.figures.sentences import sentence_html, sentences_html
from attnlab.i18n import _, language
from attnlab.site.markup import html_of
from attnlab.subjects.hub import files
from attnlab.topics import Topic, flattened
from attnlab.views.blocks import Block, Chart, Columns, Html, Player, Polling, Section, Sidebar, Sweep, Values
from attnlab.views.controls import WHOLE, Choices, Control
from attnlab.views.link import Link, Then
from attnlab.views.models import Models, OpenModel
from attnlab.views.spelling import spelling
from attnlab.views.work import Work

Node = dict[str, Any]  # an element for site.js to draw
MOST_STOPS, MOST_CLICKS = 32, 64


class Workshop(Models):
    """Caches the models and results that the views of one page share. Never downloads a model."""

    def __init__(self) -> None:
        self.work = Work()
        self.blocks: dict[str, list[Block]] = {}
        self._opened: dict[str, OpenModel] = {}

    def open(self, name: str) -> OpenModel:
        if (on_hub := files.hub_name(name)) and not files.is_path(on_hub) and not files.local_copy(on_hub):
            raise LabError(_("It needs {name}, which “attnlab fetch” downloads.").format(name=on_hub))
        if name not in self._opened:
            self._opened[name] = super().open(name)
        return self._opened[name]


class _StaticLink(Link):
    source = ""

    def _held(self, key: str, control: Control, then: Then) -> Any:
        value = super()._held(key, control, then)
        self.source = value if key in ("text", "media") else self.source
        return value

    def slide(self, choices: Choices | None = None, opening: str = WHOLE) -> str:
        return super().slide(choices)  # ignores `opening`, as the app does during a lesson


def _sweeps(chart: Chart) -> tuple[Sweep[Any], ...]:
    return chart.sweep if isinstance(chart.sweep, tuple) else (chart.sweep,) if chart.sweep else ()


def _stops(sweep: Sweep[Any]) -> list[Any]:
    values = list(sweep.captions)
    every = -(-len(values) // MOST_STOPS)
    return [each for at, each in enumerate(values) if at % every == 0 or each in (sweep.value, values[-1])]


def _clicks(chart: Chart) -> list[Values]:
    count = max((len(each.get("x", ())) for each in chart.figure["data"] if each.get("type") == "bar"), default=0)
    return [chart.click(index) for index in range(count)] if chart.click and count <= MOST_CLICKS else []


def _key(change: Values) -> str:
    return json.dumps({key: spelling(value) for key, value in change.items()}, sort_keys=True)


class StaticView:
    """Each state differs from the initial settings by one slider or one click, and has its own findings."""

    def __init__(self, page: str, settings: Values, workshop: Workshop) -> None:
        self._page, self._settings, self._workshop = page, settings, workshop
        self._changes: dict[str, Values] = {_key({}): {}}
        for chart in self._charts({}):
            changes: list[Values] = [{sweep.key: value} for sweep in _sweeps(chart) for value in _stops(sweep)]
            if (clicks := _clicks(chart)) and self._still_offered(chart.key, clicks):
                changes += clicks
            self._changes |= {_key(each): each for each in changes}
        self._places = {key: at for at, key in enumerate(self._changes)}

    def states(self) -> list[list[Node]]:
        return [list(self._nodes(self._blocks(change))) for change in self._changes.values()]

    def _blocks(self, change: Values) -> list[Block]:
        settings = {**self._settings, **change}
        if (address := f"{language()} {self._page} {_key(settings)}") not in self._workshop.blocks:
            topic = Topic(self._page)
            link = _StaticLink(topic.controls(), settings, self._workshop, self._workshop.work)
            found = list(topic.view(link))
            if link.source and self._page != "play":  # the app shows the input in a text box instead
                found.insert(0, Html(sentences_html([sentence_html(_("Input"), link.source)])))
            self._workshop.blocks[address] = found
        return self._workshop.blocks[address]

    def _charts(self, change: Values) -> list[Chart]:
        return [each for each in flattened(self._blocks(change)) if isinstance(each, Chart)]

    def _still_offered(self, key: str, clicks: list[Values]) -> bool:
        """False if a click offers different clicks, as writing a token does: the states would be unbounded."""
        return all(_clicks(chart) == clicks for chart in self._charts(clicks[0]) if chart.key == key)

    def _chart(self, chart: Chart) -> Node:
        sliders = []
        for sweep in _sweeps(chart):
            places = {value: self._places.get(_key({sweep.key: value})) for value in sweep.captions}
            stops = {value: place for value, place in places.items() if place is not None}
            if sweep.value in stops:
                moves = {"values": list(stops.values()), "captions": [sweep.captions[each] for each in stops]}
                sliders.append({"label": sweep.label, "value": stops[sweep.value], **moves})
        clicks = [self._places.get(_key(each)) for each in _clicks(chart)]
        figure = _without_frames(chart.figure)
        return {"chart": chart.key, "figure": figure, "sliders": sliders, "clicks": [] if None in clicks else clicks}

    def _nodes(self, blocks: Iterable[Block]) -> Iterator[Node]:
        for block in blocks:
            match block:
                case Player(tour, scene):
                    yield {"tour": json.loads(tour), "scene": scene}
                case Chart():
                    yield (node := self._chart(block))
                    if block.click and not node["clicks"]:
                        note = _("This figure takes clicks only in the app.")
                        yield {"html": f'<p class="aside in-the-app">{note}</p>'}
                case Columns(cells, widths):
                    yield {"cells": [list(self._nodes(each)) for each in cells], "widths": widths or [1] * len(cells)}
                case Sidebar():
                    pass
                case Section() | Polling():
                    yield from self._nodes(block.inner())
                case _ if markup := html_of(block):
                    yield {"html": markup}


def _without_frames(figure: Node) -> Node:
    return {key: _without_frames(each) if key == "narrow" else each for key, each in figure.items() if key != "frames"}
