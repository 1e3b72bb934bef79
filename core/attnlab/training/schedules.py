"""Section 5.3: the learning rate at each step."""

from attnlab.config import RunConfig


def warmup_rate(step: int, d_model: int, warmup: int) -> float:
    """Equation 3: a linear rise for `warmup` steps, then decay with 1/√step. Steps count from 1."""
    return d_model**-0.5 * min(step**-0.5, step * warmup**-1.5)


def linear_share(step: int, steps: int, warmup: int, decay_share: float) -> float:
    """The share of the peak rate: a rise, a plateau, and a straight fall over the last `decay_share` of the run."""
    return min(1.0, step / warmup, (steps - step + 1) / max(1.0, decay_share * steps))


def learning_rate(step: int, config: RunConfig) -> float:
    train, d_model = config.train, config.model.d_model
    warmup = max(1, train.warmup)
    paper_peak = warmup_rate(warmup, d_model, warmup)
    peak = paper_peak if train.rate is None else train.rate
    if train.schedule == "paper":
        return warmup_rate(step, d_model, warmup) * peak / paper_peak
    # A run that was made longer rises and falls again, which leaves its earlier steps as they were.
    start = max((end for end in train.earlier_ends if end < step), default=0)
    end = min((end for end in train.earlier_ends if end >= step), default=train.steps)
    return peak * linear_share(step - start, end - start, warmup, train.decay_share)
