"""A Hugging Face encoder–decoder, under the lab's own beam search."""

import dataclasses
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from attnlab.config import EXTRA_TOKENS, MAX_TRANSLATE_TOKENS, ModelConfig
from attnlab.data.encoded import EncodedPair, cut_batches
from attnlab.data.text import UNKNOWN_MARK, clean, without_invisible
from attnlab.decoding.hypotheses import FREE, Forced, Hypothesis, Specials, Turn
from attnlab.decoding.search import search
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.subjects.abilities import Ability
from attnlab.subjects.hub.labels import labels_of
from attnlab.subjects.hub.model import HubModel
from attnlab.subjects.hub.steps import HubSteps
from attnlab.subjects.hub.wiring import Wiring, probing
from attnlab.subjects.searcher import Searcher
from attnlab.subjects.subject import PAPER_BEAM, beam_width, empty_text, require_length, require_text
from attnlab.trace import Trace

BATCH_TOKENS = 1000  # source tokens × beam in one search
_TRANSLATING_FAMILIES = "marian", "m2m_100", "mbart", "nllb-moe", "fsmt"
_IGNORED = -100  # the label that cross_entropy ignores
# T5's task prefixes, and the sentinel tokens of its pretraining.
_T5_TASK = re.compile(
    r"\s*(translate [^:]{1,40}|summari[sz]e|question|(cola|mnli|mrpc|qnli|qqp|rte|sst2|stsb|cb|copa|multirc|record|wic"
    r"|wsc)( \w+)?)\s*:|.*<extra_id_\d",
    re.IGNORECASE | re.DOTALL,
)


def _german_prefix(config: Any) -> str:
    """FLAN-T5 inherits T5's prefix setting but needs no prefix. Its gated activation tells it apart from T5."""
    task = (getattr(config, "task_specific_params", None) or {}).get("translation_en_to_de", {})
    return "" if getattr(config, "is_gated_act", False) else str(task.get("prefix", ""))


