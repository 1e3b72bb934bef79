"""Requests use the model one at a time, since that answers sooner than threads that compete for the cores."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

LONGEST_TURN, MOST_AT_ONCE = 0.7, 4


class Turns:
    """A request holds the model's lock for at most `seconds`, then continues without it."""

    def __init__(self, seconds: float = LONGEST_TURN) -> None:
        self._seconds = seconds
        self._line = threading.Lock()
        self._room = threading.Semaphore(MOST_AT_ONCE)  # limits concurrent requests, to bound memory use
        self._done, self._since = threading.Event(), -seconds

    @contextmanager
    def take(self) -> Iterator[None]:
        done = threading.Event()
        with self._line:
            self._done.wait(self._since + self._seconds - time.monotonic())
            self._room.acquire()
            self._done, self._since = done, time.monotonic()
        try:
            yield
        finally:
            self._room.release()
            done.set()
