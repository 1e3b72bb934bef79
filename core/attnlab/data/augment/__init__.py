"""Varies a tidy corpus towards what people type: odd case, no full stop, unknown names, several sentences at once."""

from collections.abc import Sequence

from attnlab.config import DataConfig
from attnlab.data.augment.first import FirstAugmenter
from attnlab.data.augment.pieces import Augmenter
from attnlab.data.augment.second import SecondAugmenter
from attnlab.data.augment.third import ThirdAugmenter
from attnlab.data.corpus import Pair
from attnlab.data.tokenizer import Tokenizer


def augmenter_for(pairs: Sequence[Pair], tokenizer: Tokenizer, data: DataConfig) -> Augmenter:
    if data.augment_version == 1:
        return FirstAugmenter(pairs, tokenizer)
    return (SecondAugmenter if data.augment_version == 2 else ThirdAugmenter)(pairs, tokenizer, data.capitals)
