"""The paper's forward pass in NumPy: for a browser, which has no PyTorch, and for a quick start.

It reads the PyTorch model's weights by their names, and shows a probe the same sites. Tests hold the two equal.
"""

import math
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from attnlab.config import PAD, ModelConfig
from attnlab.equations import rope, sinusoids, softmax, standardised
from attnlab.model.counting import parameter_count
from attnlab.model.probe import NO_PROBE, Probe
from attnlab.trace import Array

# Beside the paper's parts: those of GPT, and those that the races leave out.
OTHER_PARTS = {
    "architecture": ("decoder-only",),
    "positions": ("rope", "none"),
    "connection": ("pre-norm", "no-residual"),
    "feed_forward": ("gelu",),
    "scoring": ("dot",),
}
MOST_PARAMETERS = 20_000_000  # a larger model gains more from PyTorch's threads or a GPU
_erf = np.vectorize(math.erf, [np.float32])


def lacking_parts(config: ModelConfig) -> list[str]:
    """The settings of `config` that this pass cannot run."""
    known = OTHER_PARTS if config.task == "continue" else {**OTHER_PARTS, "architecture": ()}
    settings = {name: getattr(config, name) for name in ("architecture", *config.departures())}
    return [
        f"{name} = {each}" for name, each in settings.items() if each not in ("encoder-decoder", *known.get(name, ()))
    ]


def suits_numpy(config: ModelConfig) -> bool:
    """Whether this pass can run the model, and is the quick way to."""
    return not lacking_parts(config) and parameter_count(config) <= MOST_PARAMETERS


@dataclass
class State:
    """What the decoder needs to continue each row of a batch."""

    source_mask: Array | None = None
    cache: dict[str, list[Array]] = field(default_factory=dict)  # the keys and values of each attention so far
    length: int = 0

    def reorder(self, rows: Array) -> None:
        self.cache = {name: [each[rows] for each in pair] for name, pair in self.cache.items()}
        self.source_mask = None if self.source_mask is None else self.source_mask[rows]


