"""A Hugging Face model as a subject."""

import copy
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

import torch
from torch import Tensor

from attnlab.config import MAX_TRANSLATE_TOKENS
from attnlab.data.text import WORD_START, clean, on_one_line, without_invisible
from attnlab.decoding.sampling import Sampling, token_count
from attnlab.devices import alone_on
from attnlab.i18n import _
from attnlab.model.network import Logits
from attnlab.model.probe import Probe
from attnlab.subjects.abilities import Ability, of_hub_model
from attnlab.subjects.examples import Example
from attnlab.subjects.hub.catalogue import hub_examples
from attnlab.subjects.hub.labels import label_of, labels_of
from attnlab.subjects.hub.sampling import samples
from attnlab.subjects.hub.wiring import Wiring, probing
from attnlab.subjects.subject import empty_text, require_length, require_text
from attnlab.subjects.torch_subject import TorchSubject
from attnlab.trace import Trace

SHOWN_TOKENS = 10


def _reserved_positions(network: Any) -> int:
    """RoBERTa and related models number positions from the padding token's id + 1."""
    table = getattr(getattr(network.base_model, "embeddings", None), "position_embeddings", None)
    return 0 if (padding := getattr(table, "padding_idx", None)) is None else padding + 1


class HubModel(TorchSubject):
    def __init__(self, name: str, network: Any, tokenizer: Any, wiring: Wiring, role: str, writes: bool) -> None:
        super().__init__(
            name,
            of_hub_model(role if writes else None, bool(wiring.parts), bool(tokenizer.chat_template)),
            wiring.heads,
        )
        self._network = network
        self.tokenizer = tokenizer
        self._wiring = wiring
        self.parts = wiring.parts
        self._role = role
        positions = getattr(network.config, "max_position_embeddings", None) or MAX_TRANSLATE_TOKENS
        self.longest = min(positions - _reserved_positions(network), tokenizer.model_max_length)
        self._unknown = None if tokenizer.unk_token_id == tokenizer.eos_token_id else tokenizer.unk_token_id

    @property
    def device(self) -> torch.device:
        return self.network.device

    def private_copy(self) -> Self:
        other = copy.copy(self)
        other._network, other._wiring = copy.deepcopy((self.network, self._wiring))  # the wiring refers to modules
        return other

    def token(self, index: int) -> str:
        return label_of(self.tokenizer, index)

    def embedding_table(self) -> Tensor:
        return self.network.get_input_embeddings().weight[: len(self.tokenizer)]

    def unseen(self, text: str) -> list[str]:
        ids = self.tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]
        if self._unknown not in ids:
            return []
        labelled = zip(labels_of(self.tokenizer, ids, text), ids, strict=True)
        return list(dict.fromkeys(label.lstrip(WORD_START) for label, index in labelled if index == self._unknown))

    def space_note(self, text: str) -> str | None:
        note = _("This model puts a space at the start of a word, so one at the end of the text confuses it.")
        return note if text.endswith(" ") and Ability.CONTINUE in self.abilities else None

    def read(self, text: str, target: str | None, beam: int, max_tokens: int) -> Trace:
        """A decoder reads a `target` as more text, and an encoder as the second sentence of a pair."""
        text, target = without_invisible(text), without_invisible(target or "") if clean(target or "") else ""
        whole = f"{text} {target}" if target else text
        pair = self._pair(text, target)
        ids = pair["input_ids"] if pair else self._encode(whole, _("The text"), max_tokens)
        require_length(len(ids), _("The text"), min(max_tokens, self.longest))
        if not clean(text) or not ids:
            raise empty_text()
        if pair and 1 in (sentences := pair.sequence_ids()):
            cut = sentences.index(1)
            labels = labels_of(self.tokenizer, ids[:cut], text) + labels_of(self.tokenizer, ids[cut:], target)
        else:
            labels = labels_of(self.tokenizer, ids, whole)
        notes = [self.unseen_note(whole)]
        if self._role == "continue":
            return self._trace(text, target, ([], labels, [*labels[1:], ""]), ([], ids, [*ids[1:], -1]), notes)
        hidden = [-1 if each == self.tokenizer.mask_token_id else each for each in ids]
        return self._trace(text, target, (labels, [], labels), (ids, [], hidden), notes)

    def _pair(self, text: str, target: str) -> Any:
        if self._role != "fill" or not target:
            return None
        return self.tokenizer(text, target, return_token_type_ids=True, verbose=False)

    def _trace(
        self,
        text: str,
        target: str,
        tokens: tuple[list[str], list[str], list[str]],
        ids: tuple[list[int], list[int], list[int]],
        notes: Iterable[str | None],
    ) -> Trace:
        """`tokens` and `ids` are those of the source, the target, and what is to be predicted."""
        layers = max(count for count, _heads in self.heads.values())
        source, read, expected = map(tuple, ids)
        return Trace(self.name, text, target, *tokens, layers, {}, tuple(filter(None, notes)), source, read, expected)

    def forward(self, trace: Trace, probe: Probe, copies: int = 1, last: bool = False) -> Logits:
        sides = [self._tensor(ids).repeat(copies, 1) for ids in (trace.source_ids, trace.target_ids) if ids]
        inputs = dict(zip(("input_ids", "decoder_input_ids"), sides, strict=False))
        if getattr(self.network.config, "type_vocab_size", 0) > 1 and (pair := self._pair(trace.source, trace.target)):
            inputs["token_type_ids"] = self._tensor(pair["token_type_ids"]).repeat(copies, 1)
        with probing(self._wiring, probe):
            logits = self.network(**inputs, **{"logits_to_keep": 1} if last and self._role == "continue" else {}).logits
        return probe.within(stack="encoder" if self._role == "fill" else "decoder")("logits", logits)

    def output(self, text: str) -> str:
        if Ability.CONTINUE in self.abilities:
            room = self.longest - len(self._encode(text, _("The text")))
            return on_one_line(self.generate(text, min(SHOWN_TOKENS, room), temperature=0)[len(text) :])
        if Ability.FILL in self.abilities and self.tokenizer.mask_token in text:
            trace, mask = self.trace(text), self.tokenizer.mask_token
            for index, token in zip(trace.source_ids, trace.next_tokens, strict=True):
                if index == self.tokenizer.mask_token_id:
                    text = text.replace(mask, token.lstrip(WORD_START), 1)
            return text
        return super().output(text) if Ability.TRANSLATE in self.abilities else ""

    def _continuation(self, text: str, tokens: int, sampling: Sampling) -> str:
        if not (ids := self._encode(text, _("The text"))):
            raise empty_text()
        return self.spelled([*ids, *self.continued(ids, tokens, sampling)])[len(self.spelled(ids)) :]

    def _answer(self, question: str, tokens: int, sampling: Sampling) -> str:
        return self.spelled(self.continued(self.chat_ids(question), tokens, sampling)).strip()

    def chat_ids(self, question: str) -> list[int]:
        """The ids of the question in the model's chat template, which already includes any start token."""
        require_text(question, _("The question"))
        if not clean(question):
            raise empty_text()
        turns = [{"role": "user", "content": without_invisible(question)}]
        text = self.tokenizer.apply_chat_template(turns, add_generation_prompt=True, tokenize=False)
        ids = self.tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]
        require_length(len(ids), _("The question"), min(MAX_TRANSLATE_TOKENS, self.longest))
        return ids

    def continued(self, prompt: Sequence[int], tokens: int, sampling: Sampling) -> list[int]:
        last = deque(self.samples(prompt, tokens, [sampling]), maxlen=1)
        return last[0][0] if last else []

    def samples(self, prompt: Sequence[int], tokens: int, samplings: Sequence[Sampling]) -> Iterator[list[list[int]]]:
        require_length(len(prompt) + token_count(tokens), _("The text with its continuation"), self.longest)
        self._require_positions(0, len(prompt) + tokens)
        with alone_on(self.device):
            yield from samples(self.network, self._wiring, self.probe(), prompt, token_count(tokens), samplings)

    def examples(self) -> list[Example]:
        return hub_examples(
            self.network.config.model_type, self.abilities, self.tokenizer.mask_token, self.prefix_for("")
        )

    def _encode(self, text: str, what: str, limit: int = MAX_TRANSLATE_TOKENS) -> list[int]:
        require_text(text, what)
        ids = self.tokenizer(without_invisible(text), verbose=False)["input_ids"]
        require_length(len(ids), what, min(limit, self.longest))
        return ids

    def word_ids(self, word: str, spaced: bool, limit: int) -> list[int]:
        """Tokenizes `word` after a dummy "=", since tokenizers treat the start of a text in different ways."""
        before, whole = (self._pieces(each) for each in ("=", "=" + (" " if spaced else "") + word))
        ids = whole[len(before) :] if whole[: len(before)] == before else self._pieces(word)
        require_length(len(ids), _("The word"), limit)
        return ids

    def _pieces(self, target: str) -> list[int]:
        return self.tokenizer(text_target=target, add_special_tokens=False, verbose=False)["input_ids"]

    def spelled(self, ids: Sequence[int]) -> str:
        return self.tokenizer.decode(ids, skip_special_tokens=True, clean_up_tokenization_spaces=False)

    def _tensor(self, ids: Sequence[int]) -> Tensor:
        return torch.tensor([ids], device=self.device)
