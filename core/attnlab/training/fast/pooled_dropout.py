"""A speed trick: on a CPU, drawing dropout's random numbers takes a tenth of a step. Draw them once instead."""

import torch
from torch import Tensor, nn

from attnlab.model.variants.own_parts import the_labs

POOL_SIZE = 2**22


class PooledDropout(nn.Dropout):
    """Each mask is a slice of one long mask, from a random offset."""

    def __init__(self, p: float, seed: int) -> None:
        super().__init__(p)
        self._seed = seed
        self._pools: dict[float, Tensor] = {}

    def forward(self, x: Tensor) -> Tensor:
        if not self.training or x.numel() > POOL_SIZE // 2:
            return super().forward(x)
        if self.p not in self._pools:
            kept = torch.rand(POOL_SIZE, generator=torch.Generator().manual_seed(self._seed)) >= self.p
            self._pools = {self.p: kept / (1 - self.p)}
        start = int(torch.randint(POOL_SIZE - x.numel(), ()))
        return x * self._pools[self.p][start : start + x.numel()].view(x.shape)


def pool_dropout(model: nn.Module, probability: float, seed: int) -> None:
    pooled = PooledDropout(probability, seed)
    for name in the_labs(model, nn.Dropout):
        model.set_submodule(name, pooled)
