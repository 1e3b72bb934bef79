"""What runs in a student's process. It is sent inputs, and hands back results. The right ones never come here."""

import ast
import io
import linecache
import os
import pickle
import sys
from collections.abc import Sequence
from typing import Any

import torch
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

import attnlab
from attnlab.course.exercises.calling import Problem, call
from attnlab.course.exercises.checking import Result, stand_ins
from attnlab.course.exercises.exercise import Case
from attnlab.course.grading.versions import Versions

# Those that only compute or write a file. Any other, such as %pip or %%bash, is skipped.
_MAGICS = "time", "writefile", "run"
LONGEST_CAUSE = 2000


class _Shell(InteractiveShell):
    """IPython without its application, which is what would run start-up files, and without shell commands."""

    def getoutput(self, *_arguments: Any, **_keywords: Any) -> SList:
        return SList()

    def system(self, *_arguments: Any, **_keywords: Any) -> None:
        return None

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        return super().run_line_magic(magic_name, line, _stack_depth + 1) if magic_name in _MAGICS else None

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        return super().run_cell_magic(magic_name, line, cell) if magic_name in _MAGICS else None


class Notebook:
    """The requests that the marker can make."""

    def __init__(self) -> None:
        self._shell = _Shell.instance(config=Config(HistoryManager={"enabled": False}))
        self._shell.user_ns.update(exit=sys.exit, quit=sys.exit)
        self._versions: dict[str, Versions] = {}
        # A notebook's own checks count for nothing, and would run each endless loop once more.
        attnlab.check = lambda *_arguments, **_keywords: Result(True, "")

    def watch(self, exercises: Sequence[str]) -> None:
        self._versions = {name: Versions(name, self._shell.user_ns) for name in exercises}

    def run(self, cell: str, source: str, statement: ast.stmt) -> str | None:
        """What it raised, if anything."""
        linecache.cache[cell] = len(source), None, source.splitlines(keepends=True), cell  # for tracebacks
        try:
            module: Any = ast.Module([statement], [])
            exec(self._shell.compile(module, cell, "exec"), self._shell.user_ns)
        except BaseException as error:
            return f"{type(error).__name__}: {error}"[:LONGEST_CAUSE]
        finally:
            for each in self._versions.values():
                each.note()
        return None

    def count_versions(self, exercise: str) -> int:
        return len(self._versions[exercise].newest_first)

    def answer(self, exercise: str, age: int, cases: Sequence[Case], refused: Sequence[str], alone: bool) -> list[Any]:
        with self._versions[exercise].restored(age, stand_ins(exercise) if alone else {}) as function:
            outcomes = [call(function, case, refused) for case in cases]
        return [
            (each.text[:LONGEST_CAUSE], each.shows_input) if isinstance(each, Problem) else each for each in outcomes
        ]


def serve() -> None:
    """Requests come on standard input and replies go to standard output, so the notebook gets neither."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    torch.set_num_threads(1)
    notebook, nowhere, save = Notebook(), os.open(os.devnull, os.O_RDWR), torch.save
    for stream in range(3):
        os.dup2(nowhere, stream)
    sys.stdout = sys.stderr = os.fdopen(nowhere, "w", encoding="utf-8", errors="replace")
    sys.path.append("")  # as in Jupyter, for a module that a cell writes
    while True:
        name, arguments = pickle.load(requests)
        save(getattr(notebook, name)(*arguments), reply := io.BytesIO())
        replies.write(reply.tell().to_bytes(8) + reply.getvalue())
        replies.flush()
