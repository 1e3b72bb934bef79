"""Keeps heads out of saturation, where a softmax passes no gradient. It follows QK-clip (Kimi K2, 2025).

QK-clip bounds a head's largest score. A head can saturate well below any such bound, so this measures its weights.
"""

from collections.abc import Iterator

import torch
from torch import Tensor

from attnlab.config import PAD
from attnlab.data.batching import Batch
from attnlab.model.attention import MultiHeadAttention
from attnlab.model.network import Network
from attnlab.model.probe import Probe
from attnlab.trace import Site

CHECK_EVERY, CHECKED_SENTENCES = 5, 16  # steps, and rows of that step's batch
FEWEST_KEYS = 5  # a query with fewer has a high top weight whatever its scores
SHRINK = 0.95  # of both W_Q and W_K, so scores fall by a tenth


def _attentions(model: Network) -> Iterator[tuple[Site, MultiHeadAttention]]:
    for name, module in model.named_modules():
        if isinstance(module, MultiHeadAttention):
            stack, layer, sublayer, *_rest = name.split(".")
            yield Site(stack, int(layer), sublayer.removesuffix("_attention"), "weights"), module


@torch.no_grad()
def top_weights(model: Network, batch: Batch) -> Tensor:
    """[2, attention, head]: the sum of each query's largest weight, and the number of queries."""
    source, target = batch.source[:CHECKED_SENTENCES], batch.target[:CHECKED_SENTENCES]
    state = model.encode(source, probe := Probe(["weights", "mask"]))
    model.decode(target, state, probe)
    real = {"encoder": source != PAD, "decoder": getattr(state, "real", target != PAD)}
    measured = []
    for site, _attention in _attentions(model):
        top = probe.recorded[site].amax(dim=3)
        keys = probe.recorded[Site(site.stack, site.layer, site.kind, "mask")].sum(dim=3)
        counted = (real[site.stack][:, None] & (keys >= FEWEST_KEYS)).expand_as(top)
        measured.append(torch.stack([top * counted, counted]).sum(dim=(1, 3)))
    return torch.stack(measured, dim=1)


@torch.no_grad()
def soften(model: Network, measured: Tensor, head_limit: float, layer_limit: float) -> None:
    """Scale down the scores of each head whose mean top weight, or whose layer's, is over its limit."""
    total, queries = measured
    over = (total > head_limit * queries) | (total.sum(dim=1) > layer_limit * queries.sum(dim=1))[:, None]
    for (_site, attention), too_sharp in zip(_attentions(model), over, strict=True):
        factor = torch.where(too_sharp, SHRINK, 1.0).repeat_interleave(attention.d_k)
        shared_keys = attention.w_k.out_features < attention.w_q.out_features  # then W_Q takes it all
        for projection in (attention.w_q, attention.w_q if shared_keys else attention.w_k):
            projection.weight.mul_(factor[:, None])
            projection.bias.mul_(factor)
