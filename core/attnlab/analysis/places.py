"""Attention over places in a picture, and over time in a sound."""

from itertools import pairwise

import numpy as np

from attnlab.trace import Array


def rollout(weights: Array) -> Array:
    """Attention rollout (Abnar and Zuidema 2020): the product over layers of (mean head + identity) / 2."""
    flow = np.eye(weights.shape[-1])
    for layer in weights.mean(axis=1):
        flow = (layer @ flow + flow) / 2
    return flow


def patch_distances(grid: tuple[int, ...]) -> Array:
    """[patch, patch], in patches."""
    places = np.indices(grid).reshape(2, -1).T
    return np.linalg.norm(places[:, None] - places, axis=-1).astype(np.float32)


def mean_distance(weights: Array, grid: tuple[int, ...]) -> Array:
    """[layer, head]: the mean attention distance between patches (Dosovitskiy et al. 2021)."""
    distances = patch_distances(grid)
    among = weights[..., -len(distances) :, -len(distances) :]
    return (np.einsum("...qk,qk->...q", among, distances) / among.sum(axis=-1).clip(min=1e-30)).mean(axis=-1)


def last_unparked_layer(weights: Array) -> int:
    """The last layer before the class token's attention collapses onto a few empty patches (Darcet et al. 2024)."""
    on_patches = np.sort(weights[:, :, 0, 1:].mean(axis=1), axis=-1)
    spread = np.flatnonzero(on_patches[:, -5:].sum(axis=-1) < 0.11 * on_patches.sum(axis=-1))
    return int(spread[-1]) if len(spread) else 0


def forward_path(weights: Array) -> Array:
    """[frame]: each frame's row, on the monotonic path through all rows that has the largest total weight."""
    rows, frames = weights.shape
    totals = np.full((frames, rows), -np.inf)
    totals[0, 0] = weights[0, 0]
    for frame in range(1, frames):
        totals[frame] = weights[:, frame] + np.maximum(totals[frame - 1], np.append(-np.inf, totals[frame - 1, :-1]))
    path = [min(rows, frames) - 1]
    for frame in range(frames - 2, -1, -1):
        path.append(path[-1] - int(path[-1] > 0 and totals[frame, path[-1] - 1] > totals[frame, path[-1]]))
    return np.array(path[::-1])


def aligning_scores(weights: Array) -> Array:
    """[layer, head]: the share of a head's weight that falls on the word being written.

    Some monotonic heads lag one word behind. So the half of the monotonic heads that is furthest ahead sets the
    reference path, and every head is scored against that path.
    """
    heads = weights.reshape(-1, *weights.shape[2:])
    heads, frames = heads / heads.sum(axis=-1, keepdims=True).clip(min=1e-30), np.arange(weights.shape[-1])

    def taken(head: Array, path: Array) -> float:
        return float(head[path, frames].sum()) / len(head)

    moving = np.array([taken(head, forward_path(head)) for head in heads])
    movers = heads[moving >= min(0.5, moving.max())]
    leads = (movers.cumsum(axis=-1) < 0.5).sum(axis=(1, 2))  # the sum of each word's median frame
    path = forward_path(movers[leads >= np.median(leads)].mean(axis=0))
    return np.array([taken(head, path) for head in heads]).reshape(weights.shape[:2])


def stretches(weights: Array, share: float = 0.9) -> list[range]:
    """Each row's frames along the path, without the ends that hold hardly any of its weight, such as silence."""
    edges, found = np.searchsorted(forward_path(weights), np.arange(len(weights) + 1)), []
    for row, (start, stop) in zip(weights, pairwise(edges), strict=True):
        held = row[start:stop].cumsum()
        ends = np.searchsorted(held, held[-1] * np.array([(1 - share) / 2, (1 + share) / 2])) if len(held) else (0, 0)
        found.append(range(start + ends[0], start + ends[1] + 1))
    return found
