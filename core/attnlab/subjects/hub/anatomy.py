"""A model's parts, read from the order in which a first pass calls its modules."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from attnlab.model.network import size_of
from attnlab.subjects.parts import Parts
from attnlab.trace import Site

Calls = Mapping[nn.Module, Tensor | None]  # the leaf modules in call order, each with its first input
Taps = list[tuple[nn.Module, str, Site]]  # the site is that module's "input" or "output"


def _is_norm(module: nn.Module) -> bool:
    return type(module).__name__.endswith("Norm")


def _is_table(module: nn.Module) -> bool:
    return isinstance(module, nn.Embedding)


def has_matrix(module: nn.Module) -> bool:
    """Checks the weight's shape, since GPT-2's linear layers are not `nn.Linear`."""
    return isinstance(weight := getattr(module, "weight", None), Tensor) and weight.dim() == 2


def _within(outer: nn.Module, calls: Calls) -> list[nn.Module]:
    inner = set(outer.modules())
    return [each for each in calls if each in inner]


@dataclass(frozen=True)
class Layer:
    stack: str
    number: int
    block: nn.Module
    attentions: Mapping[str, Sequence[nn.Module]]  # for each kind: the attention, and its W_O
    norms: Sequence[nn.Module]
    matrices: Sequence[nn.Module]  # of the feed-forward block
    norm_first: bool
    usual: bool  # the sub-layers run in sequence, each with one norm

    def site(self, kind: str, name: str) -> Site:
        return Site(self.stack, self.number, kind, name)

    def taps(self) -> Taps:
        found: Taps = []
        if len(self.matrices) in (2, 3):
            for side, name in (("input", "hidden"), ("output", "output")):
                found.append((self.matrices[-1], side, self.site("feed_forward", name)))
        if self.usual:
            # A residual sum feeds its own norm. With pre-norm it feeds the next norm, or is the layer's output.
            sums = [*((norm, "input") for norm in self.norms), (self.block, "output")][self.norm_first :]
            for kind, norm, place in zip((*self.attentions, "feed_forward"), self.norms, sums, strict=False):
                found += [(norm, "output", self.site(kind, "norm")), (*place, self.site(kind, "residual"))]
        return found

    def parameters(self) -> dict[Site, int]:
        counts = {self.site("feed_forward", "hidden"): size_of(*self.matrices)}
        for kind, modules in self.attentions.items():
            own = {each for module in modules for each in module.modules() if not any(each.children())}
            counts[self.site(kind, "weights")] = size_of(
                *(each for each in own if has_matrix(each) and not _is_table(each))
            )
        kinds = *self.attentions, "feed_forward"
        return counts | {self.site(kind, "norm"): size_of(norm) for kind, norm in zip(kinds, self.norms, strict=True)}


def layers_of(known: Mapping[Site, nn.Module], calls: Calls) -> Iterator[Layer]:
    """`known` has each attention, its W_O and each layer's block."""
    for site, block in known.items():
        if site.name != "state" or site.layer is None:
            continue
        attentions = {
            kind: [
                known[each]
                for name in ("weights", "output")
                if (each := Site(site.stack, site.layer, kind, name)) in known
            ]
            for kind in ("self", "cross")
            if Site(site.stack, site.layer, kind, "weights") in known
        }
        of_attention = {each for modules in attentions.values() for module in modules for each in module.modules()}
        inside = _within(block, calls)
        norms = [each for each in inside if _is_norm(each)]
        matrices = [each for each in inside if has_matrix(each) and each not in of_attention]
        in_turn = len({id(calls[each]) for each in norms}) == len(norms) == len(attentions) + 1
        usual = in_turn and len(matrices) in (2, 3)
        yield Layer(site.stack, site.layer, block, attentions, norms, matrices, _is_norm(inside[0]), usual)


def _ends(model: Any, layers: Sequence[Layer], calls: Calls) -> tuple[list[nn.Module], list[nn.Module]]:
    """The modules that a stack calls before its layers, and after them."""
    whole = _within(getattr(model, f"get_{layers[0].stack}")() if model.config.is_encoder_decoder else model, calls)
    in_layers = {each for layer in layers for each in layer.block.modules()}
    first = next(place for place, each in enumerate(whole) if each in in_layers and not _is_table(each))
    return whole[:first], [each for each in whole[first:] if each not in in_layers]


def _marks_positions(module: nn.Module, config: Any) -> bool:
    rows = getattr(module, "num_embeddings", 0)
    return "Position" in type(module).__name__ or rows == getattr(config, "max_position_embeddings", None)


def dissect(model: Any, layers: Sequence[Layer], calls: Calls, scores_scaled: bool) -> tuple[Parts, Taps] | None:
    """The parts, and the sites outside the layers. None if the model is not built as in Figure 1."""
    if not layers or not all(layer.usual for layer in layers):
        return None
    table, output, config = model.get_input_embeddings().weight, model.get_output_embeddings().weight, model.config
    stacks, last, taps = tuple(dict.fromkeys(layer.stack for layer in layers)), layers[-1], Taps()
    parameters = {site: count for layer in layers for site, count in layer.parameters().items()}
    for stack in stacks:
        own = [layer for layer in layers if layer.stack == stack]
        before, after = _ends(model, own, calls)
        added = [
            each for each in before if _marks_positions(each, config) and getattr(each, "weight", None) is not table
        ][:1]
        biases = [each for each in own[0].attentions["self"][0].children() if _is_table(each)]
        closing = [each for each in after if _is_norm(each) and last.norm_first][:1]
        if added:
            positions = "sinusoidal" if "Sinusoid" in type(added[0]).__name__ else "learned"
        elif biases or any("Rotary" in type(each).__name__ for each in before):
            positions = "relative" if biases else "rope"
        else:
            return None
        for name, modules in (("positions", added), ("norm", closing)):
            taps += [(each, "output", Site(stack, None, None, name)) for each in modules]
        parameters[Site(stack, None, None, "positions")] = size_of(*added, *biases) * (positions != "sinusoidal")
        parameters[Site(stack, None, None, "norm")] = size_of(*closing)
        parameters[Site(stack, None, None, "embedding")] = table.numel()
    parameters[Site(stacks[-1], None, None, "logits")] = output.numel()
    norm, names = last.norms[0], ("dense_act_fn", "activation_function", "hidden_act", "activation")
    ramp = torch.arange(len(norm.weight), dtype=table.dtype, device=table.device)  # type: ignore[arg-type]
    fixed = [each for each, _side, site in taps if site.name == "positions" and positions == "sinusoidal"]
    parts = Parts(
        stacks=stacks,
        positions=positions,
        embedding_scaled=bool(getattr(config, "scale_embedding", False)),
        embedding_norm=any(map(_is_norm, before)),
        norm_first=last.norm_first,
        norm="layer" if torch.allclose(norm(ramp), norm(ramp + len(ramp)), atol=1e-3) else "rms",
        closing_norm=bool(closing),
        scores_scaled=scores_scaled,
        activation=next((str(getattr(config, name)) for name in names if getattr(config, name, None)), "f"),
        gated=len(last.matrices) == 3,
        biases=last.matrices[0].bias is not None,
        tied=torch.equal(table, output),
        parameters=parameters,
        total=size_of(model) - size_of(*fixed),
    )
    return parts, taps
