"""What a view is made of. Blocks are plain data: a page draws them, and a test or an export reads them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Generic, Literal, TypeVar

from attnlab.figures.panels import Spec

T = TypeVar("T")
Values = Mapping[str, object]  # by link key. None returns a key to its default


class Block:
    def inner(self) -> Sequence["Block"]:
        """The blocks inside it."""
        return ()


View = Iterator[Block]


@dataclass(frozen=True)
class Finding(Block):
    """The answer to the page's question, computed from what is on screen. Plain text."""

    text: str


@dataclass(frozen=True)
class Text(Block):
    markdown: str


@dataclass(frozen=True)
class Caption(Block):
    markdown: str


@dataclass(frozen=True)
class Notice(Block):
    """Plain text in a coloured box."""

    text: str
    level: Literal["quiet", "info", "success", "warning", "error"] = "info"
    icon: str | None = None


@dataclass(frozen=True)
class Html(Block):
    html: str
    fitted: bool = False  # in a row, only as wide as its content


@dataclass(frozen=True)
class Document(Block):
    """A whole HTML page, with scripts of its own."""

    html: str


@dataclass(frozen=True)
class Command(Block):
    text: str
    language: Literal["bash", "python"] = "bash"


@dataclass(frozen=True)
class Table(Block):
    """Numbers that the reader can sort, by each column's heading."""

    columns: Mapping[str, Sequence[float]]


@dataclass(frozen=True)
class Meter(Block):
    """A progress bar."""

    text: str
    share: float


@dataclass(frozen=True)
class Sweep(Generic[T]):
    """A slider that paints the figure's frames, each named after a value. On release it sets the link's `key`."""

    label: str
    key: str
    captions: Mapping[T, str]
    value: T


@dataclass(frozen=True)
class Chart(Block):
    """`click` turns the index of a clicked bar into new settings. With several sweeps, a frame is "KEY VALUE"."""

    figure: Spec
    key: str
    click: Callable[[int], Values] | None = None
    sweep: Sweep[Any] | tuple[Sweep[Any], ...] | None = None

    @property
    def sweeps(self) -> tuple[Sweep[Any], ...]:
        return self.sweep if isinstance(self.sweep, tuple) else (self.sweep,) if self.sweep else ()

    def sliders(self) -> list[dict[str, Any]]:
        """The sweeps, as chart.js takes them."""
        return [
            {
                "key": each.key,
                "label": each.label,
                "prefix": f"{each.key} " if isinstance(self.sweep, tuple) else "",
                "values": list(map(str, each.captions)),
                "captions": list(each.captions.values()),
                "value": str(next(value for value in each.captions if value == each.value)),  # 2.0 is the frame "2"
            }
            for each in self.sweeps
        ]


@dataclass(frozen=True)
class Widget(Block):
    """Where an inline control is drawn. The view has read its key before."""

    key: str


@dataclass(frozen=True)
class Grid(Block):
    """Rows of boxes, each from its key to its value as it is shown. Under each row stand its `problems`."""

    rows: Sequence[Mapping[str, str]]
    problems: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Tick(Block):
    """A checkbox for one item of a list that a key holds."""

    label: str
    key: str
    ticked: bool
    change: Callable[[bool], Values]
    disabled: bool = False


@dataclass(frozen=True)
class Pressable(Block):
    label: str  # Markdown
    _keywords: KW_ONLY
    key: str | None = None
    look: Literal["primary", "secondary", "tertiary"] = "secondary"
    icon: str | None = None
    help: str | None = None
    disabled: bool = False
    wide: bool = False


@dataclass(frozen=True)
class Button(Pressable):
    """It changes settings, on this page or on another `page`."""

    settings: Values
    page: str = ""
    then: Callable[[], Values] = dict  # more changes, worked out when it is pressed


@dataclass(frozen=True)
class File(Pressable):
    """It saves a file, which is made only when the button is pressed."""

    name: str
    make: Callable[[], bytes]
    printed: bool = False  # Matplotlib draws it, which a browser lacks
    chart: str = ""  # the chart that a browser saves in its place
    icon: str | None = field(default="download", kw_only=True)


@dataclass(frozen=True)
class Action(Pressable):
    """It starts or stops work, so only the app draws it. `run` may give new settings, or a page to open."""

    run: Callable[[], "Values | Pointer | None"]
    aside: bool = False  # a refusal appears for a moment, and leaves the page as it is


@dataclass(frozen=True)
class Form(Block):
    """A text box whose button starts work on what was typed."""

    label: str
    key: str
    text: str
    button: str
    run: Callable[[str], None]


@dataclass(frozen=True)
class Upload(Block):
    """The files are stored, and `stored` turns their id into settings. A picture or a sound can also be recorded."""

    label: str
    key: str
    stored: Callable[[str], Values]
    takes: Literal["file", "files", "picture", "sound"] = "file"


@dataclass(frozen=True)
class Audio(Block):
    wav: bytes
    autoplay: bool = False


@dataclass(frozen=True)
class Pointer(Block):
    """A link to another page."""

    label: str
    page: str
    settings: Values = field(default_factory=dict)


@dataclass(frozen=True)
class Section(Block):
    """`key` is for styles. A section that is always there keeps the charts below it from being built anew."""

    blocks: Sequence[Block]
    key: str | None = None
    tight: bool = False
    border: bool = False

    def inner(self) -> Sequence[Block]:
        return self.blocks


@dataclass(frozen=True)
class Row(Section):
    """Side by side, each as wide as it needs."""

    align: Literal["left", "right"] = "left"
    wrap: bool = True


class Sidebar(Section):
    """Below the sidebar's widgets so far."""


@dataclass(frozen=True)
class Columns(Block):
    cells: Sequence[Sequence[Block]]
    widths: Sequence[int] | None = None
    gap: Literal["xsmall", "small", "medium", "large"] = "small"
    align: Literal["top", "center", "bottom"] = "top"

    def inner(self) -> Sequence[Block]:
        return [block for cell in self.cells for block in cell]


@dataclass(frozen=True)
class Folded(Block):
    """Closed until its label is clicked. If `content` is a function, it is called only while this is open."""

    label: str
    key: str
    content: Sequence[Block] | Callable[[], Iterable[Block]]


@dataclass(frozen=True)
class Popover(Folded):
    icon: str | None = None
    wide: bool = False
    closes: bool = False  # as soon as a setting changes
    disabled: bool = False


@dataclass(frozen=True)
class Polling(Block):
    """`view` is drawn again every so many `seconds`, and the whole page when `state` changes."""

    state: Callable[[], object]
    view: Callable[[], Iterable[Block]]
    seconds: float | None

    def inner(self) -> Sequence[Block]:
        return list(self.view())


@dataclass(frozen=True)
class Player(Block):
    """A tour of scenes as JSON, which `figures/player` animates. Each scene has a link that goes `deeper`."""

    tour: str
    scene: str
    deeper: Mapping[str, Pointer]


@dataclass(frozen=True)
class Formula:
    """With the code that computes it. A `twin` is plain code that is tested against the faster code that runs."""

    latex: str
    explanation: str
    code: Sequence[str]  # each as MODULE:NAME within attnlab, so that a view need not import it
    twin: str | None = None
