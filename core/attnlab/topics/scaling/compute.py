"""Footnote 4 of the paper: what the width d_k does to a softmax over random queries and keys."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from attnlab.analysis.maps import entropy
from attnlab.equations import softmax
from attnlab.topics.scaling.controls import WIDTHS
from attnlab.trace import Array

ROWS, KEYS, SEED = 1000, 10, 0
NUDGE = 1e-4  # of a score, to measure a slope
DEAD = 0.01  # a gradient below this counts as dead; with the factor, a typical one is about 0.3


@dataclass(frozen=True, eq=False)
class Saturation:
    """Of `ROWS` queries, each against `KEYS` keys."""

    predicted_spread: float
    scores: Array  # [row, key]
    weights: Array  # [row, key]
    jacobian: Array  # [row], the Frobenius norm of ∂weights/∂scores, measured by nudging each score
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


def softmax_jacobian(weights: Array) -> Array:
    """∂wᵢ/∂sⱼ = wᵢ(δᵢⱼ − wⱼ), as [row, key, key]: it vanishes when one weight is 1 and the rest are 0."""
    return weights[:, :, None] * (np.eye(weights.shape[1]) - weights[:, None, :])


def measure(q: Array, k: Array, v: Array, scale: float) -> Saturation:
    """q is [row, d_k] and k is [row, key, d_k]. `v` holds one number for each key. The loss is their weighted sum."""
    scores = np.einsum("rkd,rd->rk", k, q).astype(float) * scale
    weights, nudges = softmax(scores), NUDGE * np.eye(k.shape[1])
    measured = (softmax(scores[:, None] + nudges) - softmax(scores[:, None] - nudges)) / (2 * NUDGE)
    formula = softmax_jacobian(weights)
    at_scores = np.einsum("ri,rij->rj", v, formula)  # the chain rule: from the loss to the scores, and on to q
    gradient = np.einsum("rk,rkd->rd", at_scores.astype(k.dtype), k).astype(float) * scale
    return Saturation(
        predicted_spread=q.shape[1] ** 0.5 * scale,
        scores=scores,
        weights=weights,
        jacobian=np.linalg.norm(measured, axis=(1, 2)),
        jacobian_by_formula=np.linalg.norm(formula, axis=(1, 2)),
        jacobian_error=float(np.abs(measured - formula).max()),
        gradient=np.linalg.norm(gradient, axis=1),
    )


@cache
def saturation_by_width() -> dict[int, tuple[Saturation, Saturation]]:
    """With the factor and without. Each width extends the same vectors, so that a sweep is smooth."""
    normal, widest = np.random.default_rng(SEED).standard_normal, WIDTHS[-1]
    q, k, v = (normal((ROWS, *shape), np.float32) for shape in ([widest], [KEYS, widest], [KEYS]))
    return {
        d_k: (measure(q[:, :d_k], k[:, :, :d_k], v, d_k**-0.5), measure(q[:, :d_k], k[:, :, :d_k], v, 1.0))
        for d_k in WIDTHS
    }
