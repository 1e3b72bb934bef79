"""A speed trick: the losses of `loss.py` on the output projection, a few rows at a time.

A whole batch's logits outgrow the processor's cache. Here each chunk's are made, used for both the loss and its
gradient, and dropped.
"""

import math
from typing import Any

import torch
from jaxtyping import Float, Int
from torch import Tensor

CPU_ROWS = 256
GPU_ROWS = 8192
_BIT = math.log(2)


def _add_product(total: Tensor, left: Tensor, right: Tensor) -> None:
    if left.dtype == total.dtype:
        total.addmm_(left, right)
    else:
        total += left @ right


def _add_disagreement(probabilities: Tensor, difference: Tensor, weight: float) -> Tensor:
    """Return `weight` × `disagreement`, and add its gradient to the two passes' `probabilities`, in place."""
    first, second = probabilities
    gap = first - second
    pulls = probabilities * difference
    means = pulls.sum(dim=2, keepdim=True)
    first.mul_(1 - weight * means[0]).add_(pulls[0].add_(gap), alpha=weight)
    second.mul_(1 + weight * means[1]).sub_(pulls[1].add_(gap), alpha=weight)
    return weight * (means[0] - means[1]).sum()


class _ChunkedLoss(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        hidden: Tensor,
        weight: Tensor,
        expected: Tensor,
        smoothing: float,
        consistency: float,
        dtype: torch.dtype,
        counts: Tensor | None,
    ) -> Tensor:
        passes, tokens, d_model = hidden.shape
        rows = (CPU_ROWS if hidden.is_cpu else GPU_ROWS) // passes
        # Smoothing's share is linear in the logits, so it needs only the mean row of the weights.
        shares = weight.new_full((len(weight),), 1 / len(weight)) if counts is None else counts / counts.sum()
        mean_row, hidden_sum = shares @ weight, hidden.sum(dim=(0, 1))
        loss = -smoothing * (hidden_sum * mean_row).sum()
        weight_gradient = torch.outer(-smoothing * shares, hidden_sum)
        hidden_gradients = []
        cast_weight = weight.to(dtype)
        # Every chunk reuses this: fresh memory of this size costs more than the arithmetic in it.
        buffer = weight.new_empty((passes * min(rows, tokens), len(weight)), dtype=dtype)
        for chunk, right in zip(hidden.to(dtype).split(rows, dim=1), expected.split(rows), strict=True):
            x, right = chunk.reshape(-1, d_model), right.repeat(passes)[:, None]
            # In bits, since a CPU takes powers of 2 twice as fast as powers of e.
            logits = torch.mm(x / _BIT, cast_weight.T, out=buffer[: len(x)]).to(weight.dtype)
            if counts is not None:
                logits += counts.log2()
            difference = torch.sub(*logits.chunk(2)).mul_(_BIT) if passes == 2 else None
            right_logits, largest = logits.gather(1, right), logits.amax(dim=1, keepdim=True)
            total = logits.sub_(largest).exp2_().sum(dim=1, keepdim=True)
            loss += _BIT * (largest + total.log2() - (1 - smoothing) * right_logits).sum()
            error = logits.mul_(1 / total)
            if difference is not None:
                loss += _add_disagreement(error.view(2, -1, len(weight)), difference, consistency / 2)
            error = error.scatter_add_(1, right, torch.full_like(largest, smoothing - 1)).to(dtype)
            hidden_gradients.append((error @ cast_weight).view(passes, -1, d_model))
            _add_product(weight_gradient, error.T, x)
        context.save_for_backward(torch.cat(hidden_gradients, dim=1) - smoothing * mean_row, weight_gradient)
        return loss

    @staticmethod
    def backward(context: Any, scale: Tensor) -> tuple[Tensor | None, ...]:
        hidden_gradient, weight_gradient = context.saved_tensors
        return hidden_gradient * scale, weight_gradient * scale, None, None, None, None, None


def chunked_loss(
    hidden: Float[Tensor, "passes token d_model"],
    weight: Float[Tensor, "vocabulary d_model"],
    expected: Int[Tensor, " token"],
    smoothing: float,
    consistency: float,
    dtype: torch.dtype,
    counts: Float[Tensor, " vocabulary"] | None = None,
) -> Float[Tensor, ""]:
    """The mean `smoothed_loss` of one pass or two, plus `consistency` / 4 × the `disagreement` of two.

    The logits are `hidden @ weight.T`, taken in `dtype`. If `weight` is a sample of the vocabulary, `counts` says how
    many pieces each row stands for. An expected piece stands for one.
    """
    return _ChunkedLoss.apply(hidden, weight, expected, smoothing, consistency, dtype, counts) / len(hidden)
