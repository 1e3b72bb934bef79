"""One kind of attention with its labels, by pieces or by words. Every view of heads draws from this."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from attnlab.analysis.tokens import piece_labels, visible_labels, word_labels, word_spans
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.trace import Array, Media, Site, Trace

Head = int | str  # a head's number, or one of SUMMARIES
SUMMARIES = ("mean", "max")
MOST_FRAMES = 150


def entropy(weights: Array) -> Array:
    """In bits, of each row: 0 for one key, and log₂ n for an even spread over n."""
    return np.abs((weights * np.log2(np.where(weights > 0, weights, 1))).sum(axis=-1))


@dataclass(frozen=True, eq=False)
class AttentionMaps:
    kind: str
    weights: Array  # [layer, head, query, key]
    queries: list[str]  # a translator's decoder position is "what it reads → what it predicts"
    keys: list[str]
    shifted: bool = False  # whether the queries have such "reads → predicts" labels
    first_layer: int = 0  # the layer's number, if the trace recorded only one layer
    media: Media | None = None  # set if the keys are patches or frames
    verbatim: bool = False  # the labels are the user's own

    @classmethod
    def of(cls, trace: Trace, kind: str, words: bool = False) -> Self:
        weights = trace.attention(kind)
        if trace.media and kind != "decoder":
            return cls._of_media(trace, kind, weights)
        key_tokens = grouped_tokens(trace, kind)[1]
        if trace.verbatim:
            queries = trace.target_tokens if kind == "cross" else key_tokens
            return cls(kind, weights, visible_labels(queries), visible_labels(key_tokens), verbatim=True)
        label = word_labels if words else piece_labels
        queries, shifted = label(key_tokens), kind != "encoder" and "cross" in trace.kinds
        if shifted:
            predicted = label(trace.next_tokens)
            read = [*label(trace.target_tokens[:1]), *predicted]
            queries = [f"{before} → {then}" for before, then in zip(read, predicted, strict=False)]
        if words:
            weights = merge(weights, *grouped_tokens(trace, kind))
        return cls(kind, weights, queries, label(key_tokens), shifted)

    @classmethod
    def _of_media(cls, trace: Trace, kind: str, weights: Array) -> Self:
        """Frames are pooled, and all padding is merged into one last key, so rows still sum to 1."""
        assert trace.media
        keys = trace.source_tokens
        if trace.media.kind == "frames":
            heard = trace.media.shape[0]
            starts = [*range(0, heard, -(-heard // MOST_FRAMES)), *([heard] if heard < len(keys) else [])]
            keys = [keys[at] if at < heard else _("padding") for at in starts]
            weights = np.add.reduceat(weights, starts, axis=-1)
            if kind == "encoder":
                weights = np.add.reduceat(weights, starts, axis=-2) / np.diff([*starts, len(trace.source_tokens)])[
                    :, None
                ].astype(np.float32)
        first = next(at for at in range(trace.layers) if Site.of_attention(kind, at, "weights") in trace.arrays)
        queries = cls.of(trace, "decoder").queries if kind == "cross" else keys
        return cls(kind, weights, queries, keys, kind == "cross", first, trace.media)

    @property
    def layers(self) -> int:
        return len(self.weights)

    @property
    def heads(self) -> int:
        return len(self.weights[0])

    @cached_property
    def entropies(self) -> Array:
        """[layer, head]: the mean over queries. Cached, since a long text has millions of weights."""
        return np.array([entropy(layer).mean(axis=-1) for layer in self.weights])

    def all_heads(self) -> list[tuple[int, Head]]:
        return [(self.first_layer + layer, head) for layer in range(self.layers) for head in range(self.heads)]

    def head(self, layer: int, head: Head) -> Array:
        if (layer := layer - self.first_layer) not in range(self.layers) or head not in (
            *range(self.heads),
            *SUMMARIES,
        ):
            raise LabError(
                _("This model has layers 0 to {layer} and heads 0 to {head}, beside 'mean' and 'max'.").format(
                    layer=self.layers - 1, head=self.heads - 1
                )
            )
        if isinstance(head, int):
            return self.weights[layer, head]
        return self.weights[layer].mean(axis=0) if head == "mean" else self.weights[layer].max(axis=0)


def grouped_tokens(trace: Trace, kind: str) -> tuple[list[str], list[str]]:
    """The tokens that group the queries into words, and the tokens that group the keys.

    Cross attention groups rows by the predicted word. Self-attention groups rows like its columns, so that the
    causal mask stays a triangle.
    """
    keys = trace.target_tokens if kind == "decoder" else trace.source_tokens
    return trace.next_tokens if kind == "cross" else keys, keys


def merge(weights: Array, query_tokens: Sequence[str], key_tokens: Sequence[str]) -> Array:
    """Sums a word's pieces as keys and averages them as queries, so rows still sum to 1."""
    rows, columns = word_spans(query_tokens), word_spans(key_tokens)
    received = np.add.reduceat(weights, [span.start for span in columns], axis=-1)
    given = np.add.reduceat(received, [span.start for span in rows], axis=-2)
    return given / np.array([len(span) for span in rows], dtype=weights.dtype)[:, None]
