"""Section 3.5: positional encoding."""

from collections.abc import Callable

import torch
from jaxtyping import Float, Int
from torch import Tensor


def sinusoids(
    positions: Int[Tensor, " position"], d_model: int, base: float = 10_000.0
) -> Float[Tensor, "position d_model"]:
    """PE[p, 2i] = sin(p / base^(2i/d_model)), and PE[p, 2i+1] is its cosine. No table, so no longest input."""
    dimension = torch.arange(d_model, device=positions.device)
    angles = positions[:, None] / base ** (2 * (dimension // 2) / d_model)
    return torch.where(dimension % 2 == 0, angles.sin(), angles.cos())


def no_positions(positions: Int[Tensor, " position"], d_model: int) -> Float[Tensor, "position d_model"]:
    return torch.zeros(len(positions), d_model, device=positions.device)


ENCODINGS: dict[str, Callable[[Tensor, int], Tensor]] = {"sinusoidal": sinusoids, "none": no_positions}
