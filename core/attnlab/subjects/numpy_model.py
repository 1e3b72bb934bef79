"""One of the lab's own Transformers, run by NumPy."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from attnlab.config import BOS, EOS, ModelConfig
from attnlab.data.encoded import EncodedPair
from attnlab.data.vocabulary import Vocabulary
from attnlab.data.word_counts import WordCounts
from attnlab.decoding.hypotheses import FREE, Forced, Hypothesis, Indices, Watch
from attnlab.decoding.search import output_limits, search
from attnlab.equations import log_softmax
from attnlab.model.in_numpy import NumpyTransformer
from attnlab.model.probe import Probe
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
        self.network: NumpyTransformer = NumpyTransformer(config, weights)
        self.parts = Parts.of(config, {name: each.size for name, each in self.network.weights.items()})

    @property
    def vocabulary_size(self) -> int:
        return self.config.vocab_size

    def embeddings(self) -> Array:
        return self.network.weights["embedding.weight"]

    def parameter(self, name: str) -> Array | None:
        return self.network.weights.get(name)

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
    def _beam_search(
        self,
        source: Indices,
        beam: int,
        alpha: float,
        extra_tokens: int | None,
        forced: Forced = FREE,
        watch: Watch = None,
    ) -> list[Hypothesis]:
        limits = output_limits(self.config, source, extra_tokens, forced)
        return search(_Steps(self.network, source, self.probe()), limits, beam, alpha, forced, watch)

    def loss(self, examples: Sequence[EncodedPair]) -> float:
        total = 0.0
        for source, target in examples:
            logits = self.network(np.array([[*source, EOS]]), np.array([[BOS, *target]]), self.probe())[0]
            total -= float(log_softmax(logits)[range(len(logits)), [*target, EOS]].sum())
        return total


def numpy_model(
    name: str, config: ModelConfig, weights: Mapping[str, Array], tokenizer: Vocabulary, words: WordCounts | None = None
) -> NumpyTranslator | NumpyWriter:
    """For a `config` with no `lacking_parts`."""
    return (NumpyWriter if config.task == "continue" else NumpyTranslator)(name, config, weights, tokenizer, words)


def _in_its_type(change: Callable[[Array], Array], array: Array) -> Array:
    return np.asarray(change(array), array.dtype)


class _Steps:
    """The search's `Steps`, with one row of the cache for each hypothesis."""

    def __init__(self, network: NumpyTransformer, source: Indices, probe: Probe) -> None:
        self._network, self._probe, self._width = network, probe, 1
        self._state = network.encode(source, probe)

    def log_probabilities(self, tokens: Indices) -> Array:
        hidden = self._network.decode(tokens.reshape(-1, 1), self._state, self._probe)
        return log_softmax(self._network.logits(hidden, self._probe)).reshape(*tokens.shape, -1)

    def likeliest(self, scores: Array, count: int) -> tuple[NDArray[np.float32], Indices]:
        """A few passes of `argmax` are quicker than a partition."""
        rows = scores.reshape(-1, scores.shape[2])
        every, gains, ids = np.arange(len(rows)), [], []
        for _turn in range(min(count, rows.shape[1])):
            ids.append(best := rows.argmax(axis=1))
            gains.append(rows[every, best])
            rows[every, best] = -np.inf
        shape = *scores.shape[:2], -1
        return np.stack(gains, axis=1).reshape(shape), np.stack(ids, axis=1).reshape(shape)

    def keep(self, sentences: Indices, parents: Indices) -> None:
        self._state.reorder((sentences[:, None] * self._width + parents).ravel())
        self._width = parents.shape[1]
