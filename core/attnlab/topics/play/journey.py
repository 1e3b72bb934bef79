"""What happens to one sentence: the pieces that are read and written, and the numbers on the way."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from attnlab.analysis.predictions import LOGITS
from attnlab.analysis.tokens import END, START, piece_labels, word_spans
from attnlab.decoding.hypotheses import Forced
from attnlab.equations import softmax
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.subjects.searcher import Searcher
from attnlab.subjects.subject import PAPER_BEAM, Subject
from attnlab.trace import Array, Site, Trace

CLEAR_WEIGHT = 0.4
MOST_READ, MOST_WRITTEN = 40, 56  # pieces, with the start and end tokens
CONTINUED = 8  # pieces, by a model that would never stop
MARKS = (START, END, "<pad>")  # T5 starts with the last
_FUNCTION_WORDS = re.compile("the|an?|of|to|in|on|at|with|is|are|was|has|have|and|that|this|it", re.IGNORECASE)
SITES: tuple[str, ...] = ("embedding", "positions", "q", "k", "v", "scores", "mask", "head_output")
SITES += ("output", "residual", "norm", "hidden", "state", "logits")


class TooLong(LabError):
    """More pieces than a picture has room for."""


class Asking(NamedTuple):
    layer: int
    head: int
    piece: int


@dataclass(frozen=True, eq=False)
class Journey:
    """The decoder's `row` holds what it was given, and then what it wrote. A column is a place in that row."""

    trace: Trace
    written: int
    told: int = 0  # pieces at the start that are the lab's prefix, and not the user's

    @classmethod
    def of(cls, model: Subject, text: str) -> Self:
        """With the model's own translation, or its likeliest continuation."""
        translates = isinstance(model, Searcher)
        trace = model.read(text, None, PAPER_BEAM, np.iinfo(int).max)
        written = len(trace.next_ids) if translates else 1
        if (count := len(trace.source_tokens) or len(trace.target_tokens) + 1 - written) > MOST_READ:
            message = _("This text has {count:,} tokens, and Play has room for {most}. Shorten it, or open Heads.")
            raise TooLong(message.format(count=count, most=MOST_READ))
        if written > MOST_WRITTEN:
            message = _("The output has {count:,} tokens, and Play has room for {most}. Shorten the text.")
            raise TooLong(message.format(count=written, most=MOST_WRITTEN))
        while not translates and written < CONTINUED:
            trace, written = model.extended(trace, model.retrace(trace).next_ids[-1:]), written + 1
        told = len(model.word_ids(prefix.strip(), True, MOST_READ)) if (prefix := model.prefix_for(text)) else 0
        return cls(model.with_output_notes(model.retrace(trace, SITES)), written, told)

    @property
    def stack(self) -> str:
        """The one that reads the text."""
        return "encoder" if self.trace.source_tokens else "decoder"

    @property
    def row(self) -> list[str]:
        return [*self.trace.target_tokens, self.trace.next_tokens[-1]]

    @property
    def given(self) -> int:
        return len(self.row) - self.written

    @property
    def read(self) -> list[str]:
        return self.trace.source_tokens or self.row[: self.given]

    @property
    def read_ids(self) -> tuple[int, ...]:
        source, target = self.trace.source_ids, self.trace.target_ids
        return source if self.stack == "encoder" else (*source[:-1], *target)[: self.given]

    def id_at(self, column: int) -> int:
        return self.trace.next_ids[column - len(self.row)]

    def chances(self, column: int) -> Array:
        """[vocabulary]: as the model chose that column's piece."""
        return softmax(self.trace[LOGITS][column - len(self.row)])

    def has(self, name: str, kind: str | None = None) -> bool:
        return Site(self.stack, 0 if kind else None, kind, name) in self.trace.arrays

    def vectors(self, name: str, kind: str | None = None, layer: int | None = None) -> Array:
        """[…, piece read, width]. A sub-layer's are those of the layer that is explained."""
        return self.trace[Site(self.stack, self.asking.layer if kind else layer, kind, name)][..., : len(self.read), :]

    def pairs(self, name: str, layer: int) -> Array:
        """[head, query, key] among the pieces read."""
        shape = self.trace[Site(self.stack, layer, "self", "weights")].shape
        whole = np.broadcast_to(self.trace[Site(self.stack, layer, "self", name)], shape)
        return whole[:, : len(self.read), : len(self.read)]

    def while_writing(self, kind: str) -> Array:
        """[column, key]: the last layer's mean weights as each column's piece was chosen. Zero for one given."""
        weights = self.trace.attention(kind)[-1].mean(axis=0)[-self.written :]
        return np.pad(weights, ((self.given, 0), (0, kind == "decoder")))  # the last piece is never read

    @cached_property
    def asking(self) -> Asking:
        """Where attention shows best: a whole word that draws most on another, and somewhat on a third."""
        words, count = _whole_words(self.read), len(self.read)
        words[: self.told] = 0
        weights = self.trace.attention(self.stack)[..., :count, :count]
        on_others = weights * (1 - np.eye(count)) * (words > 0)
        first, second = np.moveaxis(-np.sort(-np.pad(on_others, [(0, 0)] * 3 + [(0, 1)]))[..., :2], -1, 0)
        leads = (first == weights.max(axis=-1)) * words[weights.argmax(axis=-1)]
        clarity = (np.minimum(first, 0.55) + np.minimum(second, 0.2) + leads) * words
        # Whatever its words, a row that is nearly even shows no choice.
        keys = (weights > 0).sum(axis=-1).clip(min=1)
        clarity += 3 * (first >= np.maximum(CLEAR_WEIGHT, 1.5 / keys)) * (leads > 0) * (words > 0)
        clarity[0] += 0.3  # the story has just come from the first layer's input
        return Asking(*map(int, np.unravel_index(clarity.argmax(), clarity.shape)))

    @cached_property
    def shown_column(self) -> int:
        """The one whose choice is explained: early, but with something before it for the mask to let through."""
        if self.stack == "decoder":
            return self.given
        last = min([3, len(self.row) - 1, *self.passed_over])
        peaks = (self.while_writing("cross") * _whole_words(self.read)).max(axis=1)
        return max(range(min(2, last), last + 1), key=lambda column: peaks[column])

    @cached_property
    def passed_over(self) -> list[int]:
        """The columns in which the likeliest piece was not written."""
        columns = range(self.given, len(self.row))
        return [each for each in columns if self.chances(each).max() > self.chances(each)[self.id_at(each)]]


