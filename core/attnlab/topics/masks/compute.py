"""Section 3.2.3, measured: masks on a real batch, teacher forcing, and a change to the future."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from attnlab.analysis.interventions import without_causal_mask
from attnlab.analysis.maps import AttentionMaps
from attnlab.analysis.predictions import LOGITS, Predictions
from attnlab.analysis.tokens import piece_labels
from attnlab.config import PAD
from attnlab.data.encoded import padded
from attnlab.subjects.own import OwnModel
from attnlab.trace import Array, Site, Trace


@dataclass(frozen=True, eq=False)
class MaskedRow:
    """One sentence of a batch, in one head."""

    labels: list[str]
    padding: int
    scores: Array
    mask: Array
    weights: Array


def masked_batch(model: OwnModel, traces: Sequence[Trace], mask: str, layer: int, head: int) -> list[MaskedRow]:
    """The sentences as one padded batch. `mask` is padding (the encoder's), causal or combined (the decoder's)."""
    sources, targets = padded([each.source_ids for each in traces]), padded([each.target_ids for each in traces])
    kind = "encoder" if mask == "padding" else "decoder"
    scores, masks, _weights = sites = [Site.of_attention(kind, layer, name) for name in ("scores", "mask", "weights")]
    if mask == "combined":
        model = model.changed({masks: lambda causal: causal & (targets != PAD)[:, None, None, :]})
    recorded = model.batch(sources, targets, sites)
    found = [np.broadcast_to(recorded[site], recorded[scores].shape)[:, head] for site in sites]
    rows = []
    for index, trace in enumerate(traces):
        labels = piece_labels(trace.source_tokens if kind == "encoder" else trace.target_tokens)
        padding = found[0].shape[-1] - len(labels)
        rows.append(MaskedRow(labels + ["<pad>"] * padding, padding, *(each[index] for each in found)))
    return rows


@dataclass(frozen=True, eq=False)
class FutureChange:
    """How far each position's prediction moves when the target changes, with the causal mask and without."""

    labels: list[str]  # each position, in the changed target
    first_changed: int
    masked: Array  # [position], as total variation: 0 is the same distribution, and 1 has nothing in common
    unmasked: Array

    @classmethod
    def of(cls, model: OwnModel, source: str, target: str, changed: str, max_tokens: int) -> Self:
        moves = []
        for each in (model, without_causal_mask(model)):
            old, new = (each.trace(source, text, record=[LOGITS], max_tokens=max_tokens) for text in (target, changed))
            length = min(len(old.target_tokens), len(new.target_tokens))
            before, after = (Predictions.of(trace).probabilities[:length] for trace in (old, new))
            moves.append(np.abs(before - after).sum(axis=1) / 2)
        first = next((at for at in range(length) if old.target_tokens[at] != new.target_tokens[at]), length)
        return cls(AttentionMaps.of(new, "decoder").queries[:length], first, *moves)
