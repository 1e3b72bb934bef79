"""The search's `Steps`, in NumPy."""

import numpy as np
from numpy.typing import NDArray

from attnlab.decoding.hypotheses import Indices
from attnlab.equations import log_softmax
from attnlab.model.in_numpy import NumpyTransformer
from attnlab.model.probe import Probe
from attnlab.trace import Array


class ArraySteps:
    def likeliest(self, scores: Array, count: int) -> tuple[NDArray[np.float32], Indices]:
        """A few passes of `argmax` are quicker than a partition."""
        rows = scores.reshape(-1, scores.shape[2])
        every, shape = np.arange(len(rows)), (len(rows), min(count, rows.shape[1]))
        gains, ids = np.empty(shape, np.float32), np.empty(shape, np.int64)
        for turn in range(shape[1]):
            ids[:, turn] = best = rows.argmax(axis=1)
            gains[:, turn] = rows[every, best]
            rows[every, best] = -np.inf
        return gains.reshape(*scores.shape[:2], -1), ids.reshape(*scores.shape[:2], -1)


class NumpySteps(ArraySteps):
    """With one row of the cache for each hypothesis. It takes any probe."""

    def __init__(self, network: NumpyTransformer, source: Indices, probe: Probe) -> None:
        self._network, self._probe, self._width = network, probe, 1
        self._state = network.encode(source, probe)

    def log_probabilities(self, tokens: Indices) -> Array:
        hidden = self._network.decode(tokens.reshape(-1, 1), self._state, self._probe)
        return log_softmax(self._network.logits(hidden, self._probe)).reshape(*tokens.shape, -1)

    def keep(self, sentences: Indices, parents: Indices) -> None:
        self._state.reorder((sentences[:, None] * self._width + parents).ravel())
        self._width = parents.shape[1]
