"""A trained model with one part changed while it runs. The weights, and the shared model, stay as they are."""

import dataclasses

import numpy as np

from attnlab.subjects.own import OwnModel
from attnlab.trace import ATTENTIONS, Array, Site


def _named(model: OwnModel, name: str) -> list[Site]:
    return [site for site in model.sites if site.name == name]


def with_temperature(model: OwnModel, temperature: float) -> OwnModel:
    """Every head divides q·k by `temperature`. The paper's is √d_k, and 1 takes the factor out."""
    return model.changed(dict.fromkeys(_named(model, "scale"), lambda scale: np.full_like(scale, 1 / temperature)))


def without_positions(model: OwnModel, stacks: tuple[str, ...]) -> OwnModel:
    return model.changed({Site(stack, None, None, "positions"): np.zeros_like for stack in stacks})


def without_causal_mask(model: OwnModel) -> OwnModel:
    """A sliding window or a stride still applies, but in both directions."""

    def both_ways(mask: Array) -> Array:
        """With a key–value cache the mask is not square, and its single query already sees every key."""
        return mask | mask.swapaxes(-1, -2) if mask.shape[-2] == mask.shape[-1] else mask

    sites = [site for site in _named(model, "mask") if (site.stack, site.kind) == ATTENTIONS["decoder"]]
    return model.changed(dict.fromkeys(sites, both_ways))


def without_residuals(model: OwnModel, stack: str, layer: int) -> OwnModel:
    """In one layer, replaces each residual sum by the sub-layer's output alone. The result is not thread-safe."""
    outputs: list[Array] = []

    def keep(output: Array) -> Array:
        outputs.append(output)
        return output

    sums = [site for site in _named(model, "residual") if (site.stack, site.layer) == (stack, layer)]
    keeping = {dataclasses.replace(site, name="output"): keep for site in sums}
    return model.changed(keeping | dict.fromkeys(sums, lambda _sum: outputs.pop()))
