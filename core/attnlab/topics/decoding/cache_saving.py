"""What the key–value cache saves, measured on a real model."""

from dataclasses import dataclass
from itertools import cycle, islice
from typing import Self

import numpy as np

from attnlab.analysis.cost import cache_bytes, forward_flops
from attnlab.config import EOS
from attnlab.subjects.own import OwnModel
from attnlab.trace import Array, Trace


@dataclass(frozen=True, eq=False)
class CacheSaving:
    seconds: Array  # [with the cache or without, step]
    flops: Array
    largest_difference: float  # between their logits
    bytes_held: int

    @classmethod
    def of(cls, model: OwnModel, trace: Trace, length: int) -> Self:
        """The decoder reads the target of `trace` over and over, up to `length` tokens. Both ways encode just once."""
        config, source = model.config, trace.source_ids or [EOS]
        length = min(length, config.longest_text)
        seconds, difference = model.timed_steps(source, list(islice(cycle(trace.target_ids), length)))

        def work(cached: int, new: int) -> int:
            parts = forward_flops(config, len(source), new, cached)
            return parts["decoder"] + parts["output"] // new

        flops = np.array([[work(step, 1), work(0, step + 1)] for step in range(length)]).T
        return cls(seconds, flops, difference, cache_bytes(config, len(source), length))
