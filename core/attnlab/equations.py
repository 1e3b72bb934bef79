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


def largest(values: NDArray[np.floating], count: int) -> list[int]:
    """The indices of the `count` largest, in falling order."""
    best = np.sort(np.argpartition(-values, min(count, len(values)) - 1)[:count])
    return best[np.argsort(-values[best], kind="stable")].tolist()
