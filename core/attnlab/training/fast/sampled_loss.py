"""A speed trick: score a batch against a sample of the vocabulary (Jean et al. 2015).

In a small model the output layer is half of the arithmetic, and nearly all of its pieces are irrelevant to one batch.
"""

import torch
from jaxtyping import Float, Int
from torch import Tensor

SURVEYED_ROWS = 96


@torch.no_grad()
def sample_pieces(
    hidden: Float[Tensor, "token d_model"],
    weight: Float[Tensor, "vocabulary d_model"],
    expected: Int[Tensor, " token"],
    others: int,
) -> tuple[Int[Tensor, " kept"], Float[Tensor, " kept"]]:
    """The batch's own pieces and about `others` more, in rising order, with how many pieces each stands for.

    A piece that is kept with chance p stands for 1/p, so the softmax's denominator is right on average. The chance
    grows with the probability that the model gives the piece on a few of the batch's rows.
    """
    surveyed = hidden[:: 1 + len(hidden) // SURVEYED_ROWS].to(weight.dtype)
    liking = (surveyed @ weight.T).softmax(dim=1).mean(dim=0).sqrt().index_fill_(0, expected, 0)
    even = others / len(weight)
    chance = (0.75 * others * liking / liking.sum().clamp(min=1e-9) + 0.25 * even).clamp(max=1)
    kept = (torch.rand_like(chance) < chance.index_fill_(0, expected, 1)).nonzero()[:, 0]
    return kept, 1 / chance[kept]
