"""What every version of augmentation shares: a varied source may also be cut into other pieces."""

import random
from abc import ABC, abstractmethod

from attnlab.config import UNK
from attnlab.data.corpus import Pair
from attnlab.data.tokenizer import Tokenizer
from attnlab.data.vocabulary import SPECIAL_TOKENS

SPLIT_PIECES, ADD_UNKNOWN = 0.15, 0.01  # shares of the pairs


class Augmenter(ABC):
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._halves = _halves(tokenizer)

    @abstractmethod
    def vary(self, pair: Pair, rng: random.Random) -> Pair: ...

    def encode(self, pair: Pair, rng: random.Random) -> tuple[list[int], list[int]]:
        source, target = self.vary(pair, rng)
        ids = self._tokenizer.encode(source)
        if rng.random() < SPLIT_PIECES:  # like BPE dropout: a rare word arrives in small pieces
            ids = [part for piece in ids for part in self._split(piece, rng)]
        if rng.random() < ADD_UNKNOWN:  # nothing else would train the unknown token
            ids.insert(rng.randint(0, len(ids)), UNK)
        return ids, self._tokenizer.encode(target)

    def _split(self, piece: int, rng: random.Random) -> list[int]:
        if not self._halves[piece] or rng.random() >= 0.2:
            return [piece]
        return [part for half in rng.choice(self._halves[piece]) for part in self._split(half, rng)]


def _halves(tokenizer: Tokenizer) -> list[list[tuple[int, int]]]:
    """For each piece, the ways to spell it with two others."""
    ids = {piece: index for index, piece in enumerate(tokenizer.pieces) if index >= SPECIAL_TOKENS}
    cuts = (((piece[:cut], piece[cut:]) for cut in range(1, len(piece))) for piece in tokenizer.pieces)
    return [[(ids[left], ids[right]) for left, right in each if left in ids and right in ids] for each in cuts]
