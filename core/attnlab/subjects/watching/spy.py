"""A mode that sees every PyTorch function, changes none, and keeps the calls of attention."""

import inspect
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import count
from operator import or_
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode
from torch.utils.weak import WeakIdKeyDictionary

from attnlab.subjects.watching.by_hand import Operand, Pairs, product_of
from attnlab.subjects.watching.calls import Call, Computed, Lineage, of_fused, of_multi_head

_FUSED_ARGUMENTS = "query", "key", "value", "attn_mask", "dropout_p", "is_causal", "scale", "enable_gqa"
_SAME_AS = {"multiply": "mul", "rmul": "mul", "imul": "mul", "truediv": "div", "itruediv": "div", "divide": "div"}
_SAME_AS |= {"true_divide": "div", "idiv": "div"}


@dataclass(frozen=True, eq=False)
class _Facts:
    lineage: Lineage
    factor: float = 1.0
    pairs: Pairs | None = None


def tensors_in(thing: Any) -> Iterator[Tensor]:
    if isinstance(thing, Tensor):
        yield thing
    elif isinstance(thing, list | tuple | Mapping):
        for each in thing.values() if isinstance(thing, Mapping) else thing:
            yield from tensors_in(each)


def _name(function: Any) -> str:
    """The same for a method, an operator and their forms in place."""
    name = getattr(function, "__name__", "")
    name = (function.__self__.__name__ if name == "__get__" else name).strip("_")
    return _SAME_AS.get(name, name)


def _multiplier(name: str, given: Sequence[Any]) -> float | None:
    """The plain number that this multiplies a tensor by."""
    if name not in ("mul", "div") or len(given) != 2:
        return None
    for each in given[::-1] if name == "mul" else given[1:]:
        if isinstance(each, int | float) or (isinstance(each, Tensor) and each.numel() == 1):
            number = float(each)
            return None if not number or not math.isfinite(number) else number if name == "mul" else 1 / number
    return None


class Spy(TorchFunctionMode):
    def __init__(self, first_input: Tensor | None) -> None:
        super().__init__()
        self.calls: list[Call] = []
        self._facts: Any = WeakIdKeyDictionary()
        self._numbers = count()
        self._input = first_input

    def _of(self, tensor: Tensor) -> _Facts:
        if tensor not in self._facts:
            inputs = () if isinstance(tensor, nn.Parameter) else (next(self._numbers),)
            self._facts[tensor] = _Facts(Lineage(frozenset(inputs)))
        return self._facts[tensor]

    def _batch_sizes(self, *lengths: int) -> tuple[int, ...]:
        """Of the input's first two axes, those that may be its batch, the likelier first."""
        if self._input is None:
            return ()
        sizes = self._input.shape[: self._input.dim() - self._input.is_floating_point()]
        return tuple(sorted(sizes[:2], key=lengths.__contains__)[:1] if len(sizes) == 2 else sizes[: len(sizes) > 2])

    def _seen(self, computed: Computed, *lineages: Lineage) -> _Facts:
        """The result has the queries' positions, so it has their lineage."""
        kept = {name: each.clone() for name, each in vars(computed).items() if isinstance(each, Tensor)}
        self.calls.append(Call(replace(computed, **kept), *lineages))  # type: ignore[arg-type]
        return _Facts(lineages[0] | Lineage(attentions=frozenset([len(self.calls) - 1])))

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        result, name, kwargs = func(*args, **kwargs or {}), _name(func), kwargs or {}
        if made := [args[0]] if name == "setitem" else list(tensors_in(result)):
            with torch.autocast(made[0].device.type, enabled=False):
                facts = self._attention(func, name, args, kwargs) or self._passed_on(func, name, args, kwargs, made[0])
            for each in made:
                if not isinstance(each, nn.Parameter):
                    self._facts[each] = facts
        return result

    def _attention(self, func: Any, name: str, args: Sequence[Any], kwargs: dict[str, Any]) -> _Facts | None:
        if name == "scaled_dot_product_attention":
            given = dict(zip(_FUSED_ARGUMENTS, args, strict=False)) | kwargs
            computed = of_fused(given, self._batch_sizes(given["query"].size(-2), given["key"].size(-2)))
            q, k = (self._of(given[each]).factor for each in ("query", "key"))
            computed = replace(computed, q=computed.q / q, k=computed.k / k, scale=computed.scale * q * k)
        elif name == "multi_head_attention_forward":
            computed = of_multi_head(given := inspect.signature(func).bind(*args, **kwargs).arguments)
        else:
            return self._product(name, args, kwargs)
        return self._seen(computed, *(self._of(given[each]).lineage for each in ("query", "key", "value")))

    def _product(self, name: str, args: Sequence[Any], kwargs: dict[str, Any]) -> _Facts | None:
        named = [kwargs[each] for each in ("input", "other", "mat2", "batch1", "batch2") if each in kwargs]
        if not (product := product_of(name, [*args, *named])):
            return None
        left, right = (
            Operand(each, axes, self._of(each).lineage, self._of(each).factor)
            for each, axes in (product[:2], product[2:4])
        )
        for weights, values in ((left, right), (right, left)):
            if pairs := self._of(weights.tensor).pairs:
                sizes = self._batch_sizes(*(weights.tensor.size(each) for each in pairs.places))
                if found := pairs.attention(weights, values, product[4], sizes):
                    return self._seen(*found, values.lineage)
        return _Facts(left.lineage | right.lineage, pairs=Pairs.of(left, right, product[4], kwargs.get("alpha", 1.0)))

    def _passed_on(self, func: Any, name: str, args: Sequence[Any], kwargs: dict[str, Any], made: Tensor) -> _Facts:
        used = [each for each in tensors_in((args, kwargs)) if each.dtype != torch.bool]  # a mask is no source
        if name in ("tensor", "as_tensor", "from_numpy") and not used:
            return self._of(made)
        used = used[:1] if name.endswith("_as") or name == "to" else used
        known, number = list(map(self._of, used)), _multiplier(name, args)
        factors = [self._of(each).factor for each in used if each.is_floating_point() and each.numel() > 1]
        if name == "mul" or number:
            factor = math.prod(factors) * (number or 1)
        else:
            factor = factors[0] if len(set(factors)) == 1 and "norm" not in name and name != "div" else 1.0
        followed = (
            facts.pairs.after(name, each, made, lambda other: func(other, *args[1:], **kwargs), number)
            for each, facts in zip(used, known, strict=True)
            if facts.pairs
        )
        lineage = reduce(or_, (each.lineage for each in known), Lineage())
        return _Facts(lineage, factor, next(filter(None, followed), None))
