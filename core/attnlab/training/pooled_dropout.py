"""A speed trick: on a CPU, drawing dropout's random numbers takes a tenth of a step. Draw them once instead."""

import torch
from torch import Tensor, nn
from torch.nn import functional

POOL_SIZE = 2**22


class PooledDropout(nn.Module):
    """Each mask is a slice of one long mask, from a random offset."""

    def __init__(self, probability: float, seed: int) -> None:
        super().__init__()
        self.probability = probability
        kept = torch.rand(POOL_SIZE, generator=torch.Generator().manual_seed(seed)) >= probability
        self._pool = kept / (1 - probability)

    def forward(self, x: Tensor) -> Tensor:
        if not self.training or x.numel() > POOL_SIZE // 2:
            return functional.dropout(x, self.probability, self.training)
        start = int(torch.randint(POOL_SIZE - x.numel(), ()))
        return x * self._pool[start : start + x.numel()].view(x.shape)


def pool_dropout(model: nn.Module, probability: float, seed: int) -> None:
    pooled = PooledDropout(probability, seed)
    for name, module in list(model.named_modules()):
        if isinstance(module, nn.Dropout):
            model.set_submodule(name, pooled)