class HubTranslator(HubModel, Searcher):
    length_penalty = ModelConfig.length_penalty

    def __init__(self, name: str, network: Any, tokenizer: Any, wiring: Wiring, role: str, writes: bool) -> None:
        super().__init__(name, network, tokenizer, wiring, role, writes)
        settings = network.generation_config
        start = tokenizer.pad_token_id if settings.decoder_start_token_id is None else settings.decoder_start_token_id
        self.specials = Specials(start, tokenizer.eos_token_id, unwritten=0)
        self._opening = [each for each in [settings.forced_bos_token_id] if each is not None]  # mBART's language
        self._prefix = _german_prefix(network.config)

    def prefix_for(self, text: str) -> str:
        return "" if _T5_TASK.match(text) else self._prefix

    def translates_language(self, text: str) -> bool:
        asked = (self.prefix_for(text) + text).lstrip().lower().startswith("translate ")
        return asked or self.network.config.model_type in _TRANSLATING_FAMILIES

    def stream(self, texts: Iterable[str], beam: int = PAPER_BEAM, at_once: int = 1) -> Iterator[str]:
        if Ability.TRANSLATE not in self.abilities:
            yield from super().stream(texts)
        beam = beam_width(beam)
        for number, text in enumerate(texts, 1):
            ids = self._source(text, _("Line {number}").format(number=number))
            yield self.decode(self.search([ids], beam)[0]) if clean(text) else ""

    def read(self, text: str, target: str | None, beam: int, max_tokens: int) -> Trace:
        ids = self._source(text, _("The text"), max_tokens)
        if not clean(text) or not ids:
            raise empty_text()
        if not clean(target := without_invisible(target or "")):
            return self.reading(text, self.search([ids], beam)[0])
        return self.reading(text, self._target(target, max_tokens), target)

    def reading(self, text: str, target_ids: Sequence[int], target: str | None = None) -> Trace:
        text, ids = without_invisible(text), self._source(text, _("The text"))
        written = [self.specials.start, *target_ids, self.specials.end]
        labels = labels_of(self.tokenizer, ids, self.prefix_for(text) + text)
        after = labels_of(self.tokenizer, written, shown := target or self.decode(target_ids))
        notes = [self.unseen_note(f"{text} {target or ''}")]
        tokens, numbers = (labels, after[:-1], after[1:]), (ids, written[:-1], written[1:])
        return self._trace(text, shown, tokens, numbers, notes)

    def example(self, source: str, target: str) -> EncodedPair | None:
        try:
            ids = self._source(source, ""), self._target(target)
        except LabError:
            return None
        return ids if clean(source) and clean(target) else None

    def search(self, sources: Sequence[list[int]], beam: int, extra_tokens: int | None = None) -> list[list[int]]:
        extra_tokens = EXTRA_TOKENS if extra_tokens is None else extra_tokens
        batches = cut_batches(range(len(sources)), list(map(len, sources)), BATCH_TOKENS // beam)
        found = (
            self._search([sources[at] for at in each], beam, self.length_penalty, extra_tokens) for each in batches
        )
        return [hypothesis.tokens for batch in found for hypothesis in batch]

    def watched(self, text: str, beam: int, alpha: float, forced: Forced, watch: Callable[[Turn], None]) -> Hypothesis:
        return self._search([self._source(text, _("The text"))], beam, alpha, EXTRA_TOKENS, forced, watch)[0]

    @torch.no_grad()
    def loss(self, examples: Sequence[EncodedPair]) -> float:
        total, lengths = 0.0, [max(map(len, each)) + 1 for each in examples]
        for batch in cut_batches(range(len(examples)), lengths, BATCH_TOKENS):
            sources, targets = zip(*(examples[at] for at in batch), strict=True)
            source, mask = self._padded_source(sources)
            read = self._padded([[self.specials.start, *each] for each in targets], self.specials.end)
            expected = self._padded([[*each, self.specials.end] for each in targets], _IGNORED)
            with probing(self._wiring, self.probe()):
                logits = self.network(input_ids=source, attention_mask=mask, decoder_input_ids=read).logits
            total += float(functional.cross_entropy(logits.flatten(0, 1), expected.flatten(), reduction="sum"))
        return total

    def decode(self, ids: Sequence[int]) -> str:
        """Shows a mark for the unknown token, which `transformers` would drop with the other special tokens."""
        skipped = set(self.tokenizer.all_special_ids) - {self._unknown}
        text = self.tokenizer.decode([each for each in ids if each not in skipped], clean_up_tokenization_spaces=False)
        return text if self._unknown is None else text.replace(self.tokenizer.unk_token, UNKNOWN_MARK)

    @torch.inference_mode()
    def _search(
        self,
        sources: Sequence[list[int]],
        beam: int,
        alpha: float,
        extra_tokens: int,
        forced: Forced = FREE,
        watch: Callable[[Turn], None] | None = None,
    ) -> list[Hypothesis]:
        forced = dataclasses.replace(forced, ids=[*forced.ids, *self._opening[len(forced.ids) :]])
        limits = np.array([len(each) + extra_tokens for each in sources]).clip(min=len(forced.ids) + 1)
        with probing(self._wiring, probe := self.probe()):
            steps = HubSteps(self.network, *self._padded_source(sources), probe)
            return search(steps, limits.clip(max=self.longest), beam, alpha, forced, watch, self.specials)

    def _source(self, text: str, what: str, limit: int = MAX_TRANSLATE_TOKENS) -> list[int]:
        require_text(text, what)
        return self._encode(self.prefix_for(text) + text, what, limit)

    def _target(self, target: str, limit: int = MAX_TRANSLATE_TOKENS) -> list[int]:
        ids = self.tokenizer(text_target=target, verbose=False)["input_ids"]
        require_length(len(ids), _("The target"), min(limit, self.longest))
        return ids[:-1] if ids[-1:] == [self.specials.end] else ids

    def _padded(self, rows: Sequence[Sequence[int]], filler: int) -> Tensor:
        return pad_sequence([torch.tensor(each) for each in rows], True, filler).to(self.device)

    def _padded_source(self, sources: Sequence[list[int]]) -> tuple[Tensor, Tensor]:
        """The ids, and the mask that hides their padding."""
        return self._padded(sources, self.tokenizer.pad_token_id or 0), self._padded(
            [[1] * len(each) for each in sources], 0
        )
