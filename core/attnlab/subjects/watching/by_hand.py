"""Attention that is written out: a product of two tensors, a softmax, and a second product."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase
from typing import Any, Self

import torch
from torch import Tensor

from attnlab.subjects.watching.calls import HIDDEN, Computed, Lineage, first_item

_REORDERING = {"transpose", "swapaxes", "swapdims", "permute", "movedim", "moveaxis", "t", "T", "mT", "adjoint"}


@dataclass(frozen=True, eq=False)
class Operand:
    tensor: Tensor
    axes: str  # a letter for each, as in einsum
    lineage: Lineage
    factor: float  # the plain numbers that it has been multiplied by

    def arranged(self, leading: str, last: str) -> Tensor:
        """With the axes in that order. One that it lacks has size 1."""
        ordered = torch.einsum(f"{self.axes}->{''.join(filter(self.axes.__contains__, leading + last))}", self.tensor)
        return ordered[tuple(slice(None) if each in self.axes else None for each in leading)].float()


def product_of(name: str, given: Sequence[Any]) -> tuple[Tensor, str, Tensor, str, str] | None:
    """A product of two matrices or stacks of them: each operand with its axes, and the result's axes."""
    if name == "einsum" and isinstance(given[0], str):
        equation, operands = given[0].replace(" ", ""), given[1] if isinstance(given[1], list | tuple) else given[1:]
    elif name in ("matmul", "bmm", "mm", "baddbmm"):
        equation, operands = "...ij,...jk->...ik", given[-2:]
    else:
        return None
    if len(operands) != 2 or "->" not in equation or min(each.dim() for each in operands) < 2:
        return None
    *written, result = equation.replace("->", ",").split(",")
    spare = "".join(each for each in ascii_uppercase if each not in equation)
    counts = [each.dim() - len(axes.replace("...", "")) for each, axes in zip(operands, written, strict=True)]
    left, right, result = (
        axes.replace("...", spare[len(spare) - count :])
        for axes, count in zip((*written, result), (*counts, max(counts)), strict=True)
    )
    return operands[0], left, operands[1], right, result


def _own(axes: str, other: str, result: str) -> str:
    """The last axis of the result that only this operand has."""
    return "".join(each for each in result if each in axes and each not in other)[-1:]


def _spread(tensor: Tensor, other: Tensor) -> Tensor:
    """Heads that share it each get their own."""
    return tensor.expand(*torch.broadcast_shapes(tensor.shape[:-2], other.shape[:-2]), -1, -1)


@dataclass(frozen=True, eq=False)
class Pairs:
    """A tensor with a number for each pair of a `left` and a `right` vector: scores at first, and later weights."""

    left: Operand
    right: Operand
    letters: str  # of the product: its leading axes, then the left's, the right's, and the one summed over
    places: tuple[int, int]  # where the left's and the right's axes are now, counted from the end
    scale: float = 1.0
    scores: Tensor | None = None  # these three have those two axes last
    softmax: Tensor | None = None
    weights: Tensor | None = None  # as the second product gets them, but before any dropout
    dropped: bool = False

    @classmethod
    def of(cls, left: Operand, right: Operand, result: str, scale: float) -> Self | None:
        rows, columns = _own(left.axes, right.axes, result), _own(right.axes, left.axes, result)
        summed = "".join(each for each in left.axes if each not in result)
        if not (rows and columns and len(summed) == 1 and {*right.axes} <= {*result, summed}):
            return None
        leading = result.replace(rows, "").replace(columns, "")
        places = result.index(rows) - len(result), result.index(columns) - len(result)
        return cls(left, right, leading + rows + columns + summed, places, scale)

    def _last(self, tensor: Tensor) -> Tensor:
        return tensor.movedim(self.places, (-2, -1)).float()

    def after(self, name: str, before: Tensor, result: Tensor, again: Any, number: float | None) -> Self | None:
        """Follows one function. `again` applies it to another tensor, and `number` is what it multiplied by."""
        if name in _REORDERING:
            order = [size - 2 for size in again(torch.empty(tuple(range(2, before.dim() + 2)), device="meta")).shape]
            rows, columns = (order.index(place + before.dim()) - before.dim() for place in self.places)
            return replace(self, places=(rows, columns))
        kept = -min(self.places)
        if result.shape[-kept:] != before.shape[-kept:] or not result.is_floating_point():
            return None
        if self.softmax is not None:
            dropped = self.dropped or ("dropout" in name and not torch.equal(before, result))
            return replace(self, dropped=dropped, weights=self.weights if dropped else self._last(result))
        if name in ("softmax", "special_softmax"):
            return replace(self, scores=self._last(before), softmax=self._last(result), weights=self._last(result))
        if name == "exp":
            return replace(self, scores=self._last(result).log())
        if self.scores is not None and name == "div":  # exp(x) / exp(x).sum()
            return replace(self, softmax=self._last(result).clone(), weights=self._last(result))
        return self if number is None else replace(self, scale=self.scale * number)

    def attention(
        self, mine: Operand, values: Operand, result: str, inputs: tuple[int, ...]
    ) -> tuple[Computed, Lineage, Lineage] | None:
        """If these weights, as `mine`, now mix `values`. The keys are whichever side that product sums over."""
        sides = [mine.axes[place] for place in self.places]
        summed = [each for each in sides if each not in result]
        if self.weights is None or len(summed) != 1 or not (width := _own(values.axes, mine.axes, result)):
            return None
        leading, (rows, columns, inner) = self.letters[:-3], list(self.letters[-3:])
        asking, offered = (self.left, rows), (self.right, columns)
        maps = [each for each in (self.weights, self.softmax, self.scores) if each is not None]
        if summed[0] == sides[0]:
            asking, offered, maps = offered, asking, [each.mT for each in maps]
        others = "".join(each for each in mine.axes if each not in sides)
        if not (offered[0].lineage.inputs or offered[0].lineage.attentions) or not {*values.axes} <= {
            *mine.axes,
            width,
        }:
            return None  # such as a router, whose softmax is over a matrix of parameters
        q, k = (each.arranged(leading, axis + inner) / each.factor for each, axis in (asking, offered))
        v = values.arranged(others, summed[0] + width)
        tensors = [*maps, _spread(q, k), _spread(k, q), _spread(v, maps[0])]
        if len({each.shape[:-2].numel() for each in tensors}) > 1:
            return None
        shape = max((tuple(each.shape[:-2]) for each in tensors), key=len)
        weights, softmax, scores, q, k, v = (
            first_item(each.reshape(*shape, *each.shape[-2:]), shape, inputs) for each in tensors
        )
        scale = self.scale * self.left.factor * self.right.factor
        added = scores - q @ k.mT * scale
        sums = softmax.sum(dim=-1)[(added > HIDDEN).any(dim=-1)]
        whole = bool(((sums - 1).abs() < 0.02)[~sums.isnan()].all())
        return Computed(weights, q, k, v, scale, added, whole), asking[0].lineage, offered[0].lineage
