"""The two heads of an induction circuit (Olsson et al. 2022), each scored on a text that repeats."""

from collections.abc import Sequence

import numpy as np

from attnlab.trace import Array


def followers(ids: Sequence[int]) -> dict[int, list[int]]:
    """For each position whose token came before: the positions just after those earlier occurrences."""
    found = {at: [before + 1 for before in range(at - 1) if ids[before] == token] for at, token in enumerate(ids)}
    return {at: keys for at, keys in found.items() if keys}


def induction_scores(weights: Array, ids: Sequence[int]) -> Array:
    """[layer, head]: the mean weight that a repeated token gives to what followed it before."""
    return np.mean([weights[:, :, at, keys].sum(axis=-1) for at, keys in followers(ids).items()], axis=0)


def previous_token_scores(weights: Array, ids: Sequence[int]) -> Array:
    """[layer, head]: the mean weight on the token just before. Only the first copy counts, as no later one needs it."""
    return np.diagonal(weights, -1, axis1=-2, axis2=-1)[..., 1 : min(followers(ids))].mean(axis=-1)


CIRCUIT = {"previous_token": previous_token_scores, "induction": induction_scores}
