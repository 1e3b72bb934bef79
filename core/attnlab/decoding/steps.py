"""The search's `Steps`, in PyTorch."""

from abc import ABC, abstractmethod

import numpy as np
import torch
from jaxtyping import Float
from numpy.typing import NDArray
from torch import Tensor

from attnlab.decoding.hypotheses import Indices
from attnlab.decoding.top import top
from attnlab.model.network import Network, Tokens
from attnlab.model.probe import Probe


class TorchSteps(ABC):
    """Only tokens go to the device, and only the likeliest scores come back."""

    _device: torch.device

    @abstractmethod
    def logits(self, tokens: Tokens) -> Float[Tensor, "sentence hypothesis vocabulary"]: ...

    def log_probabilities(self, tokens: Indices) -> Tensor:
        logits = self.logits(torch.from_numpy(tokens).to(self._device)).float()
        return torch.log_softmax(logits, dim=-1, out=logits)

    def likeliest(self, scores: Tensor, count: int) -> tuple[NDArray[np.float32], Indices]:
        gains, tokens = top(scores.flatten(0, 1), min(count, scores.size(-1)))
        shape = *scores.shape[:2], -1
        return gains.cpu().numpy().reshape(shape), tokens.cpu().numpy().reshape(shape)


class PlainSteps(TorchSteps):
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
