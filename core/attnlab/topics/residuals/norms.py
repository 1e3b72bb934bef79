"""Add & Norm on one token, and why the norm is not BatchNorm."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from attnlab.config import BOS, PAD
from attnlab.data.encoded import padded
from attnlab.equations import standardised
from attnlab.subjects.own import OwnModel
from attnlab.trace import Array, Site, Trace

SITES = ("output", "residual", "norm")
PADDINGS = (0, 1, 2, 4, 8, 12, 16, 24, 32)


def stages(trace: Trace, layer: int, kind: str, token: int, connection: str) -> dict[str, Array]:
    """One encoder token's vector at each point of a sub-layer, in the order that they are computed."""
    at = {name: trace[site][token] for name in SITES if (site := Site("encoder", layer, kind, name)) in trace.arrays}
    if "residual" in at:
        at["x"] = at["residual"] - at["output"]
    order = ("x", "norm", "output", "residual") if connection == "pre-norm" else ("x", "output", "residual", "norm")
    return {name: at[name] for name in order if name in at}


@dataclass(frozen=True, eq=False)
class TwoNorms:
    """One token's normalised vector, as [case, d_model]: alone, and then in a batch with each of `paddings`."""

    paddings: list[int]
    layer_norm: Array
    batch_norm: Array

    @classmethod
    def of(cls, model: OwnModel, ids: Sequence[int], partner: Sequence[int], layer: int, token: int) -> Self:
        """On the encoder layer's real output. BatchNorm uses the batch's own statistics, as it does in training."""
        site, both = Site("encoder", layer, None, "state"), padded([ids, partner])
        paddings = [each for each in PADDINGS if not each or both.shape[1] + each <= model.config.longest_text]
        batches = padded([ids]), *(np.pad(both, ((0, 0), (0, extra)), constant_values=PAD) for extra in paddings)
        states = [np.vstack(list(model.batch(each, np.full((len(each), 1), BOS), [site])[site])) for each in batches]
        by_layer, by_batch = (np.array([standardised(rows, axis)[token] for rows in states]) for axis in (1, 0))
        return cls(paddings, by_layer, by_batch)


def moved(vectors: Array) -> Array:
    """How far each later case lies from the first, as a share of its length."""
    return np.linalg.norm(vectors[1:] - vectors[0], axis=1) / max(1e-12, float(np.linalg.norm(vectors[0])))
