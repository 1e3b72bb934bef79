"""What a beam search takes and gives, as plain data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from attnlab.config import BOS, EOS

Indices = NDArray[np.int64]


@dataclass(frozen=True)
class Hypothesis:
    tokens: list[int]  # without BOS and EOS
    score: float  # log-probability over the length penalty


@dataclass(frozen=True)
class Specials:
    start: int
    end: int
    unwritten: int  # the ids below this one are never written


OURS = Specials(BOS, EOS, unwritten=EOS)  # PAD, UNK and BOS come before EOS


@dataclass(frozen=True)
class Forced:
    """How every output must start."""

    ids: Sequence[int] = ()
    refuses_next: Callable[[int], bool] | None = None  # says which tokens may not come right after


FREE = Forced()


@dataclass(frozen=True, eq=False)
class Turn:
    """One step of the first sentence's search, for whoever watches."""

    prefixes: Indices  # [hypothesis, position], from BOS on
    tokens: Indices  # [hypothesis, candidate]
    totals: NDArray[np.float32]  # [hypothesis, candidate] log-probabilities
    kept: Indices  # places in the flattened candidates, best first


Watch = Callable[[Turn], None] | None


def length_penalty(length: int | Indices, alpha: float) -> float | NDArray[np.floating]:
    """From Wu et al. 2016. `length` counts the closing EOS."""
    return ((5 + length) / 6) ** alpha
