"""Cached and long work. A front end's subclass adds locks, spinners and progress bars."""

from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache
from typing import Any, TypeVar

from attnlab.i18n import language

T = TypeVar("T")
Report = Callable[[float], None]  # takes the share of the work that is done


@lru_cache(maxsize=24)
def _kept_for(_request: Hashable) -> list[Any]:
    return []


class Work:
    def __init__(self, kept: dict[Hashable, Any] | None = None) -> None:
        self.kept = {} if kept is None else kept  # what one visitor keeps between clicks, outside the address

    def computing(self, doing: str = "") -> AbstractContextManager[object]:
        """Model work goes inside, and no `yield`: in the app this holds the models' lock. `doing` labels a spinner."""
        return nullcontext()

    def cached(self, slot: str, request: object, compute: Callable[[], T], doing: str = "") -> T:
        """The last result in `slot`, if its `request` was the same. The result must hold no model."""
        request = request, language()
        if self.kept.get(slot, (None,))[0] != request:
            self.kept[slot] = request, compute()
        return self.kept[slot][1]

    def progress(self, doing: str, request: Hashable = None) -> AbstractContextManager[Report]:
        """Long work goes inside. If a visitor stops a `request`, it does not start again by itself."""
        return nullcontext(lambda _share: None)

    def shared(self, request: Hashable, compute: Callable[[Report], T], doing: str) -> T:
        """Long work whose result all visitors share. The result must hold no model."""
        if not (kept := _kept_for(request)):
            with self.progress(doing, request) as report:
                kept.append(compute(report))
        return kept[0]

    def discard(self, request: Hashable) -> None:
        """So that `shared` computes it again."""
        _kept_for(request).clear()