def _whole_words(tokens: Sequence[str]) -> Array:
    """1 for a piece that is a word with a meaning of its own, a half for another word or a part, and 0 for the rest."""
    alone = {span.start for span in word_spans(tokens) if len(span) == 1}
    labels = [label if label not in MARKS and any(map(str.isalnum, label)) else "" for label in piece_labels(tokens)]
    telling = [at in alone and not _FUNCTION_WORDS.fullmatch(label) for at, label in enumerate(labels)]
    return np.array([bool(label) * (1 if whole else 0.5) for label, whole in zip(labels, telling, strict=True)])


@dataclass(frozen=True)
class Detour:
    """Where the likeliest piece would have led, had the search taken it."""

    text: str | None  # None if the search may not write that piece there
    scores_higher: bool = False  # than the output: the search lost sight of it

    @classmethod
    def at(cls, model: Searcher, journey: Journey, column: int) -> Self:
        before = list(journey.trace.next_ids[: column - journey.given])
        tallest, specials = int(journey.chances(column).argmax()), model.specials
        if tallest < specials.unwritten or (tallest == specials.end and not before):
            return cls(None)
        if tallest == specials.end:  # a finished output stays in the search, so it was beaten
            return cls(model.decode(before))
        other, taken = (
            model.watched(journey.trace.source, PAPER_BEAM, model.length_penalty, Forced(start), lambda _turn: None)
            for start in ([*before, tallest], [])
        )
        return cls(model.decode(other.tokens), other.score > taken.score)
