"""A speed trick: a key–value cache that a sentence's hypotheses share.

`PlainSteps` copies every key and value at every step, to follow the hypotheses. Here each is written once. All
hypotheses of a sentence are queries against all its keys, and a mask shows each one its own ancestors.
"""

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from attnlab.decoding.hypotheses import Indices
from attnlab.decoding.packed import Packed
from attnlab.decoding.steps import TorchSteps
from attnlab.model.masks import padding_mask
from attnlab.model.network import Tokens

FIRST_ROOM = 96  # keys a sentence; the cache doubles when it is full


class SharedSteps(TorchSteps):
    def __init__(self, model: Packed, source: Tokens) -> None:
        self._model = model
        self._device = source.device
        # Masks are added to the scores: 0 to attend, and −∞ not to.
        self._source_mask = torch.where(padding_mask(source), 0.0, -torch.inf)
        self._ancestors = np.zeros((len(source), 1, 0), np.float32)  # [sentence, hypothesis, key]
        memory = model.encode(source, self._source_mask)
        # Both are [layer and k or v, sentence, head, key, width].
        self._source = torch.cat(
            [cross.project(memory, len(source), memory=True) for _own, cross, _ff in model.decoder]
        )
        self._own = self._source.new_empty((*self._source.shape[:3], FIRST_ROOM, self._source.size(4)))
        self._length = 0

    def logits(self, tokens: Tokens) -> Float[Tensor, "sentence hypothesis vocabulary"]:
        count, width = tokens.shape
        ancestors = self._add_generation(count, width)
        own = self._own.narrow(3, 0, ancestors.size(3))
        newest = own.narrow(3, -width, width).split_with_sizes([2] * len(self._model.decoder))
        owns, sources = iter(own.unbind()), iter(self._source.unbind())
        x = self._model.embed(tokens, self._length, self._length + 1)
        for (attention, cross, feed_forward), room in zip(self._model.decoder, newest, strict=True):
            qkv = attention.project(x, count)
            room.copy_(qkv[1:])
            x = attention.attend(x, qkv[0], next(owns), next(owns), ancestors)
            x = feed_forward(
                cross.attend(x, cross.project(x, count)[0], next(sources), next(sources), self._source_mask)
            )
        self._length += 1
        return self._model.logits(x).view(count, width, -1)

    def keep(self, sentences: Indices, parents: Indices) -> None:
        if len(sentences) < len(self._ancestors):
            self._drop_all_but(sentences)
        self._ancestors = self._ancestors[sentences[:, None], parents]

    def _add_generation(self, count: int, width: int) -> Float[Tensor, "sentence 1 hypothesis key"]:
        """Make room for one more key of each hypothesis, which it alone may see."""
        earlier = self._ancestors
        self._ancestors = np.full((count, width, earlier.shape[2] + width), -np.inf, np.float32)
        self._ancestors[:, :, :-width] = earlier
        self._ancestors[:, range(width), range(-width, 0)] = 0
        while self._ancestors.shape[2] > self._own.size(3):
            self._own = torch.cat([self._own, self._own], dim=3)
        return torch.from_numpy(self._ancestors[:, None]).to(self._device)

    def _drop_all_but(self, sentences: Indices) -> None:
        """Only the sentences that change their place are copied."""
        moved = np.flatnonzero(sentences != np.arange(len(sentences)))
        kept, places, origins = (
            torch.from_numpy(each).to(self._device) for each in (sentences, moved, sentences[moved])
        )
        for cache in (self._own[:, :, :, : self._ancestors.shape[2]], self._source):
            cache.index_copy_(1, places, cache[:, origins])
        self._own, self._source = self._own[:, : len(kept)], self._source[:, : len(kept)]
        self._source_mask = self._source_mask[kept]
