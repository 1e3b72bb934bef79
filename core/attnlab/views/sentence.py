"""The sentence at the top of most views, with what the model makes of it."""

from collections.abc import Collection, Generator, Iterable
from html import escape

from attnlab.figures.sentences import percent, sentence_html, sentences_html
from attnlab.i18n import _
from attnlab.subjects.abilities import Ability
from attnlab.subjects.hub.catalogue import T5
from attnlab.subjects.own import OwnModel
from attnlab.subjects.searcher import unsure_note
from attnlab.subjects.subject import Subject
from attnlab.trace import Trace
from attnlab.views.blocks import Block, Button, Html, Notice, Row
from attnlab.views.link import Link
from attnlab.views.models import OpenModel
from attnlab.views.run_words import trained_on
from attnlab.views.source import source_box


def _doubt(link: Link, opened: OpenModel, text: str, note: str, key: str) -> Block:
    """A quiet line, since the output may well be right. It offers T5, which also reads only English."""
    row: list[Block] = [Html(f'<p class="doubt">{escape(note)}</p>', fitted=True)]
    words = model.words if isinstance(model := opened.subject, OwnModel) else None
    if words and words.reads_english and not words.is_foreign(text) and link.models.may_open(T5):
        page = "" if {Ability.PAPER, Ability.OWN}.isdisjoint(opened.required) else "figure_1"  # which takes T5
        label = _("Try a stronger model: T5-small, into German")
        row.append(Button(label, {"model": T5, "text": text}, page, key=f"stronger {key}", look="tertiary"))
    return Row(row, f"doubt-{key}", tight=True)


def notes(link: Link, opened: OpenModel, text: str, found: Iterable[str | None], key: str = "") -> list[Block]:
    """The doubts share one quiet line, after the other notes."""
    quiet, given = (opened.subject.doubt(text), unsure_note()), list(filter(None, found))
    blocks: list[Block] = [Notice(note) for note in given if note not in quiet]
    if doubts := " ".join(note for note in given if note in quiet):
        blocks.append(_doubt(link, opened, text, doubts, key))
    return blocks


def changed_line(caption: str, text: str, against: str, given: bool = False) -> Html:
    """With the words marked in which it differs."""
    return Html(sentences_html([sentence_html(caption, text, against=against)], given))


def output_caption(model: Subject) -> str:
    if model.reads != "text":
        return _("Label") if model.reads == "patches" else _("Transcript")
    if Ability.TRANSLATE in model.abilities:
        return _("Translation") if Ability.OWN in model.abilities or model.prefix_for("") else _("Output")
    return _("Continues") if Ability.CONTINUE in model.abilities else _("Filled in")


def traced(
    link: Link, opened: OpenModel, text: str, target: str = "", record: Collection[str] = (), slot: str = "trace"
) -> tuple[Trace, str]:
    """The trace, and what the model itself writes."""

    def compute() -> tuple[Trace, str]:
        model = opened.subject
        trace = model.trace(text, target, record=record, max_tokens=link.models.most_tokens)
        own = (Ability.TRANSLATE in model.abilities or bool(trace.media)) and not target.strip()
        written = trace.target if own else model.output(text)
        return trace, _("[it stops by itself]") if not written and Ability.CONTINUE in model.abilities else written

    return link.work.cached(slot, (opened.version, text, target, tuple(record)), compute, _("Running the model…"))


def sentence(
    link: Link, opened: OpenModel, record: Collection[str] = (), own_target: bool = True
) -> Generator[Block, None, Trace]:
    """`trace = yield from sentence(…)` shows the link's sentence and its translation."""
    own_target &= Ability.TRANSLATE in opened.subject.abilities
    text, target = yield from source_box(link, opened, own_target)
    trace, own = traced(link, opened, text, target, record)
    example = opened.example(trace.source)
    glosses = example.glosses if example else None
    if trace.target == own or not own_target:
        lines = [sentence_html(output_caption(opened.subject), own, glosses)] if own else []
    else:
        lines = [
            sentence_html(_("Your target"), trace.target, glosses, against=own),
            sentence_html(_("Translation"), own, against=trace.target, minor=True),
        ]
    if trace.media and trace.media.labels:
        likeliest = ", ".join(f"{label} {percent(chance)}" for label, chance in trace.media.labels[:3])
        lines = [sentence_html(_("Labels"), likeliest)]
    if example and example.reference:
        lines.append(sentence_html(_("Reference"), example.reference, minor=True))
    if scope := trained_on(opened.data):
        lines.append(sentence_html(_("Trained only on"), scope, minor=True))
    yield Html(sentences_html(lines, given=True))
    on_own_output = opened.subject.output_notes(trace.source, own)  # the trace lacks them under a target of the user's
    yield from notes(link, opened, trace.source, dict.fromkeys([*trace.notes, *on_own_output]))
    return trace
