"""A view, computed ahead: what a page shows at first, and all that it can show without the engine."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.subjects.hub import files
from attnlab.views.blocks import Values
from attnlab.views.models import Models, OpenModel
from attnlab.views.work import Work
from attnlab.web.nodes import Node, every_node
from attnlab.web.session import Event, Session

NEVER_LIVE = "train", "claims", "cost", "since_2017", "descendants"  # they import PyTorch, or need a hub model
MOST_STOPS, MOST_CLICKS = 32, 64


class Workshop(Models):
    """The models of a site's views. It never downloads one, and notes when a view needs more than a browser has."""

    can_print = False

    def __init__(self, in_browser: Sequence[str] = ()) -> None:
        self.work, self.beyond_a_browser = Work(), False
        self._in_browser = in_browser
        self._opened: dict[str, OpenModel] = {}

    def menu(self) -> dict[str, str]:
        return {name: name for name in self._in_browser}

    def may_open(self, name: str) -> bool:
        return name in self._in_browser

    def require_pytorch(self) -> None:
        self.beyond_a_browser = True

    def add(self, name: str, opened: OpenModel) -> None:
        self._opened[name] = opened

    def open(self, name: str) -> OpenModel:
        self.beyond_a_browser |= not self.may_open(name)
        if name not in self._opened:
            if on_hub := files.hub_name(name):
                if not files.is_path(on_hub) and not files.local_copy(on_hub):
                    raise LabError(_("It needs {name}, which “attnlab fetch” downloads.").format(name=on_hub))
                return super().open(name)  # too large to keep
            self._opened[name] = super().open(name)
        return self._opened[name]


def _other_choices(frame: Node, keys: Sequence[str]) -> list[Event]:
    controls = (
        each for each in every_node([*frame["side"], *frame["nodes"]]) if each.get("key") in keys and "choices" in each
    )
    return [("set", each["key"], value) for each in controls for value, _label in each["choices"]]


def _slider_stops(frame: Node) -> list[Event]:
    events: list[Event] = []
    for sweep in (each for node in every_node(frame["nodes"]) for each in node.get("sweeps", ())):
        values, every = sweep["values"], -(-len(sweep["values"]) // MOST_STOPS)
        stops = (each for at, each in enumerate(values) if at % every == 0 or each in (sweep["value"], values[-1]))
        events += [("set", sweep["key"], each) for each in stops]
    return events


def _clicks(frame: Node) -> list[Event]:
    """None for Next word, where each click leads on to other clicks."""
    events: list[Event] = []
    for chart in (
        each for each in every_node(frame["nodes"]) if each.get("clickable") and "added" not in frame["held"]
    ):
        bars = max((len(each.get("x", ())) for each in chart["figure"]["data"] if each.get("type") == "bar"), default=0)
        events += [("click", chart["key"], index) for index in range(bars if bars <= MOST_CLICKS else 0)]
    return events


def _without_frames(figure: Node) -> Node:
    return {key: _without_frames(each) if key == "narrow" else each for key, each in figure.items() if key != "frames"}


@dataclass
class Recording:
    """A state that a slider or a click leads to offers the moves of its `base`, so those changes do not combine."""

    workshop: Workshop
    frames: list[Node] = field(default_factory=list)
    states: list[Node] = field(default_factory=list)  # for each frame: its base, its moves, and whether it can run live
    _sessions: list[Session] = field(default_factory=list)

    def _add(self, session: Session, base: int | None = None, strict: bool = False) -> int:
        self.workshop.beyond_a_browser = session.page in NEVER_LIVE
        frame = session.frame(strict)
        if same := [at for at, each in enumerate(self.frames) if each["held"] == frame["held"]]:
            return same[0]
        for chart in (each for each in every_node(frame["nodes"]) if "figure" in each):
            chart["figure"] = _without_frames(chart["figure"])
        first = self.frames[0]["held"] if self.frames else {}
        held = {key: value for key, value in frame["held"].items() if first.get(key) != value}
        state: dict[str, Any] = {"live": not self.workshop.beyond_a_browser, "held": held, "moves": {}}
        self.states.append(state | {"base": len(self.frames) if base is None else base})
        self.frames.append(frame)
        self._sessions.append(session)
        return len(self.frames) - 1

    def _follow(self, at: int, events: Sequence[Event], as_bases: bool = False) -> None:
        for event in events:
            if event[0] == "set" and self.frames[at]["held"].get(event[1]) == event[2]:
                reached = at
            else:
                (session := self._sessions[at].fork()).handle(event)
                reached = self._add(session, None if as_bases else at)
            self.states[at]["moves"][" ".join(map(str, event))] = reached

    def of_step(self, page: str, settings: Values) -> "Recording":
        """A lesson's view, with its sliders and clicks. A lesson also works as one file, which has no engine."""
        self._add(Session(page, settings, self.workshop, self.workshop.work, whole=True))
        if problem := self.frames[0]["problem"]:
            raise LabError(problem)
        self._follow(0, [*_slider_stops(self.frames[0]), *_clicks(self.frames[0])])
        return self

    def of_page(self, page: str) -> "Recording":
        """Every tab and slide. Sliders and clicks only where no engine will take them over, and on the first view."""
        self._add(Session(page, {}, self.workshop, self.workshop.work))
        tabs = self.frames[0]["tabs"]
        self._follow(0, _other_choices(self.frames[0], tabs), as_bases=True)
        for state in self.states:
            state["moves"] |= self.states[0]["moves"]
        for keys in (["claims"], ["slide", *["task"] * (page == "train")]):
            for at in range(len(self.frames)):
                known = len(self.frames)
                self._follow(at, _other_choices(self.frames[at], keys), as_bases=True)
                for state in self.states[known:]:
                    state["moves"] |= self.states[at]["moves"]
        for at in range(len(self.frames)):
            if at == 0 or not self.states[at]["live"]:
                self._follow(at, [*_slider_stops(self.frames[at]), *_clicks(self.frames[at])])
        if page == "play":
            self._follow(
                0,
                [
                    ("press", each["key"])
                    for each in every_node(self.frames[0]["nodes"])
                    if str(each.get("key")).startswith("example_")
                ],
            )
        if page == "heads":
            self._follow(0, _other_choices(self.frames[0], ["attention"]))
        return self

    def formula(self) -> list[Node]:
        return self._sessions[0].formula()