class NumpyTransformer:
    def __init__(self, config: ModelConfig, weights: Mapping[str, Array]) -> None:
        self.config = config
        self.scale = 1.0 if config.scoring == "dot" else config.key_width**-0.5
        self.weights = {name: each.astype(np.float32, copy=False) for name, each in weights.items()}

    def __call__(self, source: Array, target: Array, probe: Probe = NO_PROBE) -> Array:
        return self.logits(self.decode(target, self.encode(source, probe), probe), probe)

    def encode(self, source: Array, probe: Probe = NO_PROBE) -> State:
        if self.config.has_one_stack:
            return State()
        positions, mask = np.arange(source.shape[1]), (source != PAD)[:, None, None, :]
        return self.encoded(self.embed("encoder", source, positions, probe), mask, probe)

    def encoded(self, x: Array, mask: Array, probe: Probe = NO_PROBE) -> State:
        """The decoder needs only the keys and values of the encoder's output."""
        memory, state = self.stack("encoder", x, mask, State(), probe), State(mask)
        for index in range(self.config.layers):
            self._remember(f"decoder.{index}.cross_attention.sublayer", memory, state)
        return state

    def decode(self, target: Array, state: State, probe: Probe = NO_PROBE) -> Array:
        """Section 3.2.3: no position sees a later one."""
        causal = np.tri(target.shape[1], state.length + target.shape[1], state.length, dtype=bool)[None, None]
        x = self.embed("decoder", target, state.length + np.arange(target.shape[1]), probe)
        x = self.stack("decoder", x, causal, state, probe)
        state.length += target.shape[1]
        return x

    def logits(self, x: Array, probe: Probe = NO_PROBE) -> Array:
        """Section 3.4: the embedding matrix also scores the next token."""
        return probe.within(stack="decoder")("logits", self._times(x, "embedding.weight"))

    def embed(self, stack: str, tokens: Array, positions: Array, probe: Probe = NO_PROBE) -> Array:
        probe, d_model = probe.within(stack=stack), self.config.d_model
        waves = sinusoids(positions, d_model)[None]
        x = probe("embedding", self.weights["embedding.weight"][tokens] * d_model**0.5)
        return x + probe("positions", waves if self.config.positions == "sinusoidal" else np.zeros_like(waves))

    def stack(self, stack: str, x: Array, mask: Array, state: State, probe: Probe = NO_PROBE) -> Array:
        """Figure 1: one of its two columns."""
        probe = probe.within(stack=stack)
        for index in range(self.config.layers):
            name, layer = f"{stack}.{index}", probe.within(layer=index)
            x = self._connected(f"{name}.self_attention", x, layer.within(kind="self"), self._attention, mask, state)
            if state.source_mask is not None:
                cross = layer.within(kind="cross")
                x = self._connected(f"{name}.cross_attention", x, cross, self._attention, state.source_mask, state)
            x = self._connected(f"{name}.feed_forward", x, layer.within(kind="feed_forward"), self._feed_forward)
            x = layer("state", x)
        return probe("norm", self._norm(f"{stack}_norm", x)) if self.config.connection == "pre-norm" else x

    def _connected(self, name: str, x: Array, probe: Probe, sublayer: Callable[..., Array], *more: object) -> Array:
        """Section 3.1: LayerNorm(x + Sublayer(x))."""
        if self.config.connection == "pre-norm":
            normed = probe("norm", self._norm(f"{name}.norm", x))
            return probe("residual", x + probe("output", sublayer(f"{name}.sublayer", normed, probe, *more)))
        output = probe("output", sublayer(f"{name}.sublayer", x, probe, *more))
        total = output if self.config.connection == "no-residual" else probe("residual", x + output)
        return probe("norm", self._norm(f"{name}.norm", total))

    def _attention(self, name: str, x: Array, probe: Probe, mask: Array, state: State) -> Array:
        """Section 3.2.2: project, apply Equation 1 in each head, join the heads, and project back."""
        x, cross = probe("input", x), "cross_attention" in name
        if not cross:
            self._remember(name, x, state)
        q, (k, v) = self._split(self._linear(f"{name}.w_q", x)), state.cache[name]
        if self.config.positions == "rope" and not cross:
            q, k = rope(q, state.length), rope(k, 0)
        heads = self._equation_1(probe("q", q), probe("k", k), probe("v", v), mask, probe)
        return self._linear(f"{name}.w_o", heads)

    def _remember(self, name: str, context: Array, state: State) -> None:
        new = [self._split(self._linear(f"{name}.w_{letter}", context)) for letter in "kv"]
        state.cache[name] = list(map(self._appended, state.cache[name], new)) if name in state.cache else new

    def _feed_forward(self, name: str, x: Array, probe: Probe) -> Array:
        """Equation 2: max(0, xW₁ + b₁)W₂ + b₂."""
        return self._linear(f"{name}.w_2", probe("hidden", self._activated(self._linear(f"{name}.w_1", x))))

    def _linear(self, name: str, x: Array) -> Array:
        return self._times(x, f"{name}.weight") + self.weights[f"{name}.bias"]

    # The arithmetic. `in_onnx.py` has an operator for each of these.

    def _equation_1(self, q: Array, k: Array, v: Array, mask: Array, probe: Probe) -> Array:
        """With the heads joined."""
        scale = probe("scale", np.array(self.scale, np.float32))
        scores, mask = probe("scores", q @ k.swapaxes(2, 3) * scale), probe("mask", mask)
        weights = probe("weights", softmax(np.where(mask, scores, np.finfo(np.float32).min)) * mask)
        return probe("head_output", weights @ v).swapaxes(1, 2).reshape(len(q), q.shape[2], -1)

    def _split(self, x: Array) -> Array:
        """[batch, head, position, width]"""
        return x.reshape(*x.shape[:2], self.config.heads, -1).swapaxes(1, 2)

    def _appended(self, earlier: Array, new: Array) -> Array:
        return np.concatenate([earlier, new], axis=-2)

    def _activated(self, z: Array) -> Array:
        return z * (1 + _erf(z / 2**0.5)) / 2 if self.config.feed_forward == "gelu" else np.maximum(0, z)

    def _norm(self, name: str, x: Array) -> Array:
        return standardised(x, -1) * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]

    def _times(self, x: Array, name: str) -> Array:
        """x Wᵀ. A browser's NumPy has no BLAS, and there `einsum` is twice as fast as `@`."""
        rows, matrix = x.reshape(-1, x.shape[-1]), self.weights[name]
        product = np.einsum("ri,oi->ro", rows, matrix) if sys.platform == "emscripten" else rows @ matrix.T
        return product.reshape(*x.shape[:-1], -1)
