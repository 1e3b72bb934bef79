"""Adapts a `transformers` encoder–decoder to the lab's search, which decodes one token at a time."""

from typing import Any

import torch
from jaxtyping import Float
from torch import Tensor
from transformers.modeling_outputs import BaseModelOutput

from attnlab.decoding.hypotheses import Indices
from attnlab.decoding.steps import TorchSteps
from attnlab.model.network import Tokens
from attnlab.model.probe import Probe


class HubSteps(TorchSteps):
    def __init__(self, network: Any, source: Tokens, mask: Tensor, probe: Probe) -> None:
        self._probe, self._length = probe.within(stack="decoder"), 0
        self._network = network
        self._memory = network.get_encoder()(input_ids=source, attention_mask=mask).last_hidden_state
        self._mask, self._device = mask, source.device
        self._cache: Any = None
        self._width = 1

    def logits(self, tokens: Tokens) -> Float[Tensor, "sentence hypothesis vocabulary"]:
        self._probe.reading(tokens.new_tensor([[self._length]]))
        self._length += 1
        result = self._network(
            encoder_outputs=BaseModelOutput(last_hidden_state=self._memory),
            attention_mask=self._mask,
            decoder_input_ids=tokens.reshape(-1, 1),
            cache=self._cache,
            use_cache=True,
        )
        self._cache = result.cache
        return self._probe("logits", result.logits).view(*tokens.shape, -1)

    def keep(self, sentences: Indices, parents: Indices) -> None:
        rows = torch.from_numpy((sentences[:, None] * self._width + parents).ravel()).to(self._mask.device)
        self._memory, self._mask, self._width = self._memory[rows], self._mask[rows], parents.shape[1]
        self._cache.reorder_cache(rows)
