"""One of the lab's own networks, run by PyTorch."""

import copy
from typing import Self

import torch
from numpy.typing import ArrayLike
from torch import Tensor

from attnlab.data.tokenizer import Tokenizer
from attnlab.data.word_counts import WordCounts
from attnlab.model.network import Network
from attnlab.subjects.own import OwnModel
from attnlab.subjects.own_writer import OwnWriter
from attnlab.subjects.parts import Parts
from attnlab.subjects.torch_subject import TorchSubject
from attnlab.trace import Array


class TorchModel(OwnModel, TorchSubject):
    tokenizer: Tokenizer

    def __init__(self, name: str, network: Network, tokenizer: Tokenizer, words: WordCounts | None = None) -> None:
        super().__init__(name, network.config, tokenizer, words)
        self._network: Network = network
        if network.config.is_transformer:
            self.parts = Parts.of(network.config, {name: each.numel() for name, each in network.named_parameters()})

    def private_copy(self) -> Self:
        other = copy.copy(self)
        other._network, other.shortcut = copy.deepcopy(self._network), None
        return other

    @property
    def device(self) -> torch.device:
        return self._network.embedding.weight.device

    def embedding_table(self) -> Tensor:
        return self._network.embedding.weight

    def arrays(self) -> dict[str, Array]:
        return {name: self._array(each) for name, each in self._network.state_dict().items()}

    def parameter(self, name: str) -> Array | None:
        found = self._network.state_dict().get(name)
        return None if found is None else self._array(found)

    def _tokens(self, ids: ArrayLike) -> Tensor:
        return torch.tensor(ids, device=self.device)


class Writer(TorchModel, OwnWriter):
    """One of our models of plain text, run by PyTorch."""
