"""One call of attention, as it was seen, and the two that PyTorch has a function for."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor
from torch.nn import functional

HIDDEN = -1e3  # a score that is lowered by more than this is masked


@dataclass(frozen=True)
class Lineage:
    """What a tensor was computed from. Queries and keys of one sequence have the same lineage."""

    inputs: frozenset[int] = frozenset()
    attentions: frozenset[int] = frozenset()  # the calls whose queries it descends from, by number

    def __or__(self, other: Self) -> "Lineage":
        return Lineage(self.inputs | other.inputs, self.attentions | other.attentions)

    def is_like(self, other: Self) -> bool:
        """One may have more inputs, such as a cache that the keys pass through."""
        fewer, more = sorted((self.inputs, other.inputs), key=len)
        return self.attentions == other.attentions and bool(fewer) and fewer <= more


@dataclass(frozen=True, eq=False)
class Computed:
    """Each tensor is [head, …], of the first item of the batch."""

    weights: Tensor
    q: Tensor
    k: Tensor
    v: Tensor
    scale: float
    added: Tensor  # to the scaled scores: a bias, and −∞ where a key is masked
    sums_to_one: bool = True  # over the keys, straight after the softmax


@dataclass(frozen=True, eq=False)
class Call:
    computed: Computed
    q: Lineage
    k: Lineage
    v: Lineage


def first_item(tensor: Tensor, leading: tuple[int, ...], inputs: tuple[int, ...]) -> Tensor:
    """[head, row, column], from a tensor whose first axes broadcast to `leading`.

    `inputs` are the sizes of the model's input that may be its batch. One axis alone may hold batch and heads.
    """
    whole = tensor.broadcast_to(*leading, *tensor.shape[-2:]) if leading else tensor
    if len(leading) > 1:
        return whole.select(int(leading[0] not in inputs and leading[1] in inputs), 0).flatten(0, -3)
    whole = whole.reshape(-1, *tensor.shape[-2:])
    return whole[: len(whole) // next((each for each in inputs if len(whole) % each == 0), 1)]


def _additive(mask: Tensor, true_hides: bool) -> Tensor:
    if mask.dtype != torch.bool:
        return mask.float()
    return torch.zeros(mask.shape, device=mask.device).masked_fill(mask == true_hides, -torch.inf)


def _equation_1(q: Tensor, k: Tensor, v: Tensor, scale: float, added: Tensor) -> Computed:
    q, k, v = q.float(), k.float(), v.float()
    weights = (q @ k.mT * scale + added).softmax(dim=-1).masked_fill(added.isneginf(), 0)
    return Computed(weights, q, k, v, scale, added.expand_as(weights))


def of_fused(given: Mapping[str, Any], inputs: tuple[int, ...]) -> Computed:
    """From the arguments of `scaled_dot_product_attention`."""
    q, k, v = given["query"], given["key"], given["value"]
    if given.get("enable_gqa"):
        k, v = (each.repeat_interleave(q.size(-3) // each.size(-3), dim=-3) for each in (k, v))
    added = torch.zeros(q.size(-2), k.size(-2), device=q.device)
    if given.get("is_causal"):
        added = _additive(torch.ones_like(added).tril().bool(), False)
    if (mask := given.get("attn_mask")) is not None:
        added = added + _additive(mask, False)
    leading = tuple(torch.broadcast_shapes(q.shape[:-2], k.shape[:-2]))
    scale = q.size(-1) ** -0.5 if given.get("scale") is None else float(given["scale"])
    q, k, v, added = (first_item(each, leading, inputs) for each in (q, k, v, added))
    return _equation_1(q, k, v, scale, added)


def of_multi_head(given: Mapping[str, Any]) -> Computed:
    """From the arguments of `multi_head_attention_forward`, which always has the batch on axis 1."""
    heads, packed, biases = given["num_heads"], given["in_proj_weight"], given["in_proj_bias"]
    matrices = [given[f"{name}_proj_weight"] for name in "qkv"] if packed is None else packed.chunk(3)

    def projected(at: int, x: Tensor) -> Tensor:
        vectors = functional.linear(
            x[:, 0] if x.dim() == 3 else x, matrices[at], biases.chunk(3)[at] if biases is not None else None
        )
        return vectors.unflatten(-1, (heads, -1)).transpose(0, 1)

    q, k, v = (projected(at, given[name]) for at, name in enumerate(("query", "key", "value")))
    added = torch.zeros(q.size(1), keys := k.size(1), device=q.device)
    if (mask := given.get("attn_mask")) is not None:
        added = added + _additive(mask[:heads] if mask.dim() == 3 else mask, True)
    if (padding := given.get("key_padding_mask")) is not None:
        added = added + _additive(padding.reshape(-1, keys)[0], True)
    # A learned key and a key of zeros belong to no token. They take their share, and are then left out.
    extra = [given["bias_k"].view(heads, 1, -1)] if given["bias_k"] is not None else []
    every = torch.cat([k, *extra, *[torch.zeros_like(k[:, :1])] * given["add_zero_attn"]], dim=1)
    found = _equation_1(q, every, v, q.size(-1) ** -0.5, functional.pad(added, (0, every.size(1) - keys)))
    return Computed(found.weights[..., :keys], found.q, k.float(), found.v, found.scale, found.added[..., :keys])
