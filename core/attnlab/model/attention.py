"""Section 3.2: attention."""

from collections.abc import Callable

import torch
from jaxtyping import Bool, Float
from torch import Tensor, nn
from torch.nn import functional

from attnlab.config import ModelConfig
from attnlab.model.cache import Heads, KeyValues
from attnlab.model.probe import NO_PROBE, Probe

Vectors = Float[Tensor, "batch position d_model"]
Mask = Bool[Tensor, "#batch 1 #query key"]


def explicit_attention(
    q: Float[Tensor, "batch head query d_k"],
    k: Float[Tensor, "batch head key d_k"],
    v: Float[Tensor, "batch head key d_v"],
    mask: Mask,
    scale: float,
    probe: Probe = NO_PROBE,
) -> Float[Tensor, "batch head query d_v"]:
    """Equation 1: softmax(QKᵀ / √d_k) V, where `scale` is 1/√d_k."""
    scores = probe("scores", q @ k.mT * probe("scale", q.new_tensor(scale)))
    mask = probe("mask", mask)
    # The lowest finite number stands for −∞, so that a row with no key gives zeros and not NaN.
    masked = scores.masked_fill(~mask, torch.finfo(scores.dtype).min)
    weights = probe("weights", masked.softmax(dim=-1) * mask)
    return weights @ v


def fused_attention(q: Heads, k: Heads, v: Heads, mask: Mask, scale: float) -> Heads:
    """Equation 1 in one kernel, which never stores the weights."""
    if q.is_cpu and torch.is_autocast_enabled("cpu"):
        return explicit_attention(q, k, v, mask, scale)  # much faster than the CPU's bfloat16 kernel
    return functional.scaled_dot_product_attention(q, k, v, attn_mask=mask, scale=scale)


class MultiHeadAttention(nn.Module):
    """Section 3.2.2: project, attend in each head, join the heads, and project back."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.heads = config.heads
        self.scale = {"scaled-dot": config.key_width**-0.5, "dot": 1.0}[config.scoring]
        self.fused: Callable[..., Heads] = fused_attention  # a trainer may put in a faster equal
        self.w_q = nn.Linear(config.d_model, config.heads * config.key_width)
        self.w_k = nn.Linear(config.d_model, config.heads * config.key_width)
        self.w_v = nn.Linear(config.d_model, config.heads * config.value_width)
        self.w_o = nn.Linear(config.heads * config.value_width, config.d_model)

    def attend(
        self, x: Vectors, context: Vectors | None, mask: Mask, cache: KeyValues, probe: Probe = NO_PROBE
    ) -> Vectors:
        """Queries come from `x`. Keys and values are those in `cache`, and then those of `context`."""
        q = probe("q", self._split(self.w_q(probe("input", x))))
        if context is not None:
            cache.extend(probe("k", self._split(self.w_k(context))), probe("v", self._split(self.w_v(context))))
        assert cache.pair is not None
        k, v = cache.pair
        if probe.active:
            heads = explicit_attention(q, k, v, mask, self.scale, probe)
        else:
            heads = self.fused(q, k, v, mask, self.scale)
        joined = probe("head_output", heads).transpose(1, 2).flatten(2)
        return self.w_o(joined)

    def _split(self, projected: Float[Tensor, "batch position all_heads"]) -> Heads:
        return projected.unflatten(-1, (self.heads, -1)).transpose(1, 2)


class SelfAttention(MultiHeadAttention):
    """Section 3.2.3: keys and values come from the same place as the queries."""

    def forward(self, x: Vectors, mask: Mask, cache: KeyValues, probe: Probe) -> Vectors:
        return self.attend(x, x, mask, cache, probe)


class CrossAttention(MultiHeadAttention):
    """Section 3.2.3: keys and values come from `memory`, the encoder's output."""

    def forward(self, x: Vectors, memory: Vectors | None, mask: Mask, cache: KeyValues, probe: Probe) -> Vectors:
        return self.attend(x, memory, mask, cache, probe)
