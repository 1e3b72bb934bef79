"""What each head does on one sentence."""

from statistics import fmean

import numpy as np

from attnlab.analysis.maps import AttentionMaps
from attnlab.analysis.tokens import END, START
from attnlab.trace import ATTENTIONS, Array, Trace

_CLOSING = {".", "!", "?", "。", "！", "？"}


def entropy(weights: Array) -> Array:
    """In bits, of each row: 0 for one key, and log₂ n for an even spread over n."""
    return np.abs((weights * np.log2(np.where(weights > 0, weights, 1))).sum(axis=-1))


def mean_entropy(trace: Trace) -> float:
    """Of every head, with the three kinds of attention weighted alike."""
    return fmean(float(entropy(trace.attention(kind)).mean()) for kind in ATTENTIONS)


def head_traits(maps: AttentionMaps) -> dict[str, Array]:
    """Each trait as [layer, head]: a mean over the queries that have such a key.

    Cross attention has no previous, next or own token, as its keys lie in another sentence. The decoder never
    reads the end of its sentence, so it has the start in that place.
    """
    weights, traits = maps.weights, {}
    if maps.kind != "cross":
        for name, offset in (("previous", -1), ("next", 1), ("itself", 0)):
            diagonal = np.diagonal(weights, offset, axis1=-2, axis2=-1)
            traits[name] = diagonal.sum(axis=-1) / max(1, diagonal.shape[-1])
    if maps.kind == "decoder":
        traits["start"] = weights[..., 0].mean(axis=-1)
    else:
        traits["end"] = weights[..., -_end_length(maps) :].sum(axis=-1).mean(axis=-1)
    traits["entropy"] = entropy(weights).mean(axis=-1)
    return traits


def _end_length(maps: AttentionMaps) -> int:
    """The end token, and the full stop before it."""
    return 2 if maps.keys[-2] in _CLOSING else 1


def ranked_heads(maps: AttentionMaps, trait: str) -> list[tuple[int, int]]:
    """(layer, head), the strongest first. For entropy that is the lowest: the sharpest head."""
    values = head_traits(maps)[trait]
    order = np.argsort(values if trait == "entropy" else -values, axis=None, kind="stable")
    return [divmod(int(index), maps.heads) for index in order]


def most_telling_head(maps: AttentionMaps) -> tuple[int, int]:
    """The head that best tells its queries apart: each row is sharp, and the rows differ from one another."""
    information = entropy(maps.weights.mean(axis=-2)) - entropy(maps.weights).mean(axis=-1)
    return divmod(int(information.argmax()), maps.heads)


def strongest_link(maps: AttentionMaps, weights: Array) -> tuple[int, int]:
    """(query, key) of the largest weight between two real tokens, or of any, if there are no such two."""
    real_keys = np.array([key not in {START, END, *_CLOSING} for key in maps.keys])
    real = np.where(real_keys, weights, -1)[:-1] if real_keys.any() else weights
    query, key = np.unravel_index(real.argmax(), real.shape)
    return int(query), int(key)
