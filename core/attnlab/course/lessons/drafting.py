"""A step as a form holds it, while a lecturer writes a lesson by clicking."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from attnlab.course.lessons import Item, Step, items
from attnlab.course.lessons.reading import MOST_CHOICES, RIGHT
from attnlab.errors import LabError
from attnlab.i18n import _


def _lines(text: str) -> list[str]:
    return [line for line in map(str.strip, text.splitlines()) if line]


def _is_typed(item: Item) -> bool:
    return item.kind != "picture" and not item.with_answer


@dataclass(frozen=True)
class Draft:
    title: str = ""
    text: str = ""  # a line between dollar signs is a formula
    question: str = ""
    choices: str = ""  # one on each line, with a star before a right one
    explanation: str = ""
    notes: str = ""

    @classmethod
    def of(cls, step: Step) -> Self:
        typed = (f"${each.value}$" if each.kind == "formula" else each.value for each in step.items if _is_typed(each))
        choices = ("*" * (at in step.right) + each for at, each in enumerate(step.choices))
        return cls(step.title, "\n".join(typed), step.question, "\n".join(choices), step.explanation, step.notes)

    def applied_to(self, step: Step) -> Step:
        """What the form lacks stays as it is: the view, the pictures, and what comes with the answer."""
        listed, question, explanation = _lines(self.choices), self.question.strip(), self.explanation.strip()
        right = tuple(at for at, each in enumerate(listed) if each.startswith(RIGHT))
        choices = tuple(each[at in right :].strip() for at, each in enumerate(listed))
        if not self.title.strip():
            raise LabError(_("Give the step a title."))
        if bool(question) != bool(explanation) or (listed and not question):
            raise LabError(_("A question needs a reveal, and choices or a reveal need a question."))
        if listed and not (2 <= len(listed) <= MOST_CHOICES and right and all(choices)):
            message = _("Give two to {most} choices, one on each line, with a star before the right one.")
            raise LabError(message.format(most=MOST_CHOICES))
        shown = step.items
        if self.text != self.of(step).text:
            typed = (
                items.formula(each, False) if items.is_formula(each) else Item("text", each)
                for each in _lines(self.text)
            )
            shown = (*typed, *(each for each in shown if not _is_typed(each)))
        step = replace(step, title=self.title.strip(), question=question, explanation=explanation, notes=self.notes)
        step = replace(step, choices=choices, right=right, items=shown)
        if question:
            return step
        return replace(step, changes={}, whole=False, items=tuple(replace(each, with_answer=False) for each in shown))


def revealing(step: Step, settings: Mapping[str, str]) -> Step:
    """`step`, whose answer now shows the view with these settings."""
    if settings == step.settings:
        return replace(step, changes={}, whole=False)
    return replace(step, changes=dict(settings), whole=not (settings and step.settings.keys() <= settings.keys()))
