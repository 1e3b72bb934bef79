"""Cosine similarity."""

import numpy as np

from attnlab.trace import Array


def cosines(first: Array, second: Array) -> Array:
    """Between every row of `first` and every row of `second`."""
    first, second = (each / np.linalg.norm(each, axis=-1, keepdims=True).clip(min=1e-12) for each in (first, second))
    return first @ second.T
