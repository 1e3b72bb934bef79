"""Footnote 4 of the paper: what the width d_k does to a softmax over random queries and keys."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from attnlab.analysis.maps import entropy
from attnlab.topics.scaling.controls import WIDTHS
from attnlab.trace import Array

ROWS, KEYS, SEED = 1000, 10, 0
DEAD = 0.01  # a gradient below this counts as dead; with the factor, a typical one is about 0.3


@dataclass(frozen=True, eq=False)
class Saturation:
    """Of `ROWS` queries, each against `KEYS` keys."""

    predicted_spread: float
    scores: Array  # [row, key]
    weights: Array  # [row, key]
    jacobian: Array  # [row], the Frobenius norm of ∂weights/∂scores, from autograd
    jacobian_by_formula: Array  # [row]
    jacobian_error: float  # the largest difference between the two, entry by entry
    gradient: Array  # [row], the norm of the gradient that reaches q

    @property
    def entropy(self) -> float:
        return float(entropy(self.weights).mean())

    @property
    def largest_weight(self) -> float:
        return float(self.weights.max(axis=1).mean())

    @property
    def dead_share(self) -> float:
        return float(np.mean(self.gradient < DEAD))


def softmax_jacobian(weights: Float[Tensor, "row key"]) -> Float[Tensor, "row key key"]:
    """∂wᵢ/∂sⱼ = wᵢ(δᵢⱼ − wⱼ): it vanishes when one weight is 1 and the rest are 0."""
    return torch.diag_embed(weights) - weights[:, :, None] * weights[:, None, :]


def measure(q: Float[Tensor, "row d_k"], k: Float[Tensor, "row key d_k"], v: Tensor, scale: float) -> Saturation:
    """`v` holds one number for each key, and the loss is their weighted sum."""
    q = q.clone().requires_grad_()
    scores = (k @ q[:, :, None])[:, :, 0].double() * scale
    weights = scores.softmax(dim=-1)
    # Rows do not touch each other, so one backward pass for each key gives that line of every row's Jacobian.
    lines = [torch.autograd.grad(column.sum(), scores, retain_graph=True)[0] for column in weights.T]
    jacobian, formula = torch.stack(lines, dim=1), softmax_jacobian(weights.detach())
    (gradient,) = torch.autograd.grad((weights * v).sum(), q)
    return Saturation(
        predicted_spread=q.size(1) ** 0.5 * scale,
        scores=scores.detach().numpy(),
        weights=weights.detach().numpy(),
        jacobian=jacobian.norm(dim=(1, 2)).numpy(),
        jacobian_by_formula=formula.norm(dim=(1, 2)).numpy(),
        jacobian_error=float((jacobian - formula).abs().max()),
        gradient=gradient.double().norm(dim=1).numpy(),
    )


@cache
def saturation_by_width() -> dict[int, tuple[Saturation, Saturation]]:
    """With the factor and without. Each width extends the same vectors, so that a sweep is smooth."""
    generator = torch.Generator().manual_seed(SEED)
    q, k, v = (torch.randn(ROWS, *shape, generator=generator) for shape in ([WIDTHS[-1]], [KEYS, WIDTHS[-1]], [KEYS]))
    return {
        d_k: (measure(q[:, :d_k], k[:, :, :d_k], v, d_k**-0.5), measure(q[:, :d_k], k[:, :, :d_k], v, 1.0))
        for d_k in WIDTHS
    }
