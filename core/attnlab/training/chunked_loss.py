"""A speed trick: `smoothed_loss` of the output projection, a few rows at a time.

A whole batch's logits outgrow the processor's cache. Here each chunk's are made, used for both the loss and its
gradient, and dropped.
"""

from typing import Any

import torch
from jaxtyping import Float, Int
from torch import Tensor

CPU_ROWS = 256
GPU_ROWS = 8192


class _ChunkedLoss(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, hidden: Tensor, weight: Tensor, expected: Tensor, smoothing: float, dtype: torch.dtype
    ) -> Tensor:
        rows = CPU_ROWS if hidden.is_cpu else GPU_ROWS
        # Smoothing's share is linear in the logits, so it needs only the mean row of the weights.
        mean_row = weight.mean(dim=0)
        loss = -smoothing * (hidden.sum(dim=0) * mean_row).sum()
        hidden_gradient = (-smoothing * mean_row).repeat(len(hidden), 1)
        weight_gradient = (-smoothing / len(weight) * hidden.sum(dim=0)).repeat(len(weight), 1)
        cast_weight = weight.to(dtype)
        # Every chunk reuses these: fresh memory of this size costs more than the arithmetic in it.
        narrow_buffer = weight.new_empty((min(rows, len(hidden)), len(weight)), dtype=dtype)
        wide_buffer = narrow_buffer.to(weight.dtype)
        for x, right, x_gradient in zip(
            hidden.to(dtype).split(rows), expected[:, None].split(rows), hidden_gradient.split(rows), strict=True
        ):
            narrow = torch.mm(x, cast_weight.T, out=narrow_buffer[: len(x)])
            logits = wide_buffer[: len(x)].copy_(narrow)
            right_logits = logits.gather(1, right)
            largest = logits.amax(dim=1, keepdim=True)
            total = logits.sub_(largest).exp_().sum(dim=1, keepdim=True)
            loss += (largest + total.log() - (1 - smoothing) * right_logits).sum()
            error = narrow.copy_(logits.div_(total).scatter_add_(1, right, torch.full_like(total, smoothing - 1)))
            x_gradient += error @ cast_weight
            weight_gradient += error.T @ x
        context.save_for_backward(hidden_gradient, weight_gradient)
        return loss

    @staticmethod
    def backward(context: Any, scale: Tensor) -> tuple[Tensor | None, ...]:
        hidden_gradient, weight_gradient = context.saved_tensors
        return hidden_gradient * scale, weight_gradient * scale, None, None, None


def chunked_loss(
    hidden: Float[Tensor, "token d_model"],
    weight: Float[Tensor, "vocabulary d_model"],
    expected: Int[Tensor, " token"],
    smoothing: float,
    dtype: torch.dtype,
) -> Float[Tensor, ""]:
    """Equals `smoothed_loss(hidden @ weight.T, expected, smoothing)`, with the products taken in `dtype`."""
    return _ChunkedLoss.apply(hidden, weight, expected, smoothing, dtype)
