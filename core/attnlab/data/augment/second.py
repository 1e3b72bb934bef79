"""Version 2 of augmentation. Stored runs resume with it, so not one of its random draws may change."""

import random
from collections.abc import Sequence

from attnlab.data.augment.names import Names
from attnlab.data.augment.numbers import Numbers
from attnlab.data.augment.pieces import Augmenter
from attnlab.data.corpus import Pair
from attnlab.data.tokenizer import Tokenizer

# The share of pairs that get each change, of those that can.
SWAP_NAMES, SWAP_NUMBERS, JOIN, ADD_STOP, DROP_STOP, CURL_QUOTES = 0.5, 0.6, 0.06, 0.4, 0.06, 0.03
UPPER_CASE, STRESS_WORD, LOWER_CASE, CAPITALISE = 0.1, 0.01, 0.07, 0.05
NUMBERED, TAG = 0.04, 0.05  # a pair with a number takes its place; a name or number is put beside it
MOST_JOINED, SHORT_WORDS = 6, 10

_STOPS = tuple(".!?。！？")


def _is_sentence(pair: Pair) -> bool:
    return all(side.endswith(_STOPS) for side in pair)


def _joined(sentences: Sequence[str]) -> str:
    """A full-width stop has no space after it."""
    return "".join(each + (" " if each[-1].isascii() else "") for each in sentences).strip()


class SecondAugmenter(Augmenter):
    def __init__(self, pairs: Sequence[Pair], tokenizer: Tokenizer, capitals: bool) -> None:
        super().__init__(tokenizer)
        self._capitals = capitals
        self._names = Names(pairs, tokenizer)
        self._numbers = Numbers(pairs, tokenizer)
        self._short = [pair for pair in pairs if _is_sentence(pair) and pair[0].count(" ") < SHORT_WORDS]

    def vary(self, pair: Pair, rng: random.Random) -> Pair:
        pair = source, target = (
            self._numbers.any_pair(pair, rng) if rng.random() < NUMBERED else self._swapped(pair, rng)
        )
        if _is_sentence(pair) and self._short and rng.random() < JOIN:
            count = min(MOST_JOINED - 1, rng.randint(1, MOST_JOINED))  # the longest lines are the hardest
            others = [self._swapped(each, rng) for each in rng.choices(self._short, k=count)]
            others.insert(rng.randint(0, len(others)), (source, target))
            source, target = map(_joined, zip(*others, strict=True))
        elif source[-1:].isalpha() and target[-1:].isascii() and target[-1:].isalpha() and rng.random() < ADD_STOP:
            stop = rng.choice("...!?") if " " not in source else "."  # a dictionary's entry becomes a sentence
            source, target = (side[0].upper() + side[1:] + stop for side in pair)
        elif rng.random() < TAG:
            source, target = self._tagged(pair, rng)
        return self._as_typed(source, rng), target

    def _swapped(self, pair: Pair, rng: random.Random) -> Pair:
        if rng.random() < SWAP_NAMES:
            pair = self._names.swapped(pair, rng)
        return self._numbers.swapped(pair, rng) if rng.random() < SWAP_NUMBERS else pair

    def _tagged(self, pair: Pair, rng: random.Random) -> Pair:
        """A speaker before it, or a figure after it: few pairs of a small corpus have anything to copy."""
        name, (number, translated) = self._names.full_name(rng), self._numbers.invented(rng)
        if rng.random() < 0.5:
            tagged = f"{name}: {pair[0]}", f"{name}: {pair[1]}"
        else:
            tagged = f"{pair[0]} {number}", f"{pair[1]} {translated}"
        return pair if self._tokenizer.unseen(tagged[0]) else tagged

    def _as_typed(self, source: str, rng: random.Random) -> str:
        if self._capitals and rng.random() < UPPER_CASE:
            source = source.upper()
        elif self._capitals and rng.random() < STRESS_WORD:
            source = " ".join(word.upper() if rng.random() < 0.2 else word for word in source.split())
        elif rng.random() < LOWER_CASE:
            source = source.lower()
        elif rng.random() < CAPITALISE:
            share = rng.choice((0.4, 1.0))
            source = " ".join(word[0].upper() + word[1:] if rng.random() < share else word for word in source.split())
        if rng.random() < DROP_STOP:
            source = source.rstrip(".!?") or source
        return source.replace("'", "’") if rng.random() < CURL_QUOTES else source
