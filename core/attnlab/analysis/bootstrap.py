"""Bootstrap confidence intervals, resampling sentences."""

import numpy as np

from attnlab.trace import Array

RESAMPLES, SEED = 1000, 0


def resamples(count: int) -> Array:
    """[sample, sentence]: how often each sentence is drawn. The first sample is the corpus itself."""
    drawn = np.random.default_rng(SEED).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    return np.vstack([np.ones(count), drawn]).astype(np.float32)


def interval(statistics: Array) -> Array:
    """[2, …]: the middle 95% of a statistic over `resamples`."""
    return np.quantile(statistics[1:], [0.025, 0.975], axis=0)
