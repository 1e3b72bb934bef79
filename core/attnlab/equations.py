"""The paper's small formulas in NumPy, for code that needs no PyTorch. Tests hold each equal to PyTorch's."""

import numpy as np
from numpy.typing import NDArray


def log_softmax(scores: NDArray[np.floating]) -> NDArray[np.floating]:
    shifted = scores - scores.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def softmax(scores: NDArray[np.floating]) -> NDArray[np.floating]:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def standardised(vectors: NDArray[np.floating], axis: int) -> NDArray[np.floating]:
    """LayerNorm along each token's dimensions, or BatchNorm along the tokens, before the learned gain."""
    return (vectors - vectors.mean(axis, keepdims=True)) / np.sqrt(vectors.var(axis, keepdims=True) + 1e-5)


def sinusoids(positions: NDArray[np.integer], d_model: int, base: float = 10_000.0) -> NDArray[np.float32]:
    """Section 3.5: PE[p, 2i] = sin(p / base^(2i/d_model)), and PE[p, 2i+1] is its cosine."""
    angles = positions[..., None] / base ** (np.arange(0, d_model, 2) / d_model)
    waves = np.empty((*positions.shape, d_model), np.float32)
    waves[..., 0::2], waves[..., 1::2] = np.sin(angles), np.cos(angles[..., : d_model // 2])
    return waves


def rope(x: NDArray[np.floating], start: int) -> NDArray[np.floating]:
    """Turns dimensions i and i + width/2 of [batch, head, position, width] by an angle that grows with the position."""
    half = x.shape[-1] // 2
    angles = (start + np.arange(x.shape[2]))[:, None] / 10_000.0 ** (np.arange(half) / half)
    cos, sin = np.cos(angles).astype(x.dtype), np.sin(angles).astype(x.dtype)
    first, second, rest = np.split(x, [half, 2 * half], axis=-1)
    return np.concatenate([first * cos - second * sin, second * cos + first * sin, rest], axis=-1)


def largest(values: NDArray[np.floating], count: int) -> list[int]:
    """The indices of the `count` largest, in falling order."""
    best = np.sort(np.argpartition(-values, min(count, len(values)) - 1)[:count])
    return best[np.argsort(-values[best], kind="stable")].tolist()
