"""Version 3 of augmentation: version 2, except that it leaves alone the pairs that teach exact copying."""

import random
import re
from collections.abc import Sequence

from attnlab.data.augment.second import SecondAugmenter
from attnlab.data.corpus import Pair
from attnlab.data.literals import addresses
from attnlab.data.tokenizer import Tokenizer

# Random digits in their place would lose the repeats, which are the hard part.
_DIGIT_RUN = re.compile(r"\d{5}|(?:\d+[ ,.-]+){2}\d")


def _is_exact(pair: Pair) -> bool:
    return bool(_DIGIT_RUN.search(pair[0]) or addresses(pair[0]))


class ThirdAugmenter(SecondAugmenter):
    def __init__(self, pairs: Sequence[Pair], tokenizer: Tokenizer, capitals: bool) -> None:
        super().__init__([pair for pair in pairs if not _is_exact(pair)], tokenizer, capitals)

    def vary(self, pair: Pair, rng: random.Random) -> Pair:
        return pair if _is_exact(pair) else super().vary(pair, rng)
