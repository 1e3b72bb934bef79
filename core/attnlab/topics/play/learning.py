"""What the tour's training step learns, and a record of it for where there is no PyTorch."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import numpy as np

from attnlab.subjects.examples import Example
from attnlab.subjects.searcher import Searcher
from attnlab.subjects.subject import Subject
from attnlab.topics.play.journey import Journey
from attnlab.trace import Array, Trace

LEAST_VISIBLE, HARD = 0.03, 0.5  # probabilities: a lower bar could treble unseen, and a higher one is not too low
LONGEST_TAUGHT = 22  # pieces
RECORD = "training_step.json"  # in the folder of a default model, or of a site's


@dataclass(frozen=True, eq=False)
class TrainingStep:
    after: Array  # [vocabulary] probabilities
    blame: Array  # [piece that the first stack reads]: each one's share of the gradient's size at the input
    rate: float
    parameters: int


@dataclass(frozen=True, eq=False)
class Learning:
    taught: Journey
    column: int
    known: bool  # the right answer is not just the model's own
    step: TrainingStep
    recorded: bool = False

    @classmethod
    def of(cls, model: Subject, journey: Journey, examples: Sequence[Example]) -> Self:
        from attnlab.topics.play.training_step import training_step  # which needs PyTorch

        taught, column, known = lesson_for(model, journey, examples)
        return cls(taught, column, known, training_step(model, taught, column))

    def record(self) -> bytes:
        trace = {each.name: getattr(self.taught.trace, each.name) for each in fields(Trace)}
        trace["arrays"] = {}
        content = [trace, self.taught.written, self.column, self.known, vars(self.step)]
        return json.dumps(content, default=lambda array: [float(f"{each:.4g}") for each in array]).encode()

    @classmethod
    def read(cls, model: Subject, path: Path) -> Self:
        trace, written, column, known, step = json.loads(path.read_bytes())
        taught = Journey(model.retrace(Trace(**trace), ["logits"]), written)
        step |= {name: np.array(step[name]) for name in ("after", "blame")}
        return cls(taught, column, known, TrainingStep(**step), recorded=True)


def lesson_for(model: Subject, journey: Journey, examples: Sequence[Example]) -> tuple[Journey, int, bool]:
    """A journey with right answers, the column to learn, and whether those answers are not the model's own.

    The example of this very text comes first, and then the shortest, until one holds a piece that is still hard.
    """
    if not isinstance(model, Searcher):  # plain text is its own answer
        taught, columns = Journey(journey.trace, len(journey.row) - 1), range(1, journey.given)
        return (taught, _weakest(taught, columns), True) if columns else (journey, journey.given, False)
    found = []
    for example in sorted(examples, key=lambda each: (each.source != journey.trace.source, len(each.source))):
        if (ids := model.example(example.source, example.reference)) and max(map(len, ids)) < LONGEST_TAUGHT:
            trace = model.trace(example.source, example.reference, record=["logits"])
            taught = Journey(trace, len(trace.next_ids))
            found.append((taught, column := _weakest(taught, range(taught.given, len(taught.row))), True))
            if LEAST_VISIBLE <= taught.chances(column)[taught.id_at(column)] < HARD:
                return found[-1]
    return found[0] if found else (journey, _weakest(journey, range(journey.given, len(journey.row))), False)


def _weakest(journey: Journey, columns: range) -> int:
    chances = {column: float(journey.chances(column)[journey.id_at(column)]) for column in columns}
    visible = [column for column in columns if chances[column] >= LEAST_VISIBLE]
    return min(visible, key=chances.__getitem__) if visible else max(columns, key=chances.__getitem__)
