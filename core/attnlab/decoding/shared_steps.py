"""A speed trick: the search on recorded graphs, with a key–value cache that a sentence's hypotheses share.

The plain steps reorder every key and value at every step, to follow the hypotheses. Here all hypotheses of a sentence
are queries against all its keys, and a mask shows each one its own ancestors.
"""

import threading
from collections.abc import Callable, Mapping
from importlib.util import find_spec
from typing import TYPE_CHECKING

import numpy as np

from attnlab.config import PAD, ModelConfig
from attnlab.decoding.hypotheses import Indices
from attnlab.decoding.numpy_steps import ArraySteps
from attnlab.model.in_numpy import NumpyTransformer, suits_numpy
from attnlab.trace import Array

if TYPE_CHECKING:
    from attnlab.model.in_onnx import Graphs

_SEEN, _HIDDEN = np.float32(0), np.float32(-np.inf)


class SharedSteps(ArraySteps):
    def __init__(self, graphs: "Graphs", source: Indices) -> None:
        self._graphs, self._length = graphs, 0
        self._source_mask = np.where(source != PAD, _SEEN, _HIDDEN)[:, None, None]
        self._ancestors = np.zeros((len(source), 1, 0), np.float32)  # [sentence, hypothesis, key]
        x = graphs.embed("encoder", source, np.arange(source.shape[1]))
        self._source = graphs.encode(x, self._source_mask.repeat(source.shape[1], axis=2))
        self._own = [each[:, :0] for each in self._source]

    def log_probabilities(self, tokens: Indices) -> Array:
        count, width = tokens.shape
        itself = np.where(np.eye(width, dtype=bool), _SEEN, _HIDDEN)[None].repeat(count, axis=0)
        self._ancestors = np.concatenate([self._ancestors, itself], axis=2)
        x = self._graphs.embed("decoder", tokens, np.array([self._length]))
        masks = self._ancestors[:, None], self._source_mask.repeat(width, axis=2)
        scores, *self._own = self._graphs.step(x, *masks, *self._source, *self._own)
        self._length += 1
        return scores

    def keep(self, sentences: Indices, parents: Indices) -> None:
        if len(sentences) < len(self._ancestors):
            moved = np.flatnonzero(sentences != np.arange(len(sentences)))  # only these need copying
            for caches in (self._own, self._source):
                for at, cache in enumerate(caches):
                    cache[moved] = cache[sentences[moved]]
                    caches[at] = cache[: len(sentences)]
            self._source_mask = self._source_mask[sentences]
        self._ancestors = self._ancestors[sentences[:, None], parents]


class Shortcut:
    """A model's graphs, recorded at first use. Its edited copies share this object."""

    def __init__(self, config: ModelConfig, weights: Callable[[], Mapping[str, Array]]) -> None:
        self._config, self._weights, self._lock = config, weights, threading.Lock()
        self._graphs: Graphs | None = None
        # RoPE turns each key by its place in the cache, which here is not its position.
        suits = suits_numpy(config) and config.positions != "rope"
        self.is_open = suits and find_spec("onnxruntime") is not None  # a browser lacks it

    def close(self) -> None:
        """For when the weights may change, since the graphs hold a copy."""
        self.is_open = False

    def steps(self, source: Indices) -> SharedSteps:
        from attnlab.model.in_onnx import Graphs

        with self._lock:
            self._graphs = self._graphs or Graphs(NumpyTransformer(self._config, self._weights()))
        return SharedSteps(self._graphs, source)
