"""The tab on many sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from html import escape
from pathlib import Path

import numpy as np

from attnlab.analysis.traits import ranked
from attnlab.config import DataConfig
from attnlab.data.corpus import Pair
from attnlab.data.reading.sentences import read_corpus
from attnlab.errors import LabError
from attnlab.figures import style
from attnlab.figures.panels import Panel, Spec, axis, bold, dots, grid_of_panels, label_axis, line
from attnlab.figures.tables import table_html
from attnlab.i18n import _, language
from attnlab.topics.heads.corpus import HeadSurvey
from attnlab.trace import Array
from attnlab.views.blocks import Caption, Chart, Control, File, Finding, Html, Live, Notice, Row, View
from attnlab.views.link import Link, Progress
from attnlab.views.markdown import plain
from attnlab.views.models import OpenModel
from attnlab.views.uploads import ReadingKeys, missing_upload

SHOWN_HEADS, PREVIEWED, STUDENT_SENTENCES, APP_SENTENCES = 24, 2, 200, 2000
KEYS = ReadingKeys("sentences", *(f"sentences_{name}" for name in ReadingKeys._fields[1:]))


@dataclass(frozen=True)
class Uploads(Live):
    """Boxes for a corpus and for its alignments, and the menus that set the other `KEYS`."""

    sentences: tuple[str, ...]
    links: tuple[str, ...]


def _reading(link: Link, files: tuple[str, ...]) -> DataConfig:
    given = {name: link.now(getattr(KEYS, name)) for name in ("encoding", "sheet", "header")}
    columns = ",".join(str(each) for key in (KEYS.source, KEYS.target) if (each := link.now(key)) not in (None, 0, "0"))
    return DataConfig(files=files, columns=columns, **{name: value for name, value in given.items() if value})


def _preview(pairs: Sequence[Pair]) -> Html:
    sides = 2 if pairs[0][1] else 1
    rows = ([escape(side[:200]) for side in pair[:sides]] for pair in pairs[:PREVIEWED])
    return Html(table_html("prose", [_("Source"), _("Target")][:sides], rows))


def survey_figure(values: Array, heads: list[tuple[int, int]], title: str, diagonal: Array | None) -> Spec:
    mean, low, high = np.array([values[:, *each] for each in heads]).T
    ends = {"type": "data", "array": high - mean, "arrayminus": mean - low, "color": style.MUTED}
    points = dots(1, list(range(len(heads))), mean, "", error_y=ends)
    traces = [points | {"marker": {"color": style.SERIES_COLOURS[0], "size": 12}}]
    if diagonal is not None:
        traces.append(
            line(1, [-0.5, len(heads) - 0.5], [diagonal[0]] * 2, style.MUTED, _("diagonal"), "dot", showlegend=True)
        )
    panel = Panel(
        bold(title), label_axis([f"{layer}·{head}" for layer, head in heads], _("Layer·head")), axis(rangemode="tozero")
    )
    return {
        "data": traces,
        "layout": grid_of_panels([panel], 1, 290) | {"legend": {"x": 1, "xanchor": "right", "y": 0}},
    }


def many_sentences(link: Link, opened: OpenModel, kind: str) -> View:
    files, links = (link.uploaded(link.text(key, "")) for key in ("sentences", "links"))
    yield Uploads(files, links)
    if (link.now("sentences") and not files) or (link.now("links") and not links):
        raise missing_upload()
    if links and not files:
        raise LabError(_("Alignments need a model with cross attention, and pairs of sentences."))
    data, corpus = _reading(link, files), ([(text, "") for text in opened.small_corpus()], list[str]())
    if files:
        corpus = link.cached("own_sentences", data, lambda: read_corpus(data))
        yield from [_preview(corpus[0])] if corpus[0] else []

    def measure(progress: Progress) -> HeadSurvey:
        most = APP_SENTENCES if link.unlimited else STUDENT_SENTENCES
        return HeadSurvey.of(opened.subject, corpus, Path(links[0]) if links else None, progress, most)

    request = "survey", opened.version, data, links, language()
    found = link.shared(request, measure, _("Running the model on many sentences…"))
    yield from map(Notice, found.notes)
    if links and kind != "cross":
        yield Notice(_("Your alignments judge cross attention. Choose that to see them."))
    traits = found.traits[kind]
    trait = link.choose(
        "trait",
        {name: style.trait_names()[name] for name in traits},
        "aer_predicted" if "aer_read" in traits else next(iter(traits)),
    )
    values, name, aligning = traits[trait], style.trait_names()[trait], trait.startswith("aer")
    heads = ranked(values[0] * (-1 if aligning or trait == "entropy" else 1))[:SHOWN_HEADS]
    finding = _(
        "Over {count:,} sentences, {head} leads in “{trait}”: {mean:.2f}, with a 95% interval of {low:.2f} to "
        "{high:.2f}."
    )
    numbers = dict(zip(("mean", "low", "high"), values[:, *heads[0]], strict=True))
    general = finding.format(count=found.sentences, head=style.head_title(*heads[0]), trait=name, **numbers)
    yield Finding(found.summary()[trait == "aer_read"] if aligning else general)
    yield Chart(
        survey_figure(values, heads, f"{style.attention_title(kind)}: {name}", found.diagonal if aligning else None),
        "survey",
    )
    saved = (File(each.upper(), f"heads.{each}", partial(found.content, each)) for each in ("csv", "svg", "pdf"))
    yield Row([Control("trait"), *saved])
    method = _(
        "The chart has the {shown} leading heads, and the files have all. Intervals are by the bootstrap over "
        "sentences."
    )
    yield Caption(plain(method.format(shown=len(heads))))
