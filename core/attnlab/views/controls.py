"""The kinds of control. A topic declares one for each link key, and every front end draws from that."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Literal, Self, TypeVar

from attnlab.errors import LabError, suggestion
from attnlab.i18n import _
from attnlab.recipes import parse_value
from attnlab.views.spelling import spelling

T = TypeVar("T")
Choices = Mapping[Any, str]  # from each value to its label
WHOLE = "all"  # the slide that shows all of a view


@dataclass(frozen=True)
class Control:
    """Choices or a default that depend on the model or the sentence are left out here. The view gives them."""

    label: str = ""
    choices: Choices | None = None
    default: Any = None  # None: the first choice, or an empty text
    _keywords: KW_ONLY
    place: Literal["sidebar", "half", "inline"] = "sidebar"  # half a row of the sidebar, or at a `Widget` block
    labelled: bool = True
    of: tuple[str, ...] = ()  # it returns to its default when one of these keys changes
    always: bool = False  # the address names it even at its default
    options: Mapping[str, str] = field(default_factory=dict)  # flags and settings that it stands for, and their names
    hint: str = ""
    help: str | None = None
    width: int | None = None

    def completed(self, choices: Choices | None, default: Any, words: Mapping[str, Any]) -> Self:
        choices, default = self.choices if choices is None else choices, self.default if default is None else default
        default = next(iter(choices or [""])) if default is None else default
        return replace(self, choices=choices, default=default, **words)

    def held(self, given: object) -> Any:
        """What it holds when an address says `given`. None if that is not among its choices."""
        if self.choices is None:
            return spelling(given)
        text = spelling(given)
        return next((each for each in self.choices if text == spelling(each) or _number(text) == each != ""), None)

    def meaning(self, held: Any) -> Any:
        """The value that the view gets."""
        return held


class Clicked(Control):
    """It has no widget. A click on a chart, a button or an upload sets it."""


class Slider(Control):
    """Under a chart, which repaints during the drag."""


class Tabs(Control):
    """The blocks after its read lie in the open tab."""


@dataclass(frozen=True)
class Menu(Control):
    always: bool = field(default=True, kw_only=True)  # its default may depend on the sentence


class Buttons(Control):
    """A row of buttons, one for each choice."""


class Stepper(Control):
    """A slider over a few sizes, for a setting that changes a figure's shape."""


@dataclass(frozen=True)
class Switch(Control):
    choices: Choices | None = field(default_factory=lambda: {False: "", True: ""})


class Box(Control):
    """Any text."""


class NumberBox(Box):
    """Typed as `--set` takes it, so the view may get something that is no number. Empty, it gives the default."""

    def completed(self, choices: Choices | None, default: Any, words: Mapping[str, Any]) -> Self:
        usual = str(super().completed(None, default, words).default)
        return replace(self, default=usual, hint=usual or _("auto"))

    def meaning(self, held: Any) -> Any:
        return parse_value(text) if (text := held.strip() or self.default) else None


@dataclass(frozen=True)
class SentenceBox(Box):
    """Large, and shown in presentation mode too."""

    place: Literal["sidebar", "half", "inline"] = field(default="inline", kw_only=True)
    labelled: bool = field(default=False, kw_only=True)


@dataclass(frozen=True)
class Several(Control):
    """Any number of its choices. The address has commas between them."""

    default: Any = ""

    def held(self, given: object) -> Any:
        chosen = set(str(given).split(",")) - {""}
        return given if self.choices is None or chosen <= self.choices.keys() else None

    def meaning(self, held: Any) -> Any:
        return [each for each in self.choices or () if each in held.split(",")]


@dataclass(frozen=True)
class ModelMenu(Control):
    """The front end lists the models that it can open. The address may name any other."""

    first: Mapping[str, str] = field(default_factory=dict, kw_only=True)  # entries that stand before the models
    without: tuple[str, ...] = field(default=(), kw_only=True)

    def meaning(self, held: Any) -> Any:
        return held or self.default


Controls = dict[str, Control]  # by link key


def numbers(values: Iterable[T]) -> dict[T, str]:
    return {each: f"{each:,}" for each in values}


def numbered(labels: Sequence[str]) -> dict[int, str]:
    """For choosing a token or a word by its index."""
    return {at: f"{at}: {label}" for at, label in enumerate(labels)}


def captioned(values: Iterable[T], caption: Callable[[T], str]) -> dict[T, str]:
    return {each: caption(each) for each in values}


def only(control: Control, values: Iterable[Any]) -> Choices:
    """Those of its choices that apply to this model."""
    return {each: (control.choices or {})[each] for each in values}


def slide_buttons(labels: Choices | None = None) -> Control:
    return Buttons(_("Step"), labels, place="inline", labelled=False, always=True)


def _number(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return ""


def refused_value(key: str, given: str, choices: Choices) -> LabError:
    known = list(map(spelling, choices))
    wrong = next((each for each in given.split(",") if each not in known), given)  # of several, the one at fault
    numeric = [each for each in choices if type(each) in (int, float)]
    is_number = numeric and isinstance(number := _number(wrong), float)
    near = str(min(numeric, key=lambda each: abs(each - number))) if is_number else wrong
    return LabError(_("'{key}' cannot be '{given}' here.").format(key=key, given=wrong), suggestion(near, known))


def check_settings(controls: Controls, settings: Mapping[str, object]) -> None:
    """As far as the declarations tell. A choice that depends on the model is checked when the view reads it."""
    for key, value in settings.items():
        if key not in controls:
            raise LabError(_("This page has no setting '{given}'.").format(given=key), suggestion(key, controls))
        if controls[key].held(value) is None:
            raise refused_value(key, spelling(value), controls[key].choices or {})
