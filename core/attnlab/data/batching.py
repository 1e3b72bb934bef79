"""Section 5.1: batches of sentences of about one length, sized by their tokens."""

import math
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Self

import numpy as np
import torch
from jaxtyping import Int
from torch import Tensor

from attnlab.config import BOS, EOS, PAD, RunConfig
from attnlab.data import corpus
from attnlab.data.augment import augmenter_for
from attnlab.data.encoded import EncodedPair, EncodedPairs, cut_batches, padded
from attnlab.data.tokenizer import Tokenizer

Position = tuple[int, int]  # a window of the corpus, counted through all epochs, and a batch within it
BLOCK_PAIRS = 100  # neighbours that are read from disk together


def pad(rows: Sequence[Sequence[int]], device: torch.device) -> Int[Tensor, "batch position"]:
    return torch.from_numpy(padded(rows)).to(device)


@dataclass(frozen=True)
class Batch:
    source: Int[Tensor, "batch source"]
    target: Int[Tensor, "batch target"]  # what the decoder reads: `expected`, shifted right
    expected: Int[Tensor, "batch target"]
    real: Int[Tensor, " token"]  # where the flattened `expected` is not padding; found here, so a GPU is never asked

    @classmethod
    def of(cls, examples: Sequence[EncodedPair], device: torch.device) -> Self:
        expected = pad([[*target, EOS] for _source, target in examples], torch.device("cpu"))
        return cls(
            pad([[*source, EOS] for source, _target in examples], device),
            pad([[BOS, *target] for _source, target in examples], device),
            expected.to(device),
            torch.from_numpy(np.flatnonzero(expected.numpy() != PAD)).to(device),
        )

    def map(self, change: Callable[[Tensor], Tensor]) -> Self:
        return type(self)(*map(change, (self.source, self.target, self.expected, self.real)))


def target_tokens(examples: Iterable[EncodedPair]) -> int:
    return sum(len(target) + 1 for _source, target in examples)


def _batches(examples: EncodedPairs, order: Sequence[int], budget: int, by_length: bool) -> list[list[int]]:
    lengths, indices = examples.lengths(), np.array(order, np.int64)
    if by_length:  # of the target, then of the source
        indices = indices[np.lexsort(lengths[indices].T)]
    return cut_batches(indices.tolist(), (lengths.max(axis=1) + 1).tolist(), budget)


def group_by_length(examples: Sequence[EncodedPair], budget: int) -> list[list[EncodedPair]]:
    batches = _batches(EncodedPairs.of(examples), range(len(examples)), budget, by_length=True)
    return [[examples[index] for index in batch] for batch in batches]


class TrainingBatches:
    """Batches without end, from one window of the corpus at a time. A small corpus is a single window.

    A window depends only on the seed and its number, so a run can resume anywhere.
    """

    def __init__(self, examples: Callable[[], EncodedPairs], tokenizer: Tokenizer, config: RunConfig) -> None:
        self._examples = examples
        self._tokenizer = tokenizer
        self._config = config

    def starting_at(self, position: Position) -> Iterator[tuple[list[EncodedPair], Position]]:
        """Each batch, with the position of the one after it."""
        first_window, skip = position
        for window in count(first_window):
            rng = random.Random(f"{self._config.train.seed}/{window}")
            examples = self._window(window)
            if self._config.data.augment:
                examples = EncodedPairs.of(self._varied(examples, rng))
            order = list(range(len(examples)))
            rng.shuffle(order)
            batches = _batches(examples, order, self._config.train.batch_tokens, self._config.data.group_by_length)
            rng.shuffle(batches)
            for number, batch in enumerate(batches[skip:], skip + 1):
                yield [examples[index] for index in batch], (window, number)
            skip = 0

    def _window(self, number: int) -> EncodedPairs:
        """Each epoch deals the corpus's blocks out to its windows anew."""
        everything = self._examples()
        windows = math.ceil(len(everything) / corpus.PAIRS_IN_MEMORY)
        epoch, turn = divmod(number, windows)
        starts = list(range(0, len(everything), BLOCK_PAIRS))
        random.Random(f"{self._config.train.seed}/{epoch}/blocks").shuffle(starts)
        return everything.blocks(sorted(starts[turn::windows]), BLOCK_PAIRS)

    def _varied(self, examples: EncodedPairs, rng: random.Random) -> Iterator[EncodedPair]:
        decode = self._tokenizer.decode
        pairs = [(decode(source), decode(target)) for source, target in map(examples.__getitem__, range(len(examples)))]
        augmenter, limit = augmenter_for(pairs, self._tokenizer, self._config.data), self._config.longest_example
        for index, pair in enumerate(pairs):
            varied = augmenter.encode(pair, rng)
            yield varied if max(map(len, varied)) <= limit else examples[index]
