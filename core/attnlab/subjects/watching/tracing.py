"""From the calls of attention in one pass to a trace: which are layers, and of which kind."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import nn

from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.subjects.watching.calls import HIDDEN, Call, Computed
from attnlab.subjects.watching.faults import faults
from attnlab.subjects.watching.spy import Spy, tensors_in
from attnlab.trace import Array, Site, Trace

_BY_HEAD = "weights", "q", "k", "v", "added"


def _calls(module: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]) -> list[Call]:
    """In evaluation mode, since dropout would blur the maps and a batch norm would change its statistics."""
    owner = getattr(module, "__self__", module)  # for a method, such as model.encode
    modes = {each: each.training for each in owner.modules()} if isinstance(owner, nn.Module) else {}
    try:
        for each in modes:
            each.training = False
        with torch.no_grad(), Spy(next(tensors_in((args, kwargs)), None)) as spy:
            module(*args, **kwargs)
    finally:
        for each, mode in modes.items():
            each.training = mode
    return spy.calls


def _is_causal(layer: Computed) -> bool:
    queries, keys = layer.weights.shape[1:]
    later = torch.ones(queries, keys, dtype=torch.bool, device=layer.weights.device).triu(1)
    return queries == keys > 1 and bool(((layer.added <= HIDDEN) | (layer.weights == 0))[:, later].all())


def _is_cross(call: Call, has_source: bool) -> bool:
    queries, keys = call.computed.weights.shape[1:]
    if queries != keys or call.q.is_like(call.k):
        return queries != keys
    # q, k and v that were each handed in tell nothing of where they came from.
    return has_source or not (_is_causal(call.computed) or (call.k != call.v and not call.k.attentions))


def _kinds(calls: Sequence[Call], has_source: bool) -> Iterator[str]:
    crossing = {at for at, each in enumerate(calls) if _is_cross(each, has_source)}
    before_crossing = {number for at in crossing for number in calls[at].q.attentions}
    for at, call in enumerate(calls):
        of_the_target = at in before_crossing or bool(crossing & call.q.attentions)
        yield "cross" if at in crossing else "decoder" if of_the_target or _is_causal(call.computed) else "encoder"


def _layers(calls: Sequence[Call], has_source: bool) -> dict[str, list[Computed]]:
    """Single heads in a row that read the same vectors are one layer."""
    layers: dict[str, list[Computed]] = {}
    last = None
    for call, kind in zip(calls, _kinds(calls, has_source), strict=True):
        new, found = call.computed, layers.setdefault(kind, [])
        place = kind, call.q.attentions, call.k.attentions, [getattr(new, name).shape for name in _BY_HEAD]
        if place == last and len(new.weights) == 1:
            old = found.pop()
            heads: dict[str, Any] = {name: torch.cat([getattr(old, name), getattr(new, name)]) for name in _BY_HEAD}
            new = replace(old, **heads, sums_to_one=old.sums_to_one and new.sums_to_one)
        found.append(new)
        last = place
    return layers


def _fitting(layers: Mapping[str, list[Computed]]) -> dict[str, list[Computed]]:
    """A trace has two sequences, and the same number of heads in all layers of a kind."""
    kept = {
        kind: [each for each in found if each.weights.shape == found[0].weights.shape] for kind, found in layers.items()
    }
    if "cross" in kept:
        lengths = dict(zip(("decoder", "encoder"), kept["cross"][0].weights.shape[1:], strict=True))
        return {kind: found for kind, found in kept.items() if lengths.get(kind) in (None, found[0].weights.size(1))}
    return kept


def _arrays(layer: Computed) -> dict[str, Array]:
    weights, visible = layer.weights.nan_to_num(), layer.added > HIDDEN
    tensors = {"weights": weights, "q": layer.q, "k": layer.k, "v": layer.v, "head_output": weights @ layer.v}
    tensors |= {"scale": torch.tensor(layer.scale), "mask": visible if (visible != visible[:1]).any() else visible[:1]}
    # Adding the same to a whole row changes no weight.
    bias = torch.where(visible, layer.added, 0)
    spread = bias.masked_fill(~visible, -torch.inf).amax(dim=-1) - bias.masked_fill(~visible, torch.inf).amin(dim=-1)
    if (spread > 0.02 * (1 + (layer.q @ layer.k.mT * layer.scale).abs().max())).any():
        tensors["bias"] = bias
    return {name: each.cpu().numpy() for name, each in tensors.items()}


def watch(
    module: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any], tokens: Any, source_tokens: Any
) -> Trace:
    if not callable(module) or isinstance(module, type):
        raise LabError(
            _(
                "watch takes a PyTorch module and its inputs, such as watch(model, ids). One of the lab's own has its "
                "module in model.module."
            )
        )
    name = getattr(module, "__name__", type(module).__name__)
    if not (found := _layers(_calls(module, args, kwargs), source_tokens is not None)):
        message = _(
            "No attention was seen in {name}. The lab looks for scaled_dot_product_attention, nn.MultiheadAttention, "
            "and a softmax between two matrix products. It cannot see into TorchScript or a kernel of your own."
        )
        raise LabError(message.format(name=name))
    layers = _fitting(found)
    notes = list(faults(layers))
    if left_out := sum(map(len, found.values())) - sum(map(len, layers.values())):
        note = _("Layers left out, since their heads or lengths differ from the first layer's: {count}.")
        notes.append(note.format(count=left_out))
    if any(each.weights.size(1) > 1 and not _is_causal(each) for each in layers.get("decoder", ())):
        notes.append(_("The decoder has no causal mask, so a position sees the later ones."))
    arrays = {
        Site.of_attention(kind, at, site): array
        for kind, each in layers.items()
        for at, layer in enumerate(each)
        for site, array in _arrays(layer).items()
    }
    weights = {
        kind: [arrays[Site.of_attention(kind, at, "weights")] for at in range(len(each))]
        for kind, each in layers.items()
    }
    return replace(Trace.from_weights(weights, tokens, source_tokens), model=name, arrays=arrays, notes=tuple(notes))
