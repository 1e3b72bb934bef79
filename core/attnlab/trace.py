"""The address of a tensor inside a model, and the record of one pass through it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from os import PathLike
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from attnlab.errors import LabError
from attnlab.i18n import _

Array = NDArray[Any]

SITE_NAMES = (
    *("embedding", "positions"),  # of a stack
    *("input", "q", "k", "v", "scale", "bias", "scores", "mask", "weights", "head_output"),  # of attention
    "hidden",  # of a feed-forward block
    *("output", "residual", "norm"),  # of every sub-layer
    "state",  # of a layer: what it hands on
    "logits",
)
# The three uses of attention (section 3.2.3), each as its stack and its kind of sub-layer.
ATTENTIONS = {"encoder": ("encoder", "self"), "decoder": ("decoder", "self"), "cross": ("decoder", "cross")}


@dataclass(frozen=True)
class Site:
    """`layer` counts from 0 and `kind` is self, cross or feed_forward. Each is None outside what it names."""

    stack: str
    layer: int | None
    kind: str | None
    name: str

    @classmethod
    def of_attention(cls, attention: str, layer: int, name: str) -> "Site":
        if attention not in ATTENTIONS:
            raise LabError(
                _("There is no '{name}' attention. Choose from: {choices}.").format(
                    name=attention, choices=", ".join(ATTENTIONS)
                )
            )
        stack, kind = ATTENTIONS[attention]
        return cls(stack, layer, kind, name)


def missing_site(model: str, site: Site, sites: Collection[Site]) -> LabError:
    """Names the first part of the address that leads nowhere, and what could stand there."""
    for part in ("stack", "layer", "kind", "name"):
        choices = {getattr(each, part) for each in sites}
        if not (sites := [each for each in sites if getattr(each, part) == getattr(site, part)]):
            break
    listed = ", ".join(sorted(map(repr, choices), key=lambda each: (len(each) * (part == "layer"), each)))
    message = _("{name} has no {site}. Its {part} there can be: {choices}.")
    return LabError(message.format(name=model, site=site, part=part, choices=listed))


@dataclass(frozen=True, eq=False)
class Media:
    """A source that is no text. A trace from a file has only the first two."""

    kind: str  # patches or frames
    shape: tuple[int, ...]  # the rows and columns of patches, or how many frames hold sound
    seen: Array | None = None  # the picture as the model saw it, or the spectrogram of those frames
    inputs: Array | None = None  # the same, as the model takes it
    labels: tuple[tuple[str, float], ...] = ()  # the likeliest, with their probabilities
    sound: Array | None = None
    rate: int = 0


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """One recorded pass. Decoder position i reads `target_tokens[i]` and is to predict `next_tokens[i]`.

    A decoder-only model has no `source_tokens`: all it reads is in `target_tokens`, with whose end `next_tokens`
    lines up. An encoder-only model has no `target_tokens`. In a notebook, a trace draws itself.
    """

    model: str
    source: str
    target: str
    source_tokens: list[str]
    target_tokens: list[str]
    next_tokens: list[str]
    layers: int
    arrays: Mapping[Site, Array]
    notes: tuple[str, ...] = ()
    # What the model read, and was to predict. Exported files leave these out.
    source_ids: tuple[int, ...] = ()
    target_ids: tuple[int, ...] = ()
    next_ids: tuple[int, ...] = ()
    media: Media | None = None
    confidence: float | None = None  # the geometric mean of the probabilities that it gave to `next_ids`
    verbatim: bool = False  # its labels are the user's own, and not word pieces

    @classmethod
    def from_weights(cls, weights: Any, tokens: Any = None, source_tokens: Any = None) -> "Trace":
        """From [layer, head, query, key], or BertViz's list of [batch, head, query, key], or a dictionary by kind."""
        from attnlab.analysis.plain_weights import trace_of

        return trace_of(weights, tokens, source_tokens)

    def save(self, path: str | PathLike[str]) -> None:
        """As .npz or .json, which `load_trace` and the Heads page open, or as .html, .csv, .svg, .pdf or .png."""
        from attnlab.exports.traces import save

        save(self, path)

    def __post_init__(self) -> None:
        for array in self.arrays.values():
            array.setflags(write=False)
        object.__setattr__(self, "arrays", MappingProxyType(dict(self.arrays)))

    def __reduce__(self) -> tuple[type["Trace"], tuple[Any, ...]]:
        """For pickle and deepcopy, which refuse the read-only mapping."""
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return Trace, tuple((values | {"arrays": dict(self.arrays)}).values())

    def __repr__(self) -> str:
        return f"Trace(model={self.model!r}, source={self.source!r}, target={self.target!r})"

    def __getitem__(self, site: Site) -> Array:
        if site not in self.arrays:
            raise LabError(_("This trace does not hold {site}. Ask for it with record=.").format(site=site))
        return self.arrays[site]

    @property
    def source_kind(self) -> str:
        """What the source's positions are: text, patches or frames."""
        return self.media.kind if self.media else "text"

    @property
    def kinds(self) -> list[str]:
        """The kinds of attention that the model has."""
        recorded = {(site.stack, site.kind) for site in self.arrays if site.name == "weights"}
        return [kind for kind, place in ATTENTIONS.items() if place in recorded]

    def attention(self, kind: str) -> Array:
        """The weights of "encoder", "decoder" or "cross" attention, as [layer, head, query, key]."""
        sites = (Site.of_attention(kind, layer, "weights") for layer in range(self.layers))
        if not (layers := [self.arrays[site] for site in sites if site in self.arrays]):
            if (kind, self.source_kind) == ("encoder", "frames"):
                message = _("This encoder's weights are large, so ask for a layer: record=[{site}].")
                raise LabError(message.format(site='Site("encoder", 0, "self", "weights")'))
            raise LabError(
                _("This model has no '{name}' attention. It has: {choices}.").format(
                    name=kind, choices=", ".join(self.kinds) or "–"
                )
            )
        return np.stack(layers)

    def _repr_html_(self) -> str:
        from attnlab.exports.traces import notebook_html

        return notebook_html(self)


def arrays_of(attention: Mapping[str, Array]) -> tuple[int, dict[Site, Array]]:
    """A trace's `layers` and `arrays`, from each kind's [layer, head, query, key]."""
    arrays = {
        Site.of_attention(kind, layer, "weights"): weights
        for kind, stacked in attention.items()
        for layer, weights in enumerate(stacked)
    }
    return max(map(len, attention.values()), default=0), arrays
