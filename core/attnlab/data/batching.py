"""Section 5.1: batches of sentences of about one length, sized by their tokens."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Self

import torch
from jaxtyping import Int
from torch import Tensor

from attnlab.config import BOS, EOS, PAD, RunConfig
from attnlab.data.augment import Augmenter
from attnlab.data.corpus import Pair
from attnlab.data.tokenizer import Tokenizer
from attnlab.errors import LabError
from attnlab.i18n import _

Example = tuple[list[int], list[int]]
Position = tuple[int, int]  # an epoch, and a batch within it


def pad(rows: Sequence[Sequence[int]], device: torch.device) -> Int[Tensor, "batch position"]:
    width = max(map(len, rows))
    return torch.tensor([[*row, *[PAD] * (width - len(row))] for row in rows], device=device)


@dataclass(frozen=True)
class Batch:
    source: Int[Tensor, "batch source"]
    target: Int[Tensor, "batch target"]  # what the decoder reads: `expected`, shifted right
    expected: Int[Tensor, "batch target"]

    @classmethod
    def of(cls, examples: Sequence[Example], device: torch.device) -> Self:
        return cls(
            pad([[*source, EOS] for source, _target in examples], device),
            pad([[BOS, *target] for _source, target in examples], device),
            pad([[*target, EOS] for _source, target in examples], device),
        )


def target_tokens(examples: Iterable[Example]) -> int:
    return sum(len(target) + 1 for _source, target in examples)


def cut_batches(order: Iterable[int], lengths: Sequence[int], budget: int) -> list[list[int]]:
    """Cut `order` into runs whose rows × longest length, padding and all, stays within `budget`."""
    batches: list[list[int]] = []
    longest = 0
    for index in order:
        longest = max(longest, lengths[index])
        if not batches or (len(batches[-1]) + 1) * longest > budget:
            batches.append([])
            longest = lengths[index]
        batches[-1].append(index)
    return batches


def in_batches(examples: Sequence[Example], budget: int) -> list[list[Example]]:
    lengths = [max(map(len, example)) + 1 for example in examples]
    return [[examples[index] for index in batch] for batch in cut_batches(range(len(examples)), lengths, budget)]


def group_by_length(examples: Sequence[Example], budget: int) -> list[list[Example]]:
    return in_batches(sorted(examples, key=lambda example: (len(example[1]), len(example[0]))), budget)


class TrainingBatches:
    """Batches without end. An epoch depends only on the seed and its number, so a run can resume anywhere."""

    def __init__(self, pairs: Sequence[Pair], tokenizer: Tokenizer, config: RunConfig) -> None:
        self._config = config
        self.max_tokens = min(config.data.max_tokens, config.train.batch_tokens - 1)
        encoded = (((tokenizer.encode(pair[0]), tokenizer.encode(pair[1])), pair) for pair in pairs)
        kept = [(example, pair) for example, pair in encoded if self._fits(example)]
        if not kept:
            raise LabError(
                _("Every pair is longer than {limit} tokens. Raise data.max_tokens or train.batch_tokens.").format(
                    limit=self.max_tokens
                )
            )
        self._examples = [example for example, _pair in kept]
        self._pairs = [pair for _example, pair in kept]
        self._augmenter = Augmenter(self._pairs, tokenizer) if config.data.augment else None
        self.dropped = len(pairs) - len(kept)

    def starting_at(self, position: Position) -> Iterator[tuple[list[Example], Position]]:
        """Each batch, with the position of the one after it."""
        first_epoch, skip = position
        for epoch in count(first_epoch):
            for index, batch in enumerate(self._epoch(epoch)[skip:], skip):
                yield batch, (epoch, index + 1)
            skip = 0

    def _epoch(self, epoch: int) -> list[list[Example]]:
        rng = random.Random(f"{self._config.train.seed}/{epoch}")
        examples = list(self._examples)
        if self._augmenter:
            for index, pair in enumerate(self._pairs):
                if self._fits(varied := self._augmenter.encode(pair, rng)):
                    examples[index] = varied
        rng.shuffle(examples)
        cut = group_by_length if self._config.data.group_by_length else in_batches
        batches = cut(examples, self._config.train.batch_tokens)
        rng.shuffle(batches)
        return batches

    def _fits(self, example: Example) -> bool:
        return max(map(len, example)) <= self.max_tokens
