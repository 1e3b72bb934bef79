"""A model that translates by the lab's beam search: one of ours, or an encoder–decoder from Hugging Face."""

import dataclasses
from abc import abstractmethod
from collections.abc import Callable, Sequence

import numpy as np

from attnlab.config import MAX_TRANSLATE_TOKENS
from attnlab.data.encoded import EncodedPair
from attnlab.data.literals import change_note
from attnlab.data.text import UNKNOWN_MARK
from attnlab.decoding.hypotheses import Forced, Hypothesis, Specials, Turn
from attnlab.equations import log_softmax
from attnlab.i18n import _
from attnlab.subjects.subject import Subject, require_text
from attnlab.trace import Array, Trace


class Searcher(Subject):
    """An output's ids leave out its start and end tokens."""

    specials: Specials
    length_penalty: float

    @abstractmethod
    def example(self, source: str, target: str) -> EncodedPair | None:
        """The source and target ids in `search`'s form, or None if a side is empty or too long for the model."""

    @abstractmethod
    def search(self, sources: Sequence[list[int]], beam: int, extra_tokens: int | None = None) -> list[list[int]]:
        """Ids in, ids out. An output may be `extra_tokens` longer than its input: by default, the model's own limit."""

    @abstractmethod
    def watched(self, text: str, beam: int, alpha: float, forced: Forced, watch: Callable[[Turn], None]) -> Hypothesis:
        """Beam search for one sentence, which reports each step to `watch`."""

    @abstractmethod
    def loss(self, examples: Sequence[EncodedPair]) -> float:
        """In nats, summed over the targets' tokens and their end tokens."""

    @abstractmethod
    def reading(self, text: str, target_ids: Sequence[int]) -> Trace:
        """A trace with the tokens of `text` and `target_ids`, but no arrays yet."""

    @abstractmethod
    def decode(self, ids: Sequence[int]) -> str: ...

    @abstractmethod
    def translates_language(self, text: str) -> bool:
        """False where numbers are meant to change, as in a sum, a summary or a parse."""

    def output_notes(self, text: str, output: str) -> list[str]:
        unknown = _(
            "{mark} stands where the model wrote its unknown token: its vocabulary lacks that character. T5 has no Ä "
            "or Ö."
        )
        notes = [unknown.format(mark=UNKNOWN_MARK)] if UNKNOWN_MARK in output else []
        if self.translates_language(text) and (changed := change_note(text, output)):
            notes.append(changed)
        return notes

    def _concluded(self, trace: Trace, logits: Array) -> Trace:
        trace = super()._concluded(trace, logits)
        if not trace.next_ids:  # a trace that was loaded from a file
            return trace
        chosen = log_softmax(logits)[range(len(trace.next_ids)), trace.next_ids]
        return dataclasses.replace(trace, confidence=float(np.exp(chosen.mean())))

    def prompted(self, text: str, prefix: str = "", max_tokens: int = MAX_TRANSLATE_TOKENS) -> Trace:
        require_text(prefix, _("The prefix"))
        self.read(text, "a", 1, max_tokens)  # only to validate the text
        return self.reading(text, self.word_ids(prefix.strip(), True, max_tokens) if prefix.strip() else [])


def unsure_note() -> str:
    return _("The model is unsure of this translation.")
