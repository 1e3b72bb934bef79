"""A text's surprise and its next piece, and many answers to one prompt."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from attnlab.decoding.sampling import Sampling
from attnlab.equations import log_softmax
from attnlab.subjects.subject import Subject
from attnlab.trace import Array, Trace
from attnlab.views.work import Report

if TYPE_CHECKING:
    from attnlab.subjects.hub.model import HubModel

SHOWN, ANSWERS = 10, 20


@dataclass(frozen=True, eq=False)
class NextPiece:
    trace: Trace
    surprises: Array  # [piece]: −log₂ p. The first was never predicted, and is NaN
    logits: Array  # the highest first
    ids: list[int]  # of those

    @classmethod
    def of(cls, model: Subject, trace: Trace) -> Self:
        logits, read = model.logits(trace)[0], list(trace.target_ids[1:])
        nats, ids = -log_softmax(logits[:-1])[range(len(read)), read], np.argsort(-logits[-1], kind="stable")
        return cls(trace, np.append(np.nan, nats / np.log(2)), logits[-1][ids], ids.tolist())

    def shares(self, sampling: Sampling) -> tuple[Array, Array]:
        """In the order of `ids`: after the temperature alone, and as they are drawn."""
        warmed = Sampling(sampling.temperature).probabilities(self.logits)
        return warmed, sampling.probabilities(self.logits)

    def drawn(self, sampling: Sampling) -> int:
        return self.ids[sampling.draw(self.logits, sampling.generator())]


def greedy(model: "HubModel", prompt: Sequence[int], tokens: int, progress: Report) -> tuple[str, bool]:
    """What it writes, and whether it stopped by itself."""
    written: list[int] = []
    for (written,) in model.samples(prompt, tokens, [Sampling(0)]):
        progress(len(written) / tokens)
    return model.spelled(written), len(written) < tokens


def short_answer(text: str) -> str:
    """Its first word, and with a name the capitalised words that follow."""
    found = re.match(r"\W*(?:(?:[Tt]he|an?) )?(\w[\w'’-]*(?: [A-Z][\w'’-]*)*)", text)
    return found[1] if found else "…"


def spread(model: "HubModel", start: str, progress: Report, tokens: int = 6) -> list[tuple[str, int]]:
    """Each different answer among `ANSWERS` plain samples, with its count, the commonest first."""
    written: list[list[int]] = [[]] * ANSWERS
    samplings = [Sampling(seed=seed) for seed in range(ANSWERS)]
    for step, written in enumerate(model.samples(model.prompted(start).target_ids, tokens, samplings), 1):  # noqa: B007
        progress(step / tokens)
    return Counter(short_answer(model.spelled(each)) for each in written).most_common()
