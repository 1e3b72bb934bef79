"""One of our encoder–decoders with its vocabulary: text in, text or a trace out."""

import dataclasses
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice

import torch

from attnlab.config import BOS, EOS, MAX_BEAM, MAX_TRANSLATE_TOKENS
from attnlab.data.batching import Batch, cut_batches, pad
from attnlab.data.text import clean
from attnlab.data.tokenizer import Tokenizer
from attnlab.decoding.beam import EXTRA_TOKENS, beam_search
from attnlab.decoding.packed import Packed, can_pack
from attnlab.devices import autocast, naming_exhaustion
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.model.probe import Edits, Probe
from attnlab.model.transformer import Transformer
from attnlab.trace import Array, Site, Trace

PAPER_BEAM = 4
BATCH_TOKENS = 6000  # source tokens × beam in one search
LINES_AT_ONCE = 512


class Translator:
    """It keeps nothing between calls, so any number of threads may share one."""

    def __init__(self, name: str, network: Transformer, tokenizer: Tokenizer, edits: Edits | None = None) -> None:
        self.name = name
        self.network = network
        self.tokenizer = tokenizer
        self.length_penalty = network.config.length_penalty
        self._edits = edits
        # Weights that still learn are packed anew for each search.
        self._packed = None if network.embedding.weight.requires_grad else self._for_search()

    def __repr__(self) -> str:
        return f"Translator({self.name!r}, device={str(self.device)!r})"

    @property
    def device(self) -> torch.device:
        return self.network.embedding.weight.device

    def edited(self, edits: Edits) -> "Translator":
        """A translator on the same weights that applies `edits` in every pass."""
        return Translator(self.name, self.network, self.tokenizer, edits)

    def translate(self, texts: Iterable[str], beam: int = PAPER_BEAM) -> list[str]:
        """One translation for each text. An empty text gives an empty translation."""
        if isinstance(texts, str):
            raise LabError(_("translate takes a list of texts. Write translate([text])."))
        return list(self.stream(texts, beam))

    def stream(self, texts: Iterable[str], beam: int = PAPER_BEAM, at_once: int = LINES_AT_ONCE) -> Iterator[str]:
        """`translate` in constant memory."""
        if type(beam) is not int or not 1 <= beam <= MAX_BEAM:
            raise LabError(
                _("The beam must be a whole number from 1 to {most}, not {beam!r}.").format(most=MAX_BEAM, beam=beam)
            )
        numbered = enumerate(texts, 1)
        while chunk := list(islice(numbered, at_once)):
            sources = [self._encode(text, _("Line {number}").format(number=number)) for number, text in chunk]
            yield from map(self.tokenizer.decode, self.search(sources, beam))

    def search(self, sources: Sequence[list[int]], beam: int, extra_tokens: int = EXTRA_TOKENS) -> list[list[int]]:
        """Ids in, ids out."""
        outputs: list[list[int]] = [[] for _source in sources]
        model = self._packed or self._for_search()
        too_much = _("The search is out of memory. Lower --beam, or give --device cpu.")
        order = sorted((index for index, ids in enumerate(sources) if ids), key=lambda index: len(sources[index]))
        for batch in cut_batches(order, [len(ids) + 1 for ids in sources], BATCH_TOKENS // beam):
            source = pad([[*sources[index], EOS] for index in batch], self.device)
            with autocast(self.device), naming_exhaustion(too_much):
                found = beam_search(model, source, beam, self.length_penalty, extra_tokens, Probe(edits=self._edits))
            for index, hypothesis in zip(batch, found, strict=True):
                outputs[index] = hypothesis.tokens
        return outputs

    def _for_search(self) -> Transformer | Packed:
        return Packed(self.network) if can_pack(self.network) and not self._edits else self.network

    def trace(
        self,
        text: str,
        target: str | None = None,
        *,
        record: Collection[str | Site] = (),
        beam: int = PAPER_BEAM,
        max_tokens: int = MAX_TRANSLATE_TOKENS,
    ) -> Trace:
        """One pass over `text` and `target`, by default the model's own translation, in float32.

        The trace holds the attention weights, and the sites that `record` names.
        """
        source_ids = self._encode(text, _("The text"), max_tokens)
        if not source_ids:
            raise LabError(_("The text is empty. Type a sentence."))
        target_ids = [] if target is None else self._encode(target, _("The target"), max_tokens)
        if target and target_ids:
            target_labels = self.tokenizer.labels(target)
        else:
            (target_ids,) = self.search([source_ids], beam)
            target, target_labels = self.tokenizer.decode(target_ids), [self.tokenizer.pieces[i] for i in target_ids]
        start, end = self.tokenizer.pieces[BOS], self.tokenizer.pieces[EOS]
        note = self.unseen_note(text + target)
        return Trace(
            model=self.name,
            source=clean(text),
            target=clean(target),
            source_tokens=[*self.tokenizer.labels(text), end],
            target_tokens=[start, *target_labels],
            next_tokens=[*target_labels, end],
            layers=self.network.config.layers,
            arrays=self._record(source_ids, target_ids, [record] if isinstance(record, str) else record),
            notes=(note,) if note else (),
        )

    def retrace(self, trace: Trace) -> Trace:
        """This model's attention on the very tokens of `trace`."""
        source_ids, target_ids = map(self.tokenizer.ids_of, (trace.source_tokens[:-1], trace.target_tokens[1:]))
        return dataclasses.replace(trace, arrays=self._record(source_ids, target_ids, ()))

    @torch.no_grad()
    def _record(self, source: list[int], target: list[int], record: Collection[str | Site]) -> dict[Site, Array]:
        probe, batch = Probe(["weights", *record], self._edits), Batch.of([(source, target)], self.device)
        self.network(batch.source, batch.target, probe)
        # Every site but the scale has a batch axis, here of one.
        return {site: (each[0] if each.dim() else each).cpu().numpy() for site, each in probe.recorded.items()}

    def unseen_note(self, text: str) -> str | None:
        if not (unseen := self.tokenizer.unseen(text)):
            return None
        listed = " ".join(each.replace(" ", "␣") for each in unseen[:20]) + " …" * (len(unseen) > 20)
        return _("The model never saw these characters, and reads them as an unknown token: {characters}").format(
            characters=listed
        )

    def _encode(self, text: str, what: str, limit: int = MAX_TRANSLATE_TOKENS) -> list[int]:
        if not isinstance(text, str):
            raise LabError(_("{what} must be a string, not {kind}.").format(what=what, kind=type(text).__name__))
        ids = self.tokenizer.encode(text)
        if len(ids) > limit:
            raise LabError(
                _("{what} has {count:,} tokens, and the limit is {limit:,}. Split it into sentences.").format(
                    what=what, count=len(ids), limit=limit
                )
            )
        return ids
