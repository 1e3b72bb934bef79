"""A speed trick: the NumPy pass, recorded as two graphs that ONNX Runtime runs in one call each.

For one sentence, the calls from Python cost more than the arithmetic. The pass runs once on symbols in place of arrays,
and each operation on a symbol adds a node to the graph.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # before the import, or it reports to its makers

import onnxruntime

from attnlab.model.in_numpy import NumpyTransformer, State
from attnlab.model.onnx_file import GraphFile
from attnlab.model.probe import Probe
from attnlab.trace import Array


@dataclass(frozen=True)
class _Symbol:
    recorder: "_Recorder"
    name: str

    def __add__(self, other: "_Symbol | Array") -> "_Symbol":
        return self.recorder.node("Add", self, other)


class _Recorder(NumpyTransformer):
    """Its vectors are [sentence, position, d_model] throughout, since Attention splits and joins the heads itself."""

    def __init__(self, network: NumpyTransformer) -> None:
        super().__init__(network.config, network.weights)
        self._file = GraphFile()

    def input(self, width: int | None = None) -> Any:
        """Vectors of this width, or else a mask."""
        return _Symbol(self, self._file.input([None, None, width] if width else [None] * 4))

    def node(self, operator: str, *inputs: _Symbol | Array, **attributes: int | float) -> Any:
        names = [each.name if isinstance(each, _Symbol) else self._file.constant(each) for each in inputs]
        return _Symbol(self, self._file.node(operator, names, attributes))

    def compiled(self, outputs: Sequence[Any]) -> "_Graph":
        return _Graph(self._file.content([each.name for each in outputs]))

    def _equation_1(self, q: Array, k: Array, v: Array, mask: Array, probe: Probe) -> Array:
        heads = self.config.heads
        return self.node("Attention", q, k, v, mask, q_num_heads=heads, kv_num_heads=heads, scale=self.scale)

    def _split(self, x: Array) -> Array:
        return x

    def _appended(self, earlier: Array, new: Array) -> Array:
        return self.node("Concat", earlier, new, axis=-2)

    def _activated(self, z: Array) -> Array:
        return self.node("Gelu" if self.config.feed_forward == "gelu" else "Relu", z)

    def _norm(self, name: str, x: Array) -> Array:
        return self.node("LayerNormalization", x, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def _times(self, x: Array, name: str) -> Array:
        return self.node("MatMul", x, self.weights[name].T)


class _Graph:
    """A call uses one core and releases Python's lock. A step is too short to share out, so batches are shared out."""

    def __init__(self, serialised: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.enable_mem_pattern = 1, False  # each step has new shapes
        self._session = onnxruntime.InferenceSession(serialised, options, providers=["CPUExecutionProvider"])
        self._names = [each.name for each in self._session.get_inputs()]

    def __call__(self, *inputs: Array) -> list[Array]:
        return self._session.run(None, dict(zip(self._names, inputs, strict=True)))


def _flat(state: State, kind: str) -> list[Array]:
    return [each for name, pair in state.cache.items() if kind in name for each in pair]


class Graphs:
    """Masks are [sentence, 1, query, key], and are added to the scores: 0 to attend, and −∞ not to.

    `encode(x, mask)` gives each layer's keys and values of the source.
    `step(x, mask, source_mask, *of_the_source, *own)` gives the log-probabilities, and the longer `own`.
    """

    def __init__(self, network: NumpyTransformer) -> None:
        self.embed, config = network.embed, network.config
        recorder = _Recorder(network)
        encoded = recorder.encoded(recorder.input(config.d_model), recorder.input())
        self.encode = recorder.compiled(_flat(encoded, "cross"))

        recorder = _Recorder(network)
        x, mask, state = recorder.input(config.d_model), recorder.input(), State(recorder.input())
        for name in (*encoded.cache, *(each.replace("cross", "self") for each in encoded.cache)):
            state.cache[name] = [recorder.input(config.heads * each) for each in (config.key_width, config.value_width)]
        logits = recorder.logits(recorder.stack("decoder", x, mask, state))
        self.step = recorder.compiled([recorder.node("LogSoftmax", logits), *_flat(state, "self")])
