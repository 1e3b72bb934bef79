"""One of our models that was trained on pairs: text in, text or a trace out."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

import torch
from torch.nn import functional

from attnlab.config import BOS, EOS, PAD
from attnlab.data.batching import Batch, cut_batches, group_by_length, pad
from attnlab.data.encoded import EncodedPair
from attnlab.data.text import clean
from attnlab.data.tokenizer import Tokenizer
from attnlab.data.word_counts import WordCounts
from attnlab.decoding.beam import beam_search
from attnlab.decoding.hypotheses import OURS, Forced, Hypothesis, Turn
from attnlab.decoding.packed import Packed, packed_if_possible
from attnlab.devices import naming_exhaustion
from attnlab.i18n import _, joined
from attnlab.model.network import Network
from attnlab.subjects.searcher import Searcher, unsure_note
from attnlab.subjects.subject import PAPER_BEAM, beam_width, empty_text
from attnlab.subjects.torch_model import TorchModel
from attnlab.trace import Trace

BATCH_TOKENS = 6000  # source tokens × beam in one search
LINES_AT_ONCE = 512
LOSS_TOKENS, NAMED_WORDS = 1000, 8
FEWEST_WORD_PIECES = 40  # a natural-language vocabulary has at least this many; the toy tasks have fewer
LENGTH_EXPONENT = 0.15  # chosen on validation sentences


def adjusted_confidence(trace: Trace) -> float:
    """Corrects for length: a long sentence has more valid translations, so its confidence is naturally lower."""
    return (1.0 if trace.confidence is None else trace.confidence) * len(trace.next_ids) ** LENGTH_EXPONENT


class Translator(TorchModel, Searcher):
    specials = OURS

    def __init__(self, name: str, network: Network, tokenizer: Tokenizer, words: WordCounts | None = None) -> None:
        super().__init__(name, network, tokenizer, words)
        self.length_penalty = network.config.length_penalty
        with_letters = sum(any(map(str.isalpha, piece)) for piece in tokenizer.pieces)
        self._knows_language = with_letters >= FEWEST_WORD_PIECES and "▁(NP" not in tokenizer.pieces  # not a parser

    def stream(self, texts: Iterable[str], beam: int = PAPER_BEAM, at_once: int = LINES_AT_ONCE) -> Iterator[str]:
        beam = beam_width(beam)
        numbered = enumerate(texts, 1)
        while chunk := list(islice(numbered, at_once)):
            sources = [self.encode(text, _("Line {number}").format(number=number)) for number, text in chunk]
            yield from map(self.tokenizer.decode, self.search(sources, beam))

    def search(self, sources: Sequence[list[int]], beam: int, extra_tokens: int | None = None) -> list[list[int]]:
        outputs: list[list[int]] = [[] for _source in sources]
        model = self._for_search()
        too_much = joined(
            _("The search is out of memory. Shorten the text."), _("Or lower {--beam}, or give {--device cpu}.")
        )
        order = sorted((index for index, ids in enumerate(sources) if ids), key=lambda index: len(sources[index]))
        for batch in cut_batches(order, [len(ids) + 1 for ids in sources], BATCH_TOKENS // beam):
            source = pad([[*sources[index], EOS] for index in batch], self.device)
            with naming_exhaustion(too_much):
                found = beam_search(model, source, beam, self.length_penalty, extra_tokens, self.probe())
            for index, hypothesis in zip(batch, found, strict=True):
                outputs[index] = hypothesis.tokens
        return outputs

    def watched(self, text: str, beam: int, alpha: float, forced: Forced, watch: Callable[[Turn], None]) -> Hypothesis:
        source = pad([[*self.encode(text, _("The text")), EOS]], self.device)
        return beam_search(self._for_search(), source, beam, alpha, probe=self.probe(), forced=forced, watch=watch)[0]

    def example(self, source: str, target: str) -> EncodedPair | None:
        ids = self.tokenizer.encode(source), self.tokenizer.encode(target)
        return ids if all(0 < len(side) <= self.config.longest_text for side in ids) else None

    @torch.no_grad()
    def loss(self, examples: Sequence[EncodedPair]) -> float:
        total = 0.0
        for batch in (Batch.of(each, self.device) for each in group_by_length(examples, LOSS_TOKENS)):
            logits, expected = self.network(batch.source, batch.target, self.probe()), batch.expected.flatten()
            total += float(functional.cross_entropy(logits.flatten(0, 1), expected, ignore_index=PAD, reduction="sum"))
        return total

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

    def with_output_notes(self, trace: Trace) -> Trace:
        if self.words and adjusted_confidence(trace) < self.words.least_confidence:
            trace = dataclasses.replace(trace, notes=(*trace.notes, unsure_note()))
        return super().with_output_notes(trace)

    def _for_search(self) -> Network | Packed:
        return self.network if self._edits else packed_if_possible(self.network)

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
