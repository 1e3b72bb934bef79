"""Noticing that a student's function hands its exercise to a library."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import FrameType
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

_OURS = "attnlab."
_MAY_RUN = (__name__, "attnlab.course.exercises.given", "attnlab.course.exercises.calling")


class _TorchCalls(TorchFunctionMode):
    """It sees a kernel under whatever name the student has given it."""

    def __init__(self, names: list[str]) -> None:
        super().__init__()
        self._names = names

    def __torch_function__(self, function: Any, _types: Any, arguments: Any = (), keywords: Any = None) -> Any:
        keywords = keywords or {}
        smooths = bool(keywords.get("label_smoothing"))
        self._names.append(getattr(function, "__name__", "") + ("(label_smoothing=…)" if smooths else ""))
        return function(*arguments, **keywords)


@contextmanager
def library_calls() -> Iterator[list[str]]:
    """The names of what PyTorch and the lab were asked to do meanwhile."""
    names: list[str] = []

    def note(frame: FrameType, event: str, _argument: object) -> None:
        module = str(frame.f_globals.get("__name__")) if event == "call" else ""
        if module == "torch.nn.modules.transformer":
            names.append(frame.f_code.co_qualname)
        elif module.startswith(_OURS) and module not in _MAY_RUN:
            names.append(f"{module}.{frame.f_code.co_name}")

    before = sys.getprofile()
    with _TorchCalls(names):
        sys.setprofile(note)
        try:
            yield names
        finally:
            sys.setprofile(before)


def unwatched(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function`, as a student's code may call it."""

    def run(*arguments: Any, **keywords: Any) -> Any:
        watching = sys.getprofile()
        sys.setprofile(None)
        try:
            with torch._C.DisableTorchFunction():
                return function(*arguments, **keywords)
        finally:
            sys.setprofile(watching)

    return run


def first_refused(names: Sequence[str], refused: Sequence[str]) -> str | None:
    """The lab's own code is refused in every exercise."""
    return next((name for name in names if name.startswith(_OURS) or any(part in name for part in refused)), None)
