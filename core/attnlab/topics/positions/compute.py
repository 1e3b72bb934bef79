"""Section 3.5, measured: the encoding, its shifts, and what word order does inside a model."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from attnlab.analysis.tokens import piece_labels
from attnlab.analysis.vectors import cosines
from attnlab.equations import sinusoids
from attnlab.subjects.own import OwnModel
from attnlab.trace import Array, Site


def encoding(length: int, d_model: int, base: float) -> Array:
    """[position, dimension], in float32 as in the model."""
    return sinusoids(np.arange(length), d_model, base)


def frequencies(d_model: int, base: float) -> Array:
    """The angle that each pair of dimensions turns by from one position to the next."""
    return base ** (-np.arange(0, d_model, 2) / d_model)


def shift_matrix(k: int, d_model: int, base: float) -> Array:
    """The one matrix M with M · PE[p] = PE[p + k] for every p: it turns each pair by k times its frequency."""
    angles, sines = k * frequencies(d_model, base), np.arange(0, d_model, 2)
    matrix = np.diag(np.repeat(np.cos(angles), 2))
    matrix[sines, sines + 1], matrix[sines + 1, sines] = np.sin(angles), -np.sin(angles)
    return matrix


def shift_errors(k: int, length: int, d_model: int, base: float) -> Array:
    """For each position p, the largest entry of |M · PE[p] − PE[p + k]|."""
    table = encoding(length + k, d_model, base)
    return np.abs(table[:length] @ shift_matrix(k, d_model, base).T - table[k:]).max(axis=1)


@dataclass(frozen=True, eq=False)
class TwoOrders:
    """Two sentences through one model."""

    translations: tuple[str, str]
    labels: tuple[list[str], list[str]]
    similarity: Array  # between the encoder's outputs for the first's tokens and for the second's
    same_pieces: bool
    notes: tuple[tuple[str, ...], tuple[str, ...]]

    @classmethod
    def of(cls, model: OwnModel, first: str, second: str, max_tokens: int) -> Self:
        output = Site("encoder", model.config.layers - 1, None, "state")
        one, two = (model.trace(text, record=[output], max_tokens=max_tokens) for text in (first, second))
        return cls(
            (one.target, two.target),
            (piece_labels(one.source_tokens), piece_labels(two.source_tokens)),
            cosines(one[output], two[output]),
            sorted(one.source_tokens) == sorted(two.source_tokens),
            (one.notes, two.notes),
        )

    @property
    def loosest_match(self) -> float:
        """The lowest cosine between a token of the first sentence and its nearest in the second."""
        return float(self.similarity.max(axis=1).min())
