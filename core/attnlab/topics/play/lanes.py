"""From a trace's arrays to lanes: rounding, scaling, and what a hover says."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from attnlab.analysis.tokens import END, piece_labels, word_labels, word_spans
from attnlab.figures.sentences import percent
from attnlab.i18n import _
from attnlab.topics.play.journey import MARKS
from attnlab.topics.play.scenes import Row, Vectors
from attnlab.trace import Array

SHOWN_NUMBERS = 12


def labels_of(tokens: Sequence[str]) -> list[str]:
    named = {**dict.fromkeys(MARKS, _("start")), END: _("end")}
    letters = all(len(token) == 1 or token in MARKS for token in tokens)  # then no dot need join them into words
    labels = [label[-1] if letters else label for label in piece_labels(tokens)]
    return [named.get(token, label) for token, label in zip(tokens, labels, strict=True)]


def row_of(tokens: Sequence[str], glosses: Mapping[str, str] | None = None) -> Row:
    """A row that the decoder writes has `glosses`."""
    labels = piece_labels(tokens)
    notes = [_("space") if label == "␣" and label not in labels[:at] else "" for at, label in enumerate(labels)]
    for span, word in zip(word_spans(tokens), word_labels(tokens), strict=True):
        first = span.start + (len(span) > 1 and bool(notes[span.start]))
        notes[first] = (glosses or {}).get(word.lower(), notes[first])
    return Row(labels_of(tokens), notes, [token in MARKS for token in tokens], glosses is not None)


def rounded(values: Array, digits: int = 3) -> Any:
    return values.astype(float).round(digits).tolist()


def signed(value: float, digits: int = 1) -> str:
    return f"{value:z.{digits}f}".replace("-", "−")


def common_limit(*arrays: Array) -> float:
    """Vectors that are added must share a scale, or their sum would look wrong."""
    return max(float(np.abs(each[:, :SHOWN_NUMBERS]).max()) for each in arrays) or 1.0


def vectors(values: Array, label: str, limit: float = 0, shown: int = SHOWN_NUMBERS, **lane: Any) -> Vectors:
    first = values[:, :shown]
    tips = [f"{label}: {', '.join(signed(each, 2) for each in row[:4])}, …" for row in values] if label else []
    return Vectors(values=rounded(first / (limit or np.abs(first).max() or 1), 2), label=label, tips=tips, **lane)


def shares(weights: Array, givers: Sequence[str]) -> str:
    """The three largest of one row."""
    largest = [at for at in np.argsort(-weights, kind="stable")[:3] if weights[at] > 0]
    return ", ".join(f"“{givers[at]}” {percent(weights[at])}" for at in largest)
