"""A trained model with one part changed while it runs. The weights, and the shared model, stay as they are."""

import torch
from torch import Tensor

from attnlab.subjects.translator import Translator
from attnlab.trace import ATTENTIONS, Site


def _layers(model: Translator) -> range:
    return range(model.network.config.layers)


def with_temperature(model: Translator, temperature: float) -> Translator:
    """Every head divides q·k by `temperature`. The paper's is √d_k, and 1 takes the factor out."""
    sites = [Site.of_attention(kind, layer, "scale") for kind in ATTENTIONS for layer in _layers(model)]
    return model.edited(dict.fromkeys(sites, lambda scale: torch.full_like(scale, 1 / temperature)))


def without_positions(model: Translator, stacks: tuple[str, ...]) -> Translator:
    return model.edited({Site(stack, None, None, "positions"): torch.zeros_like for stack in stacks})


def without_causal_mask(model: Translator) -> Translator:
    return model.edited({Site.of_attention("decoder", layer, "mask"): torch.ones_like for layer in _layers(model)})


def without_residuals(model: Translator, stack: str, layer: int) -> Translator:
    """In one layer, each sum is replaced by the sub-layer's output alone. For one thread at a time."""
    outputs: list[Tensor] = []

    def keep(output: Tensor) -> Tensor:
        outputs.append(output)
        return output

    kinds = ("self", "cross", "feed_forward")
    keeping = {Site(stack, layer, kind, "output"): keep for kind in kinds}
    return model.edited(keeping | {Site(stack, layer, kind, "residual"): lambda _sum: outputs.pop() for kind in kinds})
