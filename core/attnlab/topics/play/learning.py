"""Choosing the piece that the tour's training step learns."""

from collections.abc import Sequence

from attnlab.subjects.examples import Example
from attnlab.subjects.searcher import Searcher
from attnlab.subjects.subject import Subject
from attnlab.topics.play.journey import Journey

LEAST_VISIBLE, HARD = 0.03, 0.5  # probabilities: a lower bar could treble unseen, and a higher one is not too low
LONGEST_TAUGHT = 22  # pieces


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
