"""The tabs for a model that reads frames of sound."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from attnlab.analysis.maps import AttentionMaps, Head
from attnlab.analysis.places import aligning_scores, stretches
from attnlab.analysis.tokens import word_labels, word_spans
from attnlab.analysis.traits import ranked
from attnlab.data.media import wav_bytes
from attnlab.figures import style
from attnlab.figures.head_scores import scores_figure
from attnlab.figures.panels import Panel, Spec, axis, bars, bold, heatmap, label_axis, packed, place_panels
from attnlab.i18n import _
from attnlab.trace import Array, Media, Trace
from attnlab.views.blocks import Audio, Caption, Chart, Finding, Notice, Row, View, Widget
from attnlab.views.link import Link

ALIGNING, MOST_COLUMNS, MARGIN = 6, 500, 0.06  # heads; of a chart; seconds around a word
_LOUDNESS = [[0, "#000004"], [0.35, "#641a80"], [0.7, "#f1605d"], [1, "#fcfdbf"]]


@dataclass(frozen=True, eq=False)
class Heard:
    """Cross attention as each word of the transcript was written, over the frames that hold sound."""

    words: list[str]
    weights: Array  # [layer, head, word, frame]
    scores: Array  # [layer, head]
    seconds: float  # of one frame

    @classmethod
    def of(cls, trace: Trace, media: Media) -> Self:
        places = [at for at, token in enumerate(trace.next_tokens) if not token.startswith("<|")]
        tokens, cross = [trace.next_tokens[at] for at in places], trace.attention("cross")[..., : media.shape[0]]
        words = [
            (label, span)
            for label, span in zip(word_labels(tokens), word_spans(tokens), strict=True)
            if any(map(str.isalnum, label))
        ]
        rows = [cross[:, :, [places[at] for at in span]].mean(axis=2) for _label, span in words]
        weights = np.stack(rows, axis=2) if rows else cross[:, :, :0]
        scores = aligning_scores(weights) if rows else np.zeros(cross.shape[:2])
        return cls([label for label, _span in words], weights, scores, float(trace.source_tokens[1].split()[0]))

    @property
    def aligning(self) -> list[tuple[int, int]]:
        return ranked(self.scores)[:ALIGNING]

    @property
    def aligned(self) -> Array:
        return np.mean([self.weights[each] for each in self.aligning], axis=0)


def _thinned(values: Array) -> tuple[Array, int]:
    step = -(-values.shape[1] // MOST_COLUMNS)
    return np.maximum.reduceat(values, range(0, values.shape[1], step), axis=1), step


def time_figure(
    heard: Heard, weights: Array, spectrogram: Array, chosen: int, stretch: tuple[float, float], title: str
) -> Spec:
    """A click's index is a word's."""
    length, traces = weights.shape[1] * heard.seconds, []
    for panel, values, scale in (
        (1, spectrogram, _LOUDNESS),
        (2, weights / weights.max(axis=1, keepdims=True).clip(min=1e-30), "Viridis"),
    ):
        shown, step = _thinned(values)
        width = step * length / values.shape[1]
        colours: Spec = {
            "colorscale": scale,
            "zmin": float(shown.min()),
            "zmax": max(float(shown.max()), float(shown.min()) + 0.1),
        }
        traces.append(
            heatmap(panel, packed(shown), x0=width / 2, dx=width, hoverinfo="skip", hovertemplate=None, **colours)
        )
    rows = list(range(len(heard.words)))
    traces.append(
        bars(
            2,
            [length] * len(rows),
            rows,
            "rgba(0,0,0,0)",
            orientation="h",
            width=1,
            hovertext=list(map(style.plotly_text, heard.words)),
            hoverinfo="text",
        )
    )
    panels = [
        Panel(
            bold(_("The source: a spectrogram, with low notes at the bottom")),
            {"range": [0, length], "showticklabels": False},
            {"visible": False},
        ),
        Panel(bold(title), axis(_("Seconds"), range=[0, length]), label_axis(heard.words, autorange="reversed")),
    ]
    marked = {"type": "rect", "x0": stretch[0], "x1": stretch[1], "line": {"color": "white", "width": 2}}
    layout = place_panels(panels, [(0, 1, 0.8, 1), (0, 1, 0, 0.7)], 390) | {"hovermode": "closest"}
    layout["shapes"] = [
        marked | {"xref": "x", "yref": "y domain", "y0": 0, "y1": 1},
        marked | {"xref": "x2", "yref": "y2", "y0": chosen - 0.5, "y1": chosen + 0.5},
    ]
    return {"data": traces, "layout": layout}


def along_time(link: Link, heard: Heard, media: Media, layer: int, head: Head) -> View:
    assert media.sound is not None
    assert media.seen is not None
    if not heard.words:
        yield Notice(_("The model heard no words in this clip."))
        return
    whose = link.get("listener")
    one = AttentionMaps("cross", heard.weights, heard.words, [])
    weights = heard.aligned if whose == "aligning" else one.head(layer, head)
    title = (
        _("Mean of the {count} heads that align best").format(count=len(heard.aligning))
        if whose == "aligning"
        else style.head_title(layer, head)
    )
    asked = link.get("spoken", {-1: "", **dict(enumerate(heard.words))}, -1)
    frames = stretches(heard.aligned)[chosen := max(0, asked)]
    start, stop = max(0, frames.start * heard.seconds - MARGIN), frames.stop * heard.seconds + MARGIN
    finding = _(
        "For “{word}”, the aligning heads attended to the audio from {start:.2f} s to {stop:.2f} s. Click a word's row "
        "to hear it."
    )
    yield Finding(finding.format(word=heard.words[chosen], start=start, stop=stop))
    yield Chart(
        time_figure(heard, weights, media.seen, chosen, (start, stop), title),
        "along_time",
        lambda index: {"spoken": index},
    )
    part = media.sound[round(start * media.rate) : round(stop * media.rate)] if asked >= 0 else media.sound
    yield Row([Audio(wav_bytes(part, media.rate), autoplay=asked >= 0), Widget("listener")])
    note = _(
        "Whisper pads every clip to 30 s. Only the part with sound is drawn, and each row is scaled to its peak. The "
        "padding gets {shown:.0%} of the weight here, and {every:.0%} over all cross heads."
    )
    padding = {
        "shown": heard.aligned if whose == "aligning" else one.head(layer, head if head != "max" else "mean"),
        "every": heard.weights,
    }
    yield Caption(note.format(**{name: max(0.0, 1 - each.sum(axis=-1).mean()) for name, each in padding.items()}))


def aligning_heads(heard: Heard, named: Sequence[tuple[int, int]]) -> View:
    if len(heard.words) < 2:
        yield Notice(_("This needs a clip with several words."))
        return
    found = ranked(heard.scores)[: len(named) or ALIGNING]
    finding = _(
        "Of the {count} heads that align best on this clip, {shared} are among the {count} alignment heads that the "
        "model's authors list."
    )
    alone = _("{head} aligns best.").format(head=style.head_title(*found[0]))
    yield Finding(finding.format(count=len(named), shared=len(set(found) & set(named))) if named else alone)
    figure = scores_figure(heard.scores, _("The weight on the word being written"), height=360)
    figure["layout"]["annotations"] += [
        {"x": head, "y": layer, "text": "★", "showarrow": False, "font": {"size": 26, "color": style.ACCENT}}
        for layer, head in named
    ]
    yield Chart(
        figure,
        "aligning",
        lambda index: (
            dict(zip(("layer", "head"), divmod(index, heard.scores.shape[1]), strict=True))
            | {"view": "time", "listener": "open"}
        ),
    )
    yield Caption(
        _(
            "A star marks a head in the model's own alignment_heads. We find the heads whose attention moves forward "
            "in time, and use those furthest ahead to locate each word. A head's score is its weight on those frames, "
            "so a head that attends to the previous word is dark. Click a head to see it."
        )
    )
