"""Which keys a query may see. True means "attend"."""

import torch
from jaxtyping import Bool, Int
from torch import Tensor
from torch.nn import functional

from attnlab.config import PAD


def padding_mask(tokens: Int[Tensor, "batch key"]) -> Bool[Tensor, "batch 1 1 key"]:
    return (tokens != PAD)[:, None, None, :]


def causal_mask(target: Int[Tensor, "batch query"], cached: int) -> Bool[Tensor, "1 1 query key"]:
    """Section 3.2.3: no position sees a later one. The queries follow `cached` earlier positions.

    A target's padding comes last, so this also hides it from every real token.
    """
    queries = target.size(1)
    return torch.ones(queries, cached + queries, dtype=torch.bool, device=target.device).tril(cached)[None, None]


def open_mask(target: Int[Tensor, "batch query"], cached: int) -> Bool[Tensor, "batch 1 1 key"]:
    """A mistake made on purpose: in training, each position can read the token that it is to predict."""
    return functional.pad(padding_mask(target), (cached, 0), value=True)


DECODER_MASKS = {"causal": causal_mask, "none": open_mask}
