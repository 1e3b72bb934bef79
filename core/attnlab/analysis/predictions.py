"""What the decoder predicts at each position."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from attnlab.analysis.tokens import piece_labels
from attnlab.equations import largest, log_softmax, softmax
from attnlab.subjects.subject import Subject
from attnlab.trace import Array, Site, Trace

LOGITS = Site("decoder", None, None, "logits")


@dataclass(frozen=True, eq=False)
class Predictions:
    """The decoder's predictions at each position of a trace that recorded the logits."""

    reads: list[str]
    expected: list[str]
    probabilities: Array  # [position, vocabulary]
    losses: Array  # [position]: −ln p(expected), without label smoothing

    @classmethod
    def of(cls, trace: Trace) -> Self:
        """An encoder-only model predicts the token at the same position, not the next token."""
        site = LOGITS if trace.target_tokens else replace(LOGITS, stack="encoder")
        reads = piece_labels(trace.target_tokens or trace.source_tokens)[-len(trace.next_ids) :]
        logs = log_softmax(trace[site].astype(float))
        losses = -logs[np.arange(len(logs)), list(trace.next_ids)]
        return cls(reads, piece_labels(trace.next_tokens), np.exp(logs), losses)

    def guesses(self, model: Subject) -> list[str]:
        """The likeliest token at each position, labelled as it would be after the token that was read."""
        pieces = map(model.token, self.probabilities.argmax(axis=1).tolist())
        return [piece_labels([read, piece])[1] for read, piece in zip(self.reads, pieces, strict=True)]

    def likeliest(self, model: Subject, position: int, count: int) -> list[tuple[str, float]]:
        row = self.probabilities[position]
        return [(piece_labels([model.token(each)])[0], float(row[each])) for each in largest(row, count)]


def token_probabilities(model: Subject, trace: Trace) -> Array:
    """The probability of each of `trace.next_ids`, given the tokens before it."""
    return softmax(model.logits(trace)[0])[range(len(trace.next_ids)), trace.next_ids]
