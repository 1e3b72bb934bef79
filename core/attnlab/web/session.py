"""One view with its settings: it takes what a visitor does, and gives the frame to draw."""

import base64
import copy
from collections.abc import Iterable, Sequence
from typing import Any, Self

from attnlab.data.uploads import store_upload
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.topics import Topic
from attnlab.views import blocks
from attnlab.views.blocks import Values
from attnlab.views.controls import Tabs
from attnlab.views.formula import formula_block
from attnlab.views.models import TWO_ORDERS, Declined, Models, NotHere, default_model
from attnlab.views.work import Work
from attnlab.web.nodes import Drawing, Node, spelled

# ["set", link key, text], ["click", chart, index], ["press", button] or ["upload", name, [[file, base64], …]]
Event = Sequence[Any]


class Session:
    def __init__(self, page: str, settings: Values, models: Models, work: Work, whole: bool = False) -> None:
        """A `whole` view opens with all its slides at once, as in a lesson."""
        self.page, self._topic, self._models, self._work, self._whole = page, Topic(page), models, work, whole
        self._controls = self._topic.controls()
        self._values = {key: value for key, value in settings.items() if key in self._controls}
        self._carried = ""  # a visitor's own sentence, on its way to another model
        self.drawn: Drawing | None = None
        self.blocks: list[blocks.Block] = []

    def fork(self) -> Self:
        other = copy.copy(self)
        other._values = dict(self._values)
        return other

    def _dependents(self, keys: Iterable[str]) -> set[str]:
        direct = {key for key, control in self._controls.items() if not set(control.of).isdisjoint(keys)}
        return direct | self._dependents(direct) if direct else direct

    def change(self, values: Values) -> None:
        """The keys that depend on these return to their defaults."""
        if "model" in values and "text" not in values and self._has_own_english():
            self._carried = str(self._values["text"])
        for key in (*self._dependents(values), *values):
            self._values.pop(key, None)
        self._values |= {key: value for key, value in values.items() if value is not None}

    def _has_own_english(self) -> bool:
        if not (self.drawn and "text" in self.drawn.read and "text" in self._values):
            return False
        opened = self._models.open(str(self._values["model"]))
        return opened.reads_english and self._values["text"] not in (
            *TWO_ORDERS,
            *(each.source for each in opened.examples),
        )

    def handle(self, event: Event) -> tuple[str, bytes] | None:
        """Returns the name and the content of a file to save, if the event asks for one."""
        kind, name, *given = event
        assert self.drawn
        if kind == "set":
            control, then = self.drawn.read.get(name, (self._controls[name], None))
            held = control.held(given[0])
            self.change(
                {name: given[0] if held is None else held} | ({"slide": None} if isinstance(control, Tabs) else {})
            )
            self.drawn.change({name: held})
            self.change(then() if then else {})
            return None
        match self.drawn.acting.get(name):  # nothing, if an earlier event has taken it off the page
            case blocks.Chart(click=click) if click:
                self.change(click(given[0]))
            case blocks.Button(settings=settings, then=then_more):
                self.change({**settings, **then_more()})
            case blocks.File(name=file, make=make):
                return file, make()
            case blocks.Upload(stored=stored):
                self.change(stored(store_upload([(file, base64.b64decode(content)) for file, content in given[0]])))
        return None

    def frame(self, strict: bool = False) -> Node:
        """A mistake in the settings is drawn as a message, or if `strict` is raised."""
        if self._carried and self._models.open(str(self._values["model"])).reads_english:
            self._values["text"] = self._carried
        link = Drawing(self._controls, self._values, self._models, self._work, self._whole, strict)
        nodes: list[Node] = []
        self.blocks, problem = [], None
        try:
            for block in self._topic.view(link):
                self.blocks.append(block)
                nodes += link.nodes([block])
        except LabError as error:
            if strict:
                raise
            problem = error
            nodes += link.nodes(_explained(error, link))
        self.drawn, self._values, self._carried = link, dict(link.values), ""
        controls = {key: control for key, (control, _then) in link.read.items()}
        held = {key: link.values.get(key) for key in controls}
        return {
            "page": self.page,
            "nodes": nodes,
            "side": link.side,
            "held": spelled(held),
            "address": spelled(
                {key: each for key, each in held.items() if controls[key].always or each != controls[key].default}
            ),
            "tabs": [key for key, control in controls.items() if isinstance(control, Tabs)],
            "problem": problem and str(problem),
            "elsewhere": isinstance(problem, NotHere),
        }

    def formula(self) -> list[Node]:
        link = Drawing({}, {}, self._models, self._work, False, False)
        return list(link.nodes([formula_block(formula)] if (formula := self._topic.formula()) else []))


def _explained(error: LabError, link: Drawing) -> blocks.View:
    yield blocks.Notice(error.message, "info" if isinstance(error, Declined) else "error")
    if isinstance(error, Declined) and "model" in link.read and link.values["model"] != (usual := default_model()):
        yield blocks.Button(_("Use {name}").format(name=usual), {"model": usual}, look="primary")
