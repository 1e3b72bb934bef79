"""One of the lab's own models: its configuration and vocabulary, whichever library runs it."""

import time
from abc import abstractmethod
from collections.abc import Callable, Collection, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from attnlab.config import BOS, EOS, MAX_TRANSLATE_TOKENS, UNK, ModelConfig
from attnlab.data.text import WORD_START
from attnlab.data.vocabulary import SPECIAL_TOKENS, Vocabulary
from attnlab.data.word_counts import WordCounts
from attnlab.decoding.continuation import continuation
from attnlab.decoding.sampling import Sampling, token_count
from attnlab.decoding.shared_steps import Shortcut
from attnlab.i18n import _
from attnlab.model.probe import NO_PROBE, Probe
from attnlab.subjects.abilities import of_own_model
from attnlab.subjects.probed import Probed
from attnlab.subjects.subject import require_length, require_text
from attnlab.trace import ATTENTIONS, Array, Site, Trace

_JOINER = "\U0010fffd"


def _heads(config: ModelConfig) -> dict[str, tuple[int, int]]:
    return {
        "encoder-decoder": dict.fromkeys(ATTENTIONS, (config.layers, config.heads)),
        "decoder-only": {"decoder": (config.layers, config.heads)},
        "lstm-attention": {"cross": (1, 1)},
        "gru-attention": {"cross": (1, 1)},
        "convolutional": {"cross": (config.layers, 1)},
    }.get(config.architecture, {})


class OwnModel(Probed):
    _network: Any  # with the methods of `model.network.Network`
    folder: Path | None = None  # that it was read from
    shortcut: Shortcut | None = None  # only while its weights are those of that folder

    def __init__(self, name: str, config: ModelConfig, tokenizer: Vocabulary, words: WordCounts | None) -> None:
        super().__init__(name, of_own_model(config), _heads(config))
        self.config = config
        self.tokenizer = tokenizer
        self.words = words
        self.longest = config.longest_text + 1

    @property
    def network(self) -> Any:
        """Whoever takes it may change it, and the shortcut's copy of the weights would then be stale."""
        if self.shortcut:
            self.shortcut.close()
        return self._network

    @abstractmethod
    def arrays(self) -> dict[str, Array]:
        """The weights, to read and not to change."""

    @abstractmethod
    def _tokens(self, ids: ArrayLike) -> Any:
        """As the network takes them."""

    def forward(self, trace: Trace, probe: Probe, copies: int = 1, last: bool = False) -> Any:
        # A trace that was loaded from a file has token labels, but no ids.
        source = trace.source_ids or self.tokenizer.ids_of(trace.source_tokens) or [EOS]
        target = trace.target_ids or self.tokenizer.ids_of(trace.target_tokens) or [BOS]
        return self._network(self._tokens([source] * copies), self._tokens([target] * copies), probe)

    def batch(self, sources: Array, targets: Array, record: Collection[Site]) -> dict[Site, Array]:
        """Records sites in one forward pass over a batch of padded ids. The arrays keep their batch axis."""
        with self._inference():
            self._network(self._tokens(sources), self._tokens(targets), probe := self.probe(record))
            return {site: self._array(each) for site, each in probe.recorded.items()}

    def _reader(self, source: Sequence[int], probe: Probe) -> Callable[[Sequence[int]], Array]:
        """Encodes `source`. The result reads more of the output, and gives the next token's logits."""
        network = self._network
        state = network.encode(self._tokens([source]), probe)
        return lambda ids: self._array(
            network.logits(network.decode(self._tokens([ids]), state, probe)[:, -1:], probe)[0, 0]
        )

    def continued(
        self, prompt: Sequence[int], tokens: int, sampling: Sampling, source: Sequence[int] = ()
    ) -> list[int]:
        """Up to `tokens` ids that are sampled after `prompt`. A translation of `source` may end sooner."""
        self._require_positions(len(source), 1 + len(prompt) + token_count(tokens))
        with self._inference():
            reader = partial(self._reader, [*source, EOS])
            return continuation(self.config, reader, prompt, tokens, sampling, self.probe())

    def timed_steps(self, source: Sequence[int], target: Sequence[int]) -> tuple[Array, float]:
        """Seconds per step, with the key–value cache (row 0) and without (row 1), and the largest logit gap."""
        with self._inference():
            cached, seconds, gap = self._reader(source, NO_PROBE), np.zeros((2, len(target))), 0.0
            for step in range(len(target)):
                logits = []
                for way, (read, start) in enumerate(((cached, step), (self._reader(source, NO_PROBE), 0))):
                    started = time.perf_counter()
                    logits.append(read(target[start : step + 1]))
                    seconds[way, step] = time.perf_counter() - started
                gap = max(gap, float(np.abs(logits[0] - logits[1]).max()))
        return seconds, gap

    @cached_property
    def writes_characters(self) -> bool:
        return all(len(piece) == 1 for piece in self.tokenizer.pieces[SPECIAL_TOKENS:])

    def token(self, index: int) -> str:
        return self.tokenizer.pieces[index]

    def word_ids(self, word: str, spaced: bool, limit: int) -> list[int]:
        if not word and spaced:
            return self.tokenizer.ids_of([WORD_START])
        ids = self.encode(word, _("The word"), limit)
        if spaced:
            return ids
        joined = self.tokenizer.encode(_JOINER + word)  # an unknown character, after which no space is added
        return joined[joined.index(UNK) + 1 :] or ids

    def unseen(self, text: str) -> list[str]:
        return self.tokenizer.unseen(text)

    def encode(self, text: str, what: str, limit: int = MAX_TRANSLATE_TOKENS) -> list[int]:
        require_text(text, what)
        ids = self.tokenizer.encode(text)
        require_length(len(ids), what, min(limit, self.config.longest_text))
        return ids
