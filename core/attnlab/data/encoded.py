"""Token ids of many pairs in two flat arrays, which lie in memory or are mapped from disk."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import NDArray

from attnlab.config import PAD

EncodedPair = tuple[list[int], list[int]]


@dataclass(frozen=True)
class EncodedPairs:
    ids: NDArray[np.int32]  # source, target, source, target…
    bounds: NDArray[np.int64]  # where each of those starts, and the last ends

    @classmethod
    def of(cls, examples: Iterable[EncodedPair]) -> Self:
        ids, bounds = array("i"), array("q", [0])
        for example in examples:
            for side in example:
                ids.extend(side)
                bounds.append(len(ids))
        return cls(np.asarray(ids, np.int32), np.asarray(bounds, np.int64))

    def __len__(self) -> int:
        return len(self.bounds) // 2

    def __getitem__(self, index: int) -> EncodedPair:
        start, middle, end = self.bounds[2 * index : 2 * index + 3].tolist()
        return self.ids[start:middle].tolist(), self.ids[middle:end].tolist()

    def lengths(self) -> NDArray[np.int64]:
        """[pair, side]"""
        return np.diff(self.bounds).reshape(-1, 2)

    def blocks(self, starts: Iterable[int], size: int) -> Self:
        """A copy, in memory, of up to `size` pairs from each of `starts`."""
        bounds = [self.bounds[2 * start : 2 * (start + size) + 1] for start in starts]
        ids = np.concatenate([self.ids[each[0] : each[-1]] for each in bounds])
        return type(self)(ids, np.concatenate([[0], *map(np.diff, bounds)]).cumsum())


def padded(rows: Sequence[Sequence[int]]) -> NDArray[np.int64]:
    lengths = np.fromiter(map(len, rows), np.int64)
    ids = np.full((len(rows), lengths.max()), PAD, np.int64)
    ids[np.arange(ids.shape[1]) < lengths[:, None]] = np.fromiter(chain.from_iterable(rows), np.int64)
    return ids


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
