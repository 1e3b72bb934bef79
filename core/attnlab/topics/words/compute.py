"""A word as the model holds it: its row of the embedding table, and its vector in context."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from attnlab.analysis.tokens import pieces_of
from attnlab.analysis.vectors import cosines
from attnlab.equations import largest
from attnlab.subjects.subject import Subject
from attnlab.trace import Array, Site, Trace

SITES = ("embedding", "state")


def first_stack(trace: Trace) -> tuple[str, list[str], tuple[int, ...]]:
    """The stack that reads the text, with its tokens and their ids."""
    if trace.source_tokens:
        return "encoder", trace.source_tokens, trace.source_ids
    return "decoder", trace.target_tokens, trace.target_ids


def neighbours(model: Subject, ids: Sequence[int], count: int) -> list[list[tuple[str, float]]]:
    """For each id, the other pieces whose embeddings have the highest cosine with its own."""
    table, rows = model.embeddings(), list(ids)
    lengths = np.sqrt(np.einsum("ij,ij->i", table, table)).clip(min=1e-12)  # without a copy of a large table
    likeness = table[rows] @ table.T / lengths / lengths[rows, None]
    likeness[range(len(rows)), rows] = -np.inf
    nearest = (largest(row, min(count, len(table) - 1)) for row in likeness)
    return [
        [(model.token(each), float(row[each])) for each in best] for row, best in zip(likeness, nearest, strict=True)
    ]


@dataclass(frozen=True, eq=False)
class InContext:
    vectors: (
        Array  # [sentence, depth, width]: the mean of the word's pieces. Depth 0 is the embedding, before positions
    )

    @classmethod
    def of(cls, word: str, traces: Sequence[Trace]) -> Self:
        """The traces must hold `SITES`."""
        found = []
        for trace in traces:
            stack, tokens, _ids = first_stack(trace)
            pieces = pieces_of(word, tokens, trace.source)
            sites = [
                Site(stack, None, None, "embedding"),
                *(Site(stack, layer, None, "state") for layer in range(trace.layers)),
            ]
            depths = [trace[site][pieces].mean(axis=0) for site in sites if site in trace.arrays]
            found.append(
                [np.pad(each, (0, len(depths[-1]) - len(each))) for each in depths]
            )  # ALBERT's table is narrower
        return cls(np.array(found, dtype=float))

    def likeness(self, other: int) -> Array:
        """[depth]: the cosine between the word in sentence 0 and in `other`."""
        return cosines(self.vectors[0], self.vectors[other]).diagonal()

    def in_a_plane(self) -> Array:
        """[sentence, depth, 2]: unit vectors, less their depth's mean, on the two directions that keep the most."""
        units = self.vectors / np.linalg.norm(self.vectors, axis=-1, keepdims=True).clip(min=1e-12)
        apart = units - units.mean(axis=0)
        return apart @ np.linalg.svd(apart.reshape(-1, apart.shape[-1]), full_matrices=False)[2][:2].T
