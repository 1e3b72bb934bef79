"""Attaches the lab's probe to a `transformers` model, with no code specific to a model family.

One registered function computes every attention. A first pass on a tiny input identifies each module's role. The
hooks stay on the model but are stateless: each call's probe is passed in a context variable.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.masking_utils import eager_mask

from attnlab.model.probe import NO_PROBE, Probe
from attnlab.model.variants.scoring import masked_softmax
from attnlab.subjects.hub.anatomy import Taps, dissect, has_matrix, layers_of
from attnlab.subjects.parts import Parts
from attnlab.trace import ATTENTIONS, Site

IMPLEMENTATION = "attnlab"
SOURCE_LENGTH, TARGET_LENGTH = 5, 3  # of the first pass; unequal, so that shapes identify the kind of attention
FUSED_FROM = 1024  # with more queries, as in Whisper's encoder, unprobed attention uses the fused kernel
LARGE_SCORE = 100

Place = dict[str, Any]  # the arguments of Probe.within
Seen = Callable[
    [nn.Module, Tensor, tuple[Any, ...], dict[str, Any]], None
]  # an attention, its q and its other arguments


@dataclass
class Wiring:
    # A module that several layers share has one place per layer, in call order.
    places: dict[tuple[nn.Module, str], list[Place]] = field(default_factory=lambda: defaultdict(list))
    heads: dict[str, tuple[int, int]] = field(default_factory=dict)
    parts: Parts | None = None  # None unless the model's layers match Figure 1
    is_faithful: bool = True  # our attention equals the family's own


@dataclass
class _Call:
    wiring: Wiring
    probe: Probe
    seen: Seen | None = None
    counts: Counter[tuple[nn.Module, str]] = field(default_factory=Counter)


_call: ContextVar[_Call | None] = ContextVar("call", default=None)


@contextmanager
def probing(wiring: Wiring, probe: Probe, seen: Seen | None = None) -> Iterator[None]:
    token = _call.set(_Call(wiring, probe, seen))
    try:
        yield
    finally:
        _call.reset(token)


def _probe_at(module: nn.Module, name: str) -> Probe:
    if (call := _call.get()) is None or not (places := call.wiring.places.get((module, name))):
        return NO_PROBE
    call.counts[module, name] += 1
    return call.probe.within(**places[(call.counts[module, name] - 1) % len(places)])


def _attention(module: nn.Module, query: Tensor, *arguments: Any, **options: Any) -> tuple[Tensor, Tensor]:
    if options.get("scaling") == 1 and (own := getattr(module, "scaling", 1)) != 1:  # Whisper has scaled its q already
        query, options["scaling"] = query / own, own
    if (call := _call.get()) and call.seen:
        call.seen(module, query, arguments, options)
    return _attend(_probe_at(module, "weights"), query, *arguments, **options)


def _attend(
    probe: Probe,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    scaling: float | None = None,
    position_bias: Tensor | None = None,
    softcap: float | None = None,
    **_others: Any,
) -> tuple[Tensor, Tensor]:
    group, plain = query.size(1) // key.size(1), attention_mask is None and position_bias is None and softcap is None
    if not probe.active and plain and query.size(2) > FUSED_FROM:
        mixed = functional.scaled_dot_product_attention(query, key, value, scale=scaling, enable_gqa=group > 1)
        return mixed.transpose(1, 2).contiguous(), query.new_empty(0)
    q, k, v = (
        probe("q", query),
        probe("k", key.repeat_interleave(group, 1)),
        probe("v", value.repeat_interleave(group, 1)),
    )
    scores = q @ k.mT * probe("scale", q.new_tensor(scaling or q.size(-1) ** -0.5))
    if softcap is not None:  # Gemma 2
        scores = softcap * torch.tanh(scores / softcap)
    if position_bias is not None:
        scores = scores + probe("bias", position_bias)
    everything = torch.ones(1, 1, 1, k.size(2), dtype=torch.bool, device=q.device)
    weights = masked_softmax(scores, everything if attention_mask is None else attention_mask == 0, probe)
    return probe("head_output", weights @ v).transpose(1, 2).contiguous(), weights


def _agrees_with_its_family(module: nn.Module, query: Tensor, arguments: tuple[Any, ...], options: Any) -> bool:
    """Also compares on large scores, since a difference such as soft-capping does not show on small ones."""
    if not (eager := getattr(sys.modules[type(module).__module__], "eager_attention_forward", None)):
        return True  # the whole model's output is compared in any case
    query = query[:, :, :SOURCE_LENGTH] if query.size(2) > FUSED_FROM else query
    largest = query.norm(dim=-1).max() * arguments[0].norm(dim=-1).max() * (options.get("scaling") or 1)
    return all(
        torch.allclose(ours, theirs, rtol=1e-3, atol=1e-3)
        for q in (query, query * LARGE_SCORE / largest.clamp(min=1e-6))
        for ours, theirs in zip(
            _attend(NO_PROBE, q, *arguments, **options), eager(module, q, *arguments, **options), strict=True
        )
    )


AttentionInterface.register(IMPLEMENTATION, _attention)
AttentionMaskInterface.register(IMPLEMENTATION, eager_mask)  # without this, every decoder loses its causal mask


def _pass_output(name: str, module: nn.Module, _inputs: Any, output: Any) -> Any:
    probe = _probe_at(module, name)
    if name == "positions" and output.dim() == 2:  # some families leave out the batch axis
        return probe(name, output[None])[0]
    return (probe(name, output[0]), *output[1:]) if isinstance(output, tuple) else probe(name, output)


def _pass_input(
    name: str, module: nn.Module, arguments: tuple[Any, ...], keywords: dict[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """Probes the first tensor argument and replaces every occurrence: some families pass it as q, k and v."""
    x = next(each for each in (*arguments, *keywords.values()) if torch.is_tensor(each))
    probe = _probe_at(module, name)
    if name == "residual" and probe.edits:  # in place, since the residual path uses this same tensor
        x.copy_(probe(name, x.clone()))
        return arguments, keywords
    edited = probe(name, x)
    return (
        tuple(edited if each is x else each for each in arguments),
        {key: edited if each is x else each for key, each in keywords.items()},
    )


class _Survey:
    """Collects the wiring during the first pass."""

    def __init__(self, model: Any, only_kind: str | None) -> None:
        self.wiring = Wiring()
        self.calls: dict[nn.Module, Tensor | None] = {}
        self.at_input: set[tuple[nn.Module, str]] = set()  # the other sites are a module's output
        self.scores_scaled = True
        self._model = model
        self._only_kind = only_kind
        self._names = {module: name for name, module in model.named_modules()}
        self._awaiting_output: Place | None = None

    def call(self, module: nn.Module, inputs: tuple[Any, ...]) -> None:
        self.calls.setdefault(module, inputs[0] if inputs else None)

    def attention(self, module: nn.Module, query: Tensor, arguments: tuple[Any, ...], options: dict[str, Any]) -> None:
        key, self.scores_scaled = arguments[0], options.get("scaling") != 1
        self.wiring.is_faithful &= _agrees_with_its_family(module, query, arguments, options)
        own = "decoder" if query.size(2) == TARGET_LENGTH else "encoder"
        kind = self._only_kind or (own if query.size(2) == key.size(2) else "cross")
        layer = self.wiring.heads.get(kind, (0, 0))[0]
        self.wiring.heads[kind] = layer + 1, query.size(1)
        stack, sublayer = ATTENTIONS[kind]
        self._awaiting_output = {"stack": stack, "layer": layer, "kind": sublayer}
        for name in ("weights", "input"):
            self.wiring.places[module, name].append(self._awaiting_output)
        self.at_input.add((module, "input"))
        path = self._names[module].split(".")
        if kind != "cross" and (numbered := [at for at, part in enumerate(path) if part.isdigit()]):
            block = self._model.get_submodule(".".join(path[: numbered[0] + 1]))
            self.wiring.places[block, "state"].append({"stack": stack, "layer": layer})

    def matrix(self, module: Any, _inputs: Any, output: Tensor) -> None:
        """W_O is the first matrix after an attention."""
        if isinstance(module, nn.Embedding):
            if module.weight is getattr(self._model.get_input_embeddings(), "weight", None):
                stack = self._only_kind or ("encoder" if output.size(1) == SOURCE_LENGTH else "decoder")
                self.wiring.places[module, "embedding"].append({"stack": stack})
        elif self._awaiting_output:
            self.wiring.places[module, "output"].append(self._awaiting_output)
            self._awaiting_output = None

    def add_parts(self) -> None:
        known = {site: module for (module, name), each in self.wiring.places.items() for site in _sites(name, each)}
        layers = list(layers_of(known, self.calls))
        reads_text = self._model.main_input_name == "input_ids"
        found = dissect(self._model, layers, self.calls, self.scores_scaled) if reads_text else None
        self.wiring.parts, outside = found or (None, Taps())
        for module, side, site in [*(tap for layer in layers for tap in layer.taps()), *outside]:
            self.wiring.places[module, site.name].append({"stack": site.stack, "layer": site.layer, "kind": site.kind})
            if side == "input":
                self.at_input.add((module, site.name))


def _sites(name: str, places: list[Place]) -> list[Site]:
    return [Site(place["stack"], place.get("layer"), place.get("kind"), name) for place in places]


def wire(model: Any, only_kind: str | None, first_pass: Callable[[], Tensor]) -> tuple[Wiring, Tensor]:
    """Hook `model` up, and return its wiring and the result of `first_pass`. An encoder–decoder has no `only_kind`."""
    survey = _Survey(model, only_kind)
    with ExitStack() as stack, probing(Wiring(), NO_PROBE, survey.attention):
        for module in model.modules():
            if has_matrix(module):
                stack.enter_context(module.register_forward_hook(survey.matrix))
            if not any(module.children()):
                stack.enter_context(module.register_forward_pre_hook(survey.call))
        result = first_pass()
    survey.add_parts()
    for module, name in survey.wiring.places:
        if (module, name) in survey.at_input:
            module.register_forward_pre_hook(partial(_pass_input, name), with_kwargs=True)
        elif name != "weights":  # a layer's last residual hook must run before its state hook
            module.register_forward_hook(partial(_pass_output, name), prepend=name == "residual")
    return survey.wiring, result
