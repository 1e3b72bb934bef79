"""Each head's traits over many sentences, with intervals, and with gold alignments its error rate."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from attnlab.analysis.alignment import WAYS, Alignment, HeldOut, hits, read_links
from attnlab.analysis.bootstrap import interval, resamples
from attnlab.analysis.maps import AttentionMaps
from attnlab.analysis.traits import head_traits
from attnlab.config import MAX_TRACE_TOKENS, DataConfig
from attnlab.counts import pairs as pairs_in_words
from attnlab.data.corpus import Pair
from attnlab.data.reading.sentences import MOST_SENTENCES, read_corpus
from attnlab.data.text import clean, read_lines
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.outputs import as_csv, output_format, save_output
from attnlab.subjects.abilities import Ability, reason_for_lacking
from attnlab.subjects.subject import Subject, require_text
from attnlab.trace import Array

HEADINGS = ("attention", "layer", "head", "trait", "mean", "low", "high", "sentences")
FEW = 30
FORMATS = ("csv", "svg", "pdf", "png")


def corpus_of(data: Any) -> tuple[list[Pair], list[str]]:
    """From a path, or from a list of sentences or of pairs."""
    if isinstance(data, str | PathLike):
        return read_corpus(DataConfig(files=(str(data),)))
    pairs = (
        [tuple(each) if isinstance(each, tuple | list) else (each, "") for each in data]
        if isinstance(data, Iterable)
        else [()]
    )
    if any(len(pair) != 2 for pair in pairs):
        raise LabError(_("data must be a file, a list of sentences, or a list of (source, target) pairs."))
    for text in (text for pair in pairs for text in pair):
        require_text(text, _("The text"))
    return [(clean(source), clean(target)) for source, target in pairs if clean(source)], []


@dataclass(frozen=True, eq=False, repr=False)
class HeadSurvey:
    model: str
    sentences: int
    # By attention and trait: [3, layer, head], the mean and the two ends of its 95% interval.
    traits: dict[str, dict[str, Array]]
    diagonal: Array | None  # the same three numbers for the diagonal's alignment error rate
    held_out: dict[str, HeldOut]  # by way, and "best"
    notes: list[str]

    @classmethod
    def of(
        cls,
        model: Subject,
        corpus: tuple[Sequence[Pair], Sequence[str]],
        alignments: Path | None = None,
        progress: Callable[[float], None] = lambda _share: None,
        most: int = MOST_SENTENCES,
    ) -> Self:
        pairs, notes = corpus[0], list(corpus[1])
        if Ability.ATTENTION not in model.abilities:
            raise LabError(reason_for_lacking(Ability.ATTENTION).format(name=model.name))
        if not 2 <= len(pairs) <= most:
            raise LabError(_("Give from 2 to {most:,} sentences, one a line.").format(most=most))
        links = None
        if alignments:
            if "cross" not in model.heads or not all(target for _source, target in pairs):
                raise LabError(_("Alignments need a model with cross attention, and pairs of sentences."))
            links, remarks = read_links(read_lines(alignments), alignments.name, pairs)
            notes += remarks
        translates, counted, doubted = Ability.TRANSLATE in model.abilities, [], 0
        values: dict[str, dict[str, list[Array]]] = {kind: {} for kind in model.heads}
        for done, (source, target) in enumerate(pairs):
            progress(done / len(pairs))
            try:
                trace = model.trace(source, target if translates else None, max_tokens=MAX_TRACE_TOKENS)
            except LabError as error:
                raise LabError(_("Sentence {number}: {problem}").format(number=done + 1, problem=error)) from None
            for kind in trace.kinds:
                for name, each in head_traits(AttentionMaps.of(trace, kind)).items():
                    values[kind].setdefault(name, []).append(each)
            counted += [hits(trace, links[done])] if links else []
            doubted += bool(model.doubt(source) or model.unseen(source + target))
        if 2 * doubted > len(pairs):
            notes.append(
                _("Most sentences hold words that the model hardly saw. Are the source and the target swapped?")
            )
        if len(pairs) < FEW:
            notes.append(_("With fewer than {count} sentences, the intervals come out too narrow.").format(count=FEW))
        counts = resamples(len(pairs))
        traits = {
            kind: {name: _summary(np.tensordot(counts, np.array(each), 1) / len(pairs)) for name, each in found.items()}
            for kind, found in values.items()
        }
        survey = cls(model.name, len(pairs), traits, None, {}, notes)
        if not counted:
            return survey
        alignment = Alignment.of(counted)
        errors, diagonal = alignment.errors(counts)
        traits["cross"] |= {f"aer_{way}": _summary(errors[:, at]) for at, way in enumerate(WAYS)}
        held_out = {way or "best": alignment.held_out(way) for way in (*WAYS, None)}
        return replace(survey, diagonal=_summary(diagonal), held_out=held_out)

    def __repr__(self) -> str:
        return f"HeadSurvey(model={self.model!r}, sentences={self.sentences})"

    def _rows(self) -> Iterator[tuple[Any, ...]]:
        for kind, found in self.traits.items():
            for name, each in found.items():
                for layer, head in np.ndindex(each.shape[1:]):
                    yield kind, layer, head, name, *each[:, layer, head].astype(float).round(5).tolist(), self.sentences
        if self.diagonal is not None:
            yield "diagonal", None, None, "aer", *self.diagonal.astype(float).round(5).tolist(), self.sentences

    @property
    def rows(self) -> list[dict[str, Any]]:
        """As in the CSV file."""
        return [dict(zip(HEADINGS, row, strict=True)) for row in self._rows()]

    def summary(self) -> list[str]:
        """The held-out results, in words."""
        ways = {"predicted": _("For the word predicted"), "read": _("For the word read")}
        text = _(
            "{way}: layer {layer}, head {head} did best on half of the pairs. Its alignment error rate on {sentences} "
            "of the other half is {error:.1%}, against {diagonal:.1%} for linking the words in order."
        )
        found = {name: self.held_out[way] for way, name in ways.items() if self.held_out}
        return [
            text.format(**vars(each) | {"way": name, "sentences": pairs_in_words(each.sentences)})
            for name, each in found.items()
        ]

    def content(self, extension: str) -> bytes:
        if extension == "csv":
            return as_csv(HEADINGS, self._rows())
        from attnlab.topics.heads.corpus_picture import survey_picture

        title = _("{model}, on {count:,} sentences").format(model=self.model, count=self.sentences)
        return survey_picture(self.traits, self.diagonal, title, extension)

    def save(self, path: str | PathLike[str]) -> None:
        """As .csv, or as a figure: .svg, .pdf or .png."""
        save_output(Path(path), self.content(output_format(path, FORMATS)))


def _summary(statistics: Array) -> Array:
    return np.concatenate([statistics[:1], interval(statistics)])
