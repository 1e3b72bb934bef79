"""The tab on many sentences."""

from collections.abc import Sequence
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
from attnlab.topics.heads.controls import KEYS
from attnlab.topics.heads.corpus import HeadSurvey
from attnlab.trace import Array
from attnlab.views.blocks import (
    Block,
    Button,
    Caption,
    Chart,
    File,
    Finding,
    Html,
    Notice,
    Popover,
    Row,
    Upload,
    View,
    Widget,
)
from attnlab.views.corpus_reading import choose_reading, missing_upload
from attnlab.views.link import Link
from attnlab.views.markdown import plain
from attnlab.views.models import OpenModel
from attnlab.views.work import Report

SHOWN_HEADS, PREVIEWED, STUDENT_SENTENCES, APP_SENTENCES = 24, 2, 200, 2000


def _uploads(sentences: Sequence[str], links: Sequence[str]) -> Popover:
    offer: Block
    if not sentences:
        label = _("Sentences, one a line; or a table of pairs; or two files that match line by line")
        offer = Upload(label, "sentence_files", lambda upload: {"sentences": upload}, "files")
    elif links:
        offer = Button(
            plain(_("Remove {files}").format(files=Path(links[0]).name)), {"links": None}, key="remove links"
        )
    else:
        label = _("Gold alignments for those pairs, such as 0-0 1-2 (optional)")
        offer = Upload(
            label, "link_file", lambda upload: {"links": upload, "attention": "cross", "trait": "aer_predicted"}
        )
    return Popover(
        _("Gold alignments") if sentences else _("Your own sentences"), "uploads", [offer], "upload", closes=True
    )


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
    files, links = (link.models.uploaded(link.get(key)) for key in ("sentences", "links"))
    yield _uploads(files, links)
    data = (yield from choose_reading(link, files, KEYS, may_lack_target=True)) if files else DataConfig()
    if (link.now("sentences") and not files) or (link.now("links") and not links):
        raise missing_upload()
    if links and not files:
        raise LabError(_("Alignments need a model with cross attention, and pairs of sentences."))
    corpus = [(text, "") for text in opened.small_corpus()], list[str]()
    if files:
        corpus = link.work.cached("own_sentences", data, lambda: read_corpus(data))
        yield from [_preview(corpus[0])] if corpus[0] else []

    def measure(progress: Report) -> HeadSurvey:
        most = STUDENT_SENTENCES if link.visitor and not link.visitor.unlimited else APP_SENTENCES
        return HeadSurvey.of(opened.subject, corpus, Path(links[0]) if links else None, progress, most)

    request = "survey", opened.version, data, links, language()
    found = link.work.shared(request, measure, _("Running the model on many sentences…"))
    yield from map(Notice, found.notes)
    if links and kind != "cross":
        yield Notice(_("Your alignments are used to score cross attention. Choose cross attention to see the results."))
    traits = found.traits[kind]
    trait = link.get(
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
    general = finding.format(count=found.sentences, head=style.head_title(*heads[0], kind), trait=name, **numbers)
    yield Finding(found.summary()[trait == "aer_read"] if aligning else general)
    yield Chart(
        survey_figure(values, heads, f"{style.attention_title(kind)}: {name}", found.diagonal if aligning else None),
        "survey",
    )
    saved = [File("CSV", "heads.csv", partial(found.content, "csv"))]
    saved += [
        File(each.upper(), f"heads.{each}", partial(found.content, each), True, "survey") for each in ("svg", "pdf")
    ]
    yield Row([Widget("trait"), *saved])
    method = _(
        "The chart shows the top {shown} heads, and the files have all heads. The intervals come from bootstrap "
        "resampling of the sentences."
    )
    yield Caption(plain(method.format(shown=len(heads))))
