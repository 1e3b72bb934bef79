"""One of our models that was trained on pairs: text in, text or a trace out."""

import dataclasses
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice

from attnlab.config import BOS, EOS, ModelConfig
from attnlab.data.encoded import EncodedPair, cut_batches, padded
from attnlab.data.text import clean
from attnlab.data.vocabulary import Vocabulary
from attnlab.data.word_counts import WordCounts
from attnlab.decoding.hypotheses import FREE, OURS, Forced, Hypothesis, Indices, Turn, Watch
from attnlab.i18n import _
from attnlab.subjects.own import OwnModel
from attnlab.subjects.searcher import Searcher, unsure_note
from attnlab.subjects.subject import PAPER_BEAM, beam_width, empty_text
from attnlab.trace import Trace

BATCH_TOKENS = 6000  # source tokens × beam in one search
LINES_AT_ONCE = 512
NAMED_WORDS = 8
FEWEST_WORD_PIECES = 40  # a natural-language vocabulary has at least this many; the toy tasks have fewer
LENGTH_EXPONENT = 0.15  # chosen on validation sentences


def adjusted_confidence(trace: Trace) -> float:
    """Corrects for length: a long sentence has more valid translations, so its confidence is naturally lower."""
    return (1.0 if trace.confidence is None else trace.confidence) * len(trace.next_ids) ** LENGTH_EXPONENT


class OwnTranslator(OwnModel, Searcher):
    specials = OURS

    def __init__(self, name: str, config: ModelConfig, tokenizer: Vocabulary, words: WordCounts | None) -> None:
        super().__init__(name, config, tokenizer, words)
        self.length_penalty = config.length_penalty

    def stream(self, texts: Iterable[str], beam: int = PAPER_BEAM, at_once: int = LINES_AT_ONCE) -> Iterator[str]:
        beam = beam_width(beam)
        numbered = enumerate(texts, 1)
        while chunk := list(islice(numbered, at_once)):
            sources = [self.encode(text, _("Line {number}").format(number=number)) for number, text in chunk]
            yield from map(self.tokenizer.decode, self.search(sources, beam))

    @abstractmethod
    def _beam_search(
        self,
        source: Indices,
        beam: int,
        alpha: float,
        extra_tokens: int | None,
        forced: Forced = FREE,
        watch: Watch = None,
    ) -> list[Hypothesis]:
        """`source` is a padded batch."""

    def search(self, sources: Sequence[list[int]], beam: int, extra_tokens: int | None = None) -> list[list[int]]:
        outputs: list[list[int]] = [[] for _source in sources]
        order = sorted((index for index, ids in enumerate(sources) if ids), key=lambda index: len(sources[index]))
        for batch in cut_batches(order, [len(ids) + 1 for ids in sources], BATCH_TOKENS // beam):
            source = padded([[*sources[index], EOS] for index in batch])
            for index, best in zip(
                batch, self._beam_search(source, beam, self.length_penalty, extra_tokens), strict=True
            ):
                outputs[index] = best.tokens
        return outputs

    def watched(self, text: str, beam: int, alpha: float, forced: Forced, watch: Callable[[Turn], None]) -> Hypothesis:
        return self._beam_search(padded([[*self.encode(text, _("The text")), EOS]]), beam, alpha, None, forced, watch)[
            0
        ]

    def example(self, source: str, target: str) -> EncodedPair | None:
        ids = self.tokenizer.encode(source), self.tokenizer.encode(target)
        return ids if all(0 < len(side) <= self.config.longest_text for side in ids) else None

    def decode(self, ids: Sequence[int]) -> str:
        return self.tokenizer.decode(ids)

    def doubt(self, text: str) -> str | None:
        if not self.words:
            return None
        notes = []
        if self.words.is_foreign(text):
            notes.append(
                _("This does not look like English, which is all that the model reads.")
                if self.words.reads_english
                else _("This does not look like the language that the model reads.")
            )
        unseen = set(self.unseen(text))  # unseen characters get their own note
        if rare := [word for word in self.words.rare(text) if not unseen.issuperset(word)]:
            listed = ", ".join(rare[:NAMED_WORDS]) + (" …" if len(rare) > NAMED_WORDS else "")
            notes.append(_("In training it hardly saw: {words}.").format(words=listed))
        return " ".join(notes) or None

    def translates_language(self, text: str) -> bool:
        return self._knows_language

    @cached_property
    def _knows_language(self) -> bool:
        with_letters = sum(any(map(str.isalpha, piece)) for piece in self.tokenizer.pieces)
        return with_letters >= FEWEST_WORD_PIECES and "▁(NP" not in self.tokenizer.pieces  # not a parser

    def with_output_notes(self, trace: Trace) -> Trace:
        if self.words and adjusted_confidence(trace) < self.words.least_confidence:
            trace = dataclasses.replace(trace, notes=(*trace.notes, unsure_note()))
        return super().with_output_notes(trace)

    def read(self, text: str, target: str | None, beam: int, max_tokens: int) -> Trace:
        if not (source_ids := self.encode(text, _("The text"), max_tokens)):
            raise empty_text()
        if target and (target_ids := self.encode(target, _("The target"), max_tokens)):
            return self.reading(text, target_ids, target)
        return self.reading(text, self.search([source_ids], beam)[0])

    def reading(self, text: str, target_ids: Sequence[int], target: str | None = None) -> Trace:
        """A trace of `text` and `target_ids`, without arrays. `target` is the text that the ids encode, if known."""
        labels = self.tokenizer.labels(target) if target else list(map(self.token, target_ids))
        target = target or self.tokenizer.decode(target_ids)
        source_labels, notes = self.tokenizer.labels(text), (self.unseen_note(text + target), self.doubt(text))
        one_stack = self.config.has_one_stack
        return Trace(
            model=self.name,
            source=clean(text),
            target=clean(target),
            source_tokens=[] if one_stack else [*source_labels, self.token(EOS)],
            target_tokens=[*source_labels * one_stack, self.token(BOS), *labels],
            next_tokens=[*labels, self.token(EOS)],
            layers=self.config.layers,
            arrays={},
            notes=tuple(filter(None, notes)),
            source_ids=(*self.tokenizer.encode(text), EOS),
            target_ids=(BOS, *target_ids),
            next_ids=(*target_ids, EOS),
        )
