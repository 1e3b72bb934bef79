"""A lesson is one text file. docs/teaching.md describes the format."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from attnlab.course.lessons.migration import current_address
from attnlab.i18n import language

FOLDER = Path(__file__).parent
SHIPPED = ("why", "attention", "scaling", "order", "layer", "training", "gpt", "since", "circuit", "media")
HOME_PAGE = "play"


@dataclass(frozen=True)
class Item:
    """A line of what a step shows, beside its page and its question."""

    kind: Literal["text", "formula", "picture"]
    value: str  # plain text, LaTeX, or a data: address
    description: str = ""  # of a picture, for those who cannot see it
    with_answer: bool = False


@dataclass(frozen=True)
class Step:
    title: str
    page: str = ""  # a plain slide has none
    settings: dict[str, str] = field(default_factory=dict)  # as in the page's link
    question: str = ""
    changes: dict[str, str] = field(default_factory=dict)  # on revealing
    explanation: str = ""
    whole: bool = False  # the changes are a whole address, and take the place of the settings
    choices: tuple[str, ...] = ()
    right: tuple[int, ...] = ()  # among the choices
    items: tuple[Item, ...] = ()
    notes: str = ""  # for the lecturer alone
    line: int = field(default=0, compare=False)  # of its Open
    line_of_changes: int = field(default=0, compare=False)

    @property
    def changes_view(self) -> bool:
        return bool(self.changes or self.whole)

    @property
    def veiled(self) -> bool:
        """Where revealing changes nothing, the page's results are hidden until then."""
        return bool(self.page and self.question) and not self.changes_view

    def shown(self, revealed: bool) -> list[Item]:
        return [each for each in self.items if revealed or not each.with_answer]

    def view(self, revealed: bool) -> dict[str, str]:
        return self.settings if not revealed else self.changes if self.whole else self.settings | self.changes

    def address(self, revealed: bool) -> tuple[str, dict[str, str]]:
        """The page and its settings, where that view is today. The page Lessons draws a plain slide."""
        return current_address(self.page or "lessons", self.view(revealed))


@dataclass(frozen=True)
class Lesson:
    title: str
    summary: str
    steps: list[Step]
    exercises: list[str]
    remarks: list[str] = field(default_factory=list, compare=False)  # on lines that may not mean what was intended

    @property
    def beats(self) -> list[int]:
        """What a clicker goes through. Step n has the beat 2n, and 2n + 1 for an answer. The last is the end."""
        steps = enumerate(self.steps)
        return [*(2 * at + late for at, step in steps for late in range(1 + bool(step.question))), 2 * len(self.steps)]


def shipped_path(name: str) -> Path:
    return FOLDER / language() / f"{name}.md"
