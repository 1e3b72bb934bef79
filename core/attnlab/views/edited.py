"""A model as trained, beside the same model with one part changed."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import numpy as np

from attnlab.analysis.maps import AttentionMaps
from attnlab.analysis.traits import mean_entropy
from attnlab.figures import style
from attnlab.figures.heads import head_figure
from attnlab.figures.panels import swept
from attnlab.figures.sentences import sentence_html, sentences_html
from attnlab.i18n import _
from attnlab.subjects.own import OwnModel
from attnlab.trace import Trace
from attnlab.views.blocks import Caption, Chart, Columns, Finding, Html, Sweep, View
from attnlab.views.controls import Controls, Menu
from attnlab.views.heads import attention_control, choose_attention
from attnlab.views.link import Link
from attnlab.views.source import source_controls

T = TypeVar("T")
HEIGHT = 345
FRAMES_UP_TO = 60  # tokens; a longer text repaints on release only


def edited_controls() -> Controls:
    return source_controls() | attention_control() | {"shown_head": Menu(_("Head"))}


def not_the_same_as_training() -> Caption:
    return Caption(
        _(
            "This model was trained with the part that is changed here. Changing it afterwards is not the same as "
            "training without it, which “The race” tests."
        )
    )


def _most_affected(before: AttentionMaps, traces: Iterable[Trace]) -> tuple[int, int]:
    """Over the whole sweep, so that the head stays the same while the slider moves."""
    moved = sum(np.abs(each.attention(before.kind) - before.weights) for each in traces)
    return divmod(int(np.sum(moved, axis=(2, 3)).argmax()), before.heads)


def beside_the_original(
    link: Link, model: OwnModel, trace: Trace, edited: Mapping[T, OwnModel], sweep: Sweep[T]
) -> View:
    """Both maps read the same target, so that they compare cell by cell."""
    longest = max(len(trace.source_tokens), len(trace.target_tokens))
    values = list(edited) if longest <= FRAMES_UP_TO else [sweep.value]
    traces, own = link.work.cached(
        "edited",
        (trace, sweep.key, tuple(values)),
        lambda: ({value: edited[value].retrace(trace) for value in values}, model.output(trace.source)),
    )
    with link.work.computing():
        changed = edited[sweep.value].output(trace.source)
    before = AttentionMaps.of(trace, kind := choose_attention(link, trace))
    heads = {f"{each[0]}-{each[1]}": each for each in before.all_heads()}
    names = {"auto": _("The most affected")} | {key: style.head_title(*each) for key, each in heads.items()}
    chosen = link.get("shown_head", names)
    layer, head = heads.get(chosen) or _most_affected(before, traces.values())
    lines = [sentence_html(sweep.captions[sweep.value], changed, against=own)]
    if changed != own:
        lines.append(sentence_html(_("Was"), own, against=changed, minor=True))
    yield Html(sentences_html(lines))
    effect = _("The translation stays the same.") if changed == own else _("The translation changes.")
    entropies = _("Mean entropy of all heads: {before:.2f} → {after:.2f} bits.")
    yield Finding(f"{effect} {entropies.format(before=mean_entropy(trace), after=mean_entropy(traces[sweep.value]))}")

    def figure(maps: AttentionMaps, title: str) -> dict[str, Any]:
        return head_figure(maps, layer, head, f"{title} · {style.head_title(layer, head, kind)}", HEIGHT)

    def at(value: T) -> tuple[list[dict[str, Any]], dict[str, Any]]:
        cells = {**shown["data"][0], "z": AttentionMaps.of(traces[value], kind).head(layer, head)}
        return [cells], shown["layout"]

    shown = figure(before, _("Changed"))
    left = [Chart(figure(before, _("As trained")), "as_trained"), not_the_same_as_training()]
    yield Columns([left, [Chart(swept([], at, values, sweep.value), "edited", sweep=sweep)]])
