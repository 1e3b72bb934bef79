"""What each head does on one sentence."""

from statistics import fmean

import numpy as np

from attnlab.analysis.maps import AttentionMaps, entropy
from attnlab.analysis.places import mean_distance
from attnlab.analysis.tokens import END, START
from attnlab.trace import Array, Trace

_CLOSING = {".", "!", "?", "。", "！", "？"}


def mean_entropy(trace: Trace) -> float:
    """The mean over all heads, with each kind of attention weighted equally."""
    return fmean([float(entropy(trace.attention(kind)).mean()) for kind in trace.kinds] or [0])


def head_traits(maps: AttentionMaps) -> dict[str, Array]:
    """Each trait as [layer, head]: a mean over the queries that have such a key.

    Cross attention has no previous, next or own token, as its keys lie in another sentence. The decoder never
    reads the end of its sentence, so it has a "start" trait instead of "end".
    """
    weights, traits = maps.weights, {}
    if maps.media:
        if maps.media.kind == "patches":
            traits = {"class": weights[..., 0].mean(axis=-1), "distance": mean_distance(weights, maps.media.shape)}
        elif maps.keys[-1][:1].isalpha():
            traits = {"padding": weights[..., -1].mean(axis=-1)}
        return traits | {"entropy": maps.entropies}
    if maps.kind != "cross":
        for name, offset in (("previous", -1), ("next", 1), ("itself", 0)):
            diagonal = np.diagonal(weights, offset, axis1=-2, axis2=-1)
            traits[name] = diagonal.sum(axis=-1) / max(1, diagonal.shape[-1])
    if maps.kind == "decoder":
        traits["start"] = weights[..., 0].mean(axis=-1)
    elif not maps.verbatim:
        traits["end"] = weights[..., -_end_length(maps) :].sum(axis=-1).mean(axis=-1)
    traits["entropy"] = maps.entropies
    return traits


def _end_length(maps: AttentionMaps) -> int:
    """How many tokens end the sentence: the end token, plus any closing punctuation before it."""
    return 2 if _CLOSING.intersection(maps.keys[-2:-1]) else 1


def ranked_heads(maps: AttentionMaps, trait: str) -> list[tuple[int, int]]:
    """(layer, head), the strongest first. For entropy that is the lowest: the sharpest head."""
    values = head_traits(maps)[trait]
    return ranked(-values if trait == "entropy" else values)


def most_telling_head(maps: AttentionMaps) -> tuple[int, int]:
    """The head that best tells its queries apart: each row is sharp, and the rows differ from one another."""
    information = entropy(maps.weights.mean(axis=-2)) - maps.entropies
    return divmod(int(information.argmax()), maps.heads)


def strongest_link(maps: AttentionMaps, weights: Array) -> tuple[int, int]:
    """(query, key) of the largest weight, ignoring special tokens and closing punctuation where possible."""
    real_keys = np.array([key not in {START, END, "<pad>", "[CLS]", "[SEP]", *_CLOSING} for key in maps.keys])
    real_keys[0] &= maps.kind != "decoder"  # a decoder's first token is an attention sink
    real = np.where(real_keys, weights, -1) if real_keys.any() else weights
    if len(real) > 1 and (maps.shifted or maps.kind == "encoder"):
        real = real[:-1]
    query, key = np.unravel_index(real.argmax(), real.shape)
    return int(query), int(key)


def ranked(values: Array) -> list[tuple[int, int]]:
    """The (layer, head) of a [layer, head] array, the largest first."""
    return [divmod(int(index), values.shape[1]) for index in np.argsort(-values, axis=None, kind="stable")]
