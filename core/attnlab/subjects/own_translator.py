"""One of our models that was trained on pairs: text in, text or a trace out."""

import dataclasses
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import islice

from attnlab.config import BOS, EOS, ModelConfig
from attnlab.data.encoded import EncodedPair, cut_batches, padded
from attnlab.data.text import clean
from attnlab.data.vocabulary import Vocabulary
from attnlab.data.word_counts import WordCounts
from attnlab.decoding.hypotheses import FREE, OURS, Forced, Hypothesis, Indices, Turn, Watch
from attnlab.decoding.search import output_limits, search
from attnlab.decoding.shared_steps import Shortcut
from attnlab.i18n import _, joined
from attnlab.resources import naming_exhaustion, thread_count
from attnlab.subjects.own import OwnModel
from attnlab.subjects.searcher import Searcher, unsure_note
from attnlab.subjects.subject import PAPER_BEAM, beam_width, empty_text
from attnlab.trace import Trace

BATCH_TOKENS = 6000  # source tokens × beam in one search
SHARED_TOKENS = 3000  # the same on recorded graphs, where each core takes a batch
LEAST_COST = 12  # in tokens: however short a sentence is, its hypotheses each score the whole vocabulary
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
    def _own_search(
        self, source: Indices, beam: int, alpha: float, extra_tokens: int | None, forced: Forced, watch: Watch
    ) -> list[Hypothesis]:
        """On the network itself, with the edits."""

    def _open_shortcut(self) -> Shortcut | None:
        return self.shortcut if self.shortcut and self.shortcut.is_open and not self._edits else None

    def _beam_search(
        self,
        sources: Iterable[list[int]],
        beam: int,
        alpha: float,
        extra_tokens: int | None = None,
        forced: Forced = FREE,
        watch: Watch = None,
    ) -> list[Hypothesis]:
        source = padded([[*ids, EOS] for ids in sources])
        too_much = joined(
            _("The search is out of memory. Shorten the text."), _("Or lower {--beam}, or give {--device cpu}.")
        )
        with naming_exhaustion(too_much):
            if shortcut := self._open_shortcut():
                limits = output_limits(self.config, source, extra_tokens, forced)
                return search(shortcut.steps(source), limits, beam, alpha, forced, watch)
            return self._own_search(source, beam, alpha, extra_tokens, forced, watch)

    def search(self, sources: Sequence[list[int]], beam: int, extra_tokens: int | None = None) -> list[list[int]]:
        def searched(batch: Sequence[int]) -> dict[int, list[int]]:
            found = self._beam_search((sources[index] for index in batch), beam, self.length_penalty, extra_tokens)
            return {index: best.tokens for index, best in zip(batch, found, strict=True)}

        order = sorted((index for index, ids in enumerate(sources) if ids), key=lambda index: len(sources[index]))
        lengths, shares = [max(len(ids) + 1, LEAST_COST) for ids in sources], bool(self._open_shortcut())
        batches = cut_batches(order, lengths, (SHARED_TOKENS if shares else BATCH_TOKENS) // beam)
        if shares and len(batches) > 1:
            with ThreadPoolExecutor(thread_count()) as pool:
                results = list(pool.map(searched, batches[::-1]))  # the slowest first
        else:
            results = list(map(searched, batches))
        outputs = {index: ids for found in results for index, ids in found.items()}
        return [outputs.get(index, []) for index in range(len(sources))]

    def watched(self, text: str, beam: int, alpha: float, forced: Forced, watch: Callable[[Turn], None]) -> Hypothesis:
        return self._beam_search([self.encode(text, _("The text"))], beam, alpha, None, forced, watch)[0]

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
