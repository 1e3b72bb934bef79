"""Token-bucket rate limits, so that one visitor cannot monopolise a classroom's server."""

import time
from collections import OrderedDict
from collections.abc import Callable, Hashable

MOST_REMEMBERED = 10_000


class Rate:
    """Each visitor may spend `burst` at once, and then `a_second` per second."""

    def __init__(self, a_second: float, burst: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._a_second, self._burst, self._clock = a_second, burst, clock
        self._paid_until: OrderedDict[Hashable, float] = OrderedDict()

    def wait(self, visitor: Hashable, amount: float = 1) -> float:
        """Spend `amount`, and return how many seconds the visitor must wait first."""
        now = self._clock()
        self._paid_until[visitor] = until = max(now, self._paid_until.pop(visitor, now)) + amount / self._a_second
        if len(self._paid_until) > MOST_REMEMBERED:
            self._paid_until.popitem(last=False)
        return max(0.0, until - now - self._burst / self._a_second)
