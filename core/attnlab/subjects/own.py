"""One of the lab's own models: its configuration and vocabulary, whichever library runs it."""

from abc import abstractmethod
from collections.abc import Collection, Sequence
from functools import cached_property

from attnlab.config import MAX_TRANSLATE_TOKENS, UNK, ModelConfig
from attnlab.data.text import WORD_START
from attnlab.data.tokenizer import SPECIAL_TOKENS, Tokenizer
from attnlab.data.word_counts import WordCounts
from attnlab.decoding.sampling import Sampling
from attnlab.i18n import _
from attnlab.subjects.abilities import of_own_model
from attnlab.subjects.subject import Subject, require_length, require_text
from attnlab.trace import ATTENTIONS, Array, Site

_JOINER = "\U0010fffd"


def _heads(config: ModelConfig) -> dict[str, tuple[int, int]]:
    return {
        "encoder-decoder": dict.fromkeys(ATTENTIONS, (config.layers, config.heads)),
        "decoder-only": {"decoder": (config.layers, config.heads)},
        "lstm-attention": {"cross": (1, 1)},
        "gru-attention": {"cross": (1, 1)},
        "convolutional": {"cross": (config.layers, 1)},
    }.get(config.architecture, {})


class OwnModel(Subject):
    def __init__(self, name: str, config: ModelConfig, tokenizer: Tokenizer, words: WordCounts | None) -> None:
        super().__init__(name, of_own_model(config), _heads(config))
        self.config = config
        self.tokenizer = tokenizer
        self.words = words
        self.longest = config.longest_text + 1

    @abstractmethod
    def batch(self, sources: Array, targets: Array, record: Collection[Site]) -> dict[Site, Array]:
        """Records sites in one forward pass over a batch of padded ids. The arrays keep their batch axis."""

    @abstractmethod
    def continued(
        self, prompt: Sequence[int], tokens: int, sampling: Sampling, source: Sequence[int] = ()
    ) -> list[int]:
        """Up to `tokens` ids that are sampled after `prompt`. A translation of `source` may end sooner."""

    @abstractmethod
    def timed_steps(self, source: Sequence[int], target: Sequence[int]) -> tuple[Array, float]:
        """Seconds per step, with the key–value cache (row 0) and without (row 1), and the largest logit gap."""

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
