"""What a search asks of a model: the next token's log-probabilities, for hypotheses grouped by sentence."""

from typing import Protocol

import torch
from jaxtyping import Float
from torch import Tensor

from attnlab.decoding.hypotheses import Indices
from attnlab.model.network import Network, Tokens
from attnlab.model.probe import Probe


class Steps(Protocol):
    def logits(self, tokens: Tokens) -> Float[Tensor, "sentence hypothesis vocabulary"]:
        """Read one more token of each hypothesis: `tokens` is [sentence, hypothesis]."""

    def keep(self, sentences: Indices, parents: Indices) -> None:
        """Go on with these `sentences`, and in each with the hypotheses in its row of `parents`."""


class PlainSteps:
    """The model's own `decode`, with one row of its cache for each hypothesis. It serves any model and any probe."""

    def __init__(self, model: Network, source: Tokens, probe: Probe) -> None:
        self._model = model
        self._probe = probe
        self._state = model.encode(source, probe)
        self._device = source.device
        self._width = 1

    def logits(self, tokens: Tokens) -> Float[Tensor, "sentence hypothesis vocabulary"]:
        hidden = self._model.decode(tokens.reshape(-1, 1), self._state, self._probe)
        return self._model.logits(hidden, self._probe).view(*tokens.shape, -1)

    def keep(self, sentences: Indices, parents: Indices) -> None:
        rows = sentences[:, None] * self._width + parents
        self._state.reorder(torch.from_numpy(rows.ravel()).to(self._device))
        self._width = parents.shape[1]
