"""What a tour is made of. It is plain data: the browser lays it out, and moves from each shot to the next.

A shot is a pile of lanes. A lane has one thing for each piece of a row, such as its vector.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any

from attnlab.figures.style import ACCENT, MUTED
from attnlab.views.blocks import Pointer

QUERY, KEY, VALUE = "#8b5cf6", "#c77700", "#0f9b8e"
SCORE, WEIGHT = "#7c8594", ACCENT
VECTOR, POSITION, NETWORK, ERROR = "#5b7fb5", "#c2569b", "#2b95d6", "#e03131"


@dataclass(frozen=True)
class Row:
    labels: Sequence[str]
    notes: Sequence[str]  # under each label, such as its meaning
    marks: Sequence[bool]  # start and end
    grows: bool  # a shot says how much of it is written


@dataclass(frozen=True, eq=False, kw_only=True)
class Lane:
    name: str  # the things of equally named lanes move from one shot to the next
    row: str = "read"
    label: str = ""
    hint: str = ""
    colour: str = MUTED
    origin: str = ""  # the lane of the shot before from which its things come
    focused: bool = False  # only the piece in focus is drawn
    tips: Sequence[str] = ()  # for each piece, on hover


@dataclass(frozen=True, eq=False, kw_only=True)
class Words(Lane):
    running: Sequence[str] = ()  # the pieces with their spaces, to be set as one text
    notes: Sequence[str] = ()  # in place of the row's
    first: int = 0  # the pieces before it are left out
    asks: bool = False  # the first unwritten place has a question mark
    tinted: bool = False  # each piece has the colour of its ribbons


@dataclass(frozen=True, eq=False, kw_only=True)
class Vectors(Lane):
    values: Sequence[Sequence[float]]  # [piece, the first few numbers], from −1 to 1
    shares: bool = False  # they are from 0 to 1, so the bars stand on the card's floor


@dataclass(frozen=True, eq=False, kw_only=True)
class Sign(Lane):
    sign: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Numbers(Lane):
    """A bar for each piece, as the piece in focus sees it."""

    values: Sequence[Sequence[float]]  # [focus, piece]
    texts: Sequence[Sequence[str]]


@dataclass(frozen=True, eq=False, kw_only=True)
class Ribbons(Lane):
    """From the pieces of `giver` below to those of `row` above. All ribbons into one piece make the full width."""

    giver: str = "read"
    weights: Mapping[str, Sequence[Sequence[float]]]  # by head: [taker, giver]
    colours: Mapping[str, str] = field(default_factory=dict)  # by head; without one, each giver has its own
    threads: bool = False  # thin lines, that say only who is compared
    backwards: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Bars(Lane):
    pieces: Sequence[str]
    chances: Sequence[float]
    texts: Sequence[str]
    chosen: int
    before: Sequence[float] = ()  # outlines


@dataclass(frozen=True, eq=False, kw_only=True)
class Product(Lane):
    """The vector in focus, times a matrix, gives another. A shot of these has no other lanes."""

    vector: Sequence[float]
    matrix: Sequence[Sequence[float]]  # its top left corner, or nothing if the model does not tell
    result: Sequence[float]
    captions: tuple[str, str, str]  # under each of the three


@dataclass(frozen=True, eq=False, kw_only=True)
class Equation(Lane):
    """It comes first in its shot. The other lanes stand side by side beneath it, as matrices with a row a piece."""

    terms: Sequence[tuple[str, str]]  # each with the name of the lane that it stands for, if any
    lit: Sequence[str]  # names of lanes


@dataclass(frozen=True)
class Shot:
    lanes: Sequence[Lane]
    seconds: float
    blocks: Sequence[str] = ()  # of Figure 1, which light up
    focus: int = -1
    written: int = -1  # how many of the decoder's pieces are known; −1 is all


@dataclass(frozen=True)
class Scene:
    id: str
    caption: str
    shots: Sequence[Shot]
    deeper: Pointer
    place: str = ""  # under the small Figure 1
    note: str = ""  # the small print: what exactly is drawn


@dataclass(frozen=True)
class Tour:
    title: str
    rows: Mapping[str, Row]
    chapters: Mapping[str, Sequence[Scene]]
    figure: Sequence[Sequence[Mapping[str, Any]]]  # each stack's blocks, from the bottom up
    terms: Mapping[str, str]  # words of the captions, to their colours
    words: Mapping[str, str]  # of the controls
    notes: Sequence[str]  # on the sentence and its translation
    accent: str = ACCENT

    @property
    def scenes(self) -> dict[str, Scene]:
        return {scene.id: scene for chapter in self.chapters.values() for scene in chapter}

    def as_json(self) -> str:
        """Each lane stands once, and a shot gives its number. It is safe inside a script element."""
        lanes = dict.fromkeys(lane for scene in self.scenes.values() for shot in scene.shots for lane in shot.lanes)
        numbers = {lane: number for number, lane in enumerate(lanes)}

        def plain(thing: Any) -> Any:
            return numbers[thing] if isinstance(thing, Lane) else _fields(thing)

        whole = _fields(self) | {
            "chapters": list(self.chapters.items()),
            "lanes": [_fields(lane) | {"kind": type(lane).__name__} for lane in lanes],
        }
        text = json.dumps(whole, default=plain, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
        return text.replace("<", "\\u003c")


def _fields(thing: Any) -> dict[str, Any]:
    assert is_dataclass(thing), type(thing)
    return {each.name: getattr(thing, each.name) for each in fields(thing)}
