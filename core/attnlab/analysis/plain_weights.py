"""A trace from attention weights that another program computed."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.trace import Array, Site, Trace, arrays_of


def _numbers(given: Any) -> Any:
    if isinstance(given, list | tuple):
        return list(map(_numbers, given))
    return given.detach().float().cpu().numpy() if hasattr(given, "detach") else given


def _stacked(given: Any) -> Array:
    """[layer, head, query, key], of the first item of a batch."""
    try:
        weights = np.array(_numbers(given), dtype=np.float32)
    except (TypeError, ValueError):
        weights = np.zeros(0, np.float32)
    if not 2 <= weights.ndim <= 5 or not weights.size:
        raise LabError(_("Give the weights as numbers in the shape [layer, head, query, key], or as a list of layers."))
    if not ((weights >= 0) & (weights <= 1.001)).all():
        raise LabError(_("Attention weights lie between 0 and 1, and some of these do not. Are they the scores?"))
    return weights[:, 0] if weights.ndim == 5 else weights.reshape((1,) * (4 - weights.ndim) + weights.shape)


def _labels(given: Any, count: int, name: str) -> list[str]:
    if given is None:
        return list(map(str, range(count)))
    if isinstance(given, str):
        given = given.split() if len(given) != count else list(given)
    listed = given.tolist() if hasattr(given, "tolist") else list(given) if hasattr(given, "__iter__") else [given]
    listed = listed[0] if listed and isinstance(listed[0], list) else listed  # a batch
    if len(listed) != count:
        message = _("{name} has {given} labels, but the attention has {count} positions. Give one for each.")
        raise LabError(message.format(name=name, given=len(listed), count=count))
    return list(map(str, listed))


def _kind(weights: Array, has_source: bool) -> str:
    if has_source or weights.shape[2] != weights.shape[3]:
        return "cross"
    return "decoder" if weights.shape[2] > 1 and not np.triu(weights, 1).any() else "encoder"


def trace_of(weights: Any, tokens: Any, source_tokens: Any) -> Trace:
    if isinstance(weights, Mapping) and weights:
        by_kind = {kind: _stacked(each) for kind, each in weights.items()}
    else:
        by_kind = {_kind(stacked := _stacked(weights), source_tokens is not None): stacked}
    layers, arrays = arrays_of(by_kind)
    lengths: dict[str, int] = {}
    for kind, each in by_kind.items():
        queries = Site.of_attention(kind, 0, "weights").stack
        for stack, count in zip((queries, "encoder" if kind == "cross" else queries), each.shape[2:], strict=True):
            if lengths.setdefault(stack, count) != count:
                raise LabError(
                    _("The {kind} weights have the shape {shape}, which does not fit the others or their kind.").format(
                        kind=kind, shape=each.shape
                    )
                )
    target = _labels(tokens, lengths["decoder"], "tokens") if "decoder" in lengths else []
    one_sequence = source_tokens is None and "cross" not in by_kind and len(set(lengths.values())) == 1
    given, name = (tokens, "tokens") if one_sequence else (source_tokens, "source_tokens")
    source = _labels(given, lengths["encoder"], name) if "encoder" in lengths else []
    space = "" if all(len(each) == 1 for each in (*source, *target)) else " "  # letters bring their own spaces
    texts = space.join(source or target), space.join(target if source else [])
    return Trace("", *texts, source, target, [], layers, arrays, verbatim=True)
