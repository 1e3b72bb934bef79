"""A function as it stood at each point of a notebook. A later cell may reuse its name, a helper's, or a builtin's."""

import dis
import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from types import CodeType
from typing import Any

Names = dict[str, Any]
UNBOUND = object()  # so that a builtin of that name shows through
MOST_VERSIONS = 8


@cache
def _globals_read(code: CodeType) -> frozenset[str]:
    own = (each.argval for each in dis.get_instructions(code) if each.opname in ("LOAD_GLOBAL", "LOAD_NAME"))
    return frozenset(own).union(*(_globals_read(each) for each in code.co_consts if isinstance(each, CodeType)))


def _functions_in(value: Any) -> list[Any]:
    if isinstance(value, partial):
        return _functions_in(value.func)
    if inspect.isclass(value):
        return list(filter(inspect.isfunction, vars(value).values()))
    return [inspect.unwrap(value)] if inspect.isfunction(value) else []


def _reached(name: str, names: Names) -> Names:
    """`name`, and every global that a call of it may read."""
    found, waiting = {}, [name]
    while waiting:
        if (each := waiting.pop()) not in found:
            found[each] = names.get(each, UNBOUND)
            theirs = (one for one in _functions_in(found[each]) if getattr(one, "__globals__", None) is names)
            waiting += [read for function in theirs for read in _globals_read(function.__code__)]
    return found


def _bind(names: Names, values: Names) -> None:
    names.update(values)
    for name in (name for name, value in values.items() if value is UNBOUND):
        del names[name]


class Versions:
    def __init__(self, name: str, names: Names) -> None:
        self._name, self._names = name, names
        self.newest_first: list[Names] = []

    def note(self) -> None:
        """After each statement."""
        if callable(self._names.get(self._name)):
            now, last = _reached(self._name, self._names), next(iter(self.newest_first), {})
            if now.keys() != last.keys() or any(now[name] is not last[name] for name in now):
                self.newest_first.insert(0, now)
                del self.newest_first[MOST_VERSIONS - 3 : -3]  # the first few are the likeliest to be the answer

    @contextmanager
    def restored(self, age: int, stand_ins: Names) -> Iterator[Any]:
        version = self.newest_first[age] | stand_ins
        final = {name: self._names.get(name, UNBOUND) for name in version}
        _bind(self._names, version)
        try:
            yield version[self._name]
        finally:
            _bind(self._names, final)
