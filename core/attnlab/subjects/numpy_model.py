"""One of the lab's own Transformers, run by NumPy."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from attnlab.config import BOS, EOS, ModelConfig
from attnlab.data.encoded import EncodedPair
from attnlab.data.vocabulary import Vocabulary
from attnlab.data.word_counts import WordCounts
from attnlab.decoding.hypotheses import Forced, Hypothesis, Indices, Watch
from attnlab.decoding.numpy_steps import NumpySteps
from attnlab.decoding.search import output_limits, search
from attnlab.decoding.shared_steps import Shortcut
from attnlab.equations import log_softmax
from attnlab.model.in_numpy import NumpyTransformer
from attnlab.subjects.own import OwnModel
from attnlab.subjects.own_translator import OwnTranslator
from attnlab.subjects.own_writer import OwnWriter
from attnlab.subjects.parts import Parts
from attnlab.subjects.subject import Changes, Edits
from attnlab.trace import Array


class NumpyModel(OwnModel):
    def __init__(
        self,
        name: str,
        config: ModelConfig,
        weights: Mapping[str, Array],
        tokenizer: Vocabulary,
        words: WordCounts | None,
    ) -> None:
        super().__init__(name, config, tokenizer, words)
        self._network: NumpyTransformer = NumpyTransformer(config, weights)
        self.parts = Parts.of(config, {name: each.size for name, each in self._network.weights.items()})
        self.shortcut = Shortcut(config, self.arrays)

    @property
    def vocabulary_size(self) -> int:
        return self.config.vocab_size

    def embeddings(self) -> Array:
        return self._network.weights["embedding.weight"]

    def arrays(self) -> dict[str, Array]:
        return self._network.weights

    def parameter(self, name: str) -> Array | None:
        return self._network.weights.get(name)

    def _tokens(self, ids: ArrayLike) -> Array:
        return np.asarray(ids)

    def changed(self, changes: Changes) -> Self:
        return self.edited({site: partial(_in_its_type, change) for site, change in changes.items()})

    def with_edits(self, edits: Edits | None) -> Self:
        return self.changed(edits or {})

    def _require_positions(self, source: int, target: int) -> None:
        """Only PyTorch's edits name a position."""


class NumpyWriter(NumpyModel, OwnWriter):
    pass


class NumpyTranslator(NumpyModel, OwnTranslator):
    def _own_search(
        self, source: Indices, beam: int, alpha: float, extra_tokens: int | None, forced: Forced, watch: Watch
    ) -> list[Hypothesis]:
        limits = output_limits(self.config, source, extra_tokens, forced)
        return search(NumpySteps(self._network, source, self.probe()), limits, beam, alpha, forced, watch)

    def loss(self, examples: Sequence[EncodedPair]) -> float:
        total = 0.0
        for source, target in examples:
            logits = self._network(np.array([[*source, EOS]]), np.array([[BOS, *target]]), self.probe())[0]
            total -= float(log_softmax(logits)[range(len(logits)), [*target, EOS]].sum())
        return total


def numpy_model(
    name: str, config: ModelConfig, weights: Mapping[str, Array], tokenizer: Vocabulary, words: WordCounts | None = None
) -> NumpyTranslator | NumpyWriter:
    """For a `config` with no `lacking_parts`."""
    return (NumpyWriter if config.task == "continue" else NumpyTranslator)(name, config, weights, tokenizer, words)


def _in_its_type(change: Callable[[Array], Array], array: Array) -> Array:
    return np.asarray(change(array), array.dtype)
