"""Marking one notebook: run its cells, send its functions fresh inputs, and judge the results here."""

import ast
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from torch import Tensor

from attnlab.course.exercises.calling import Problem
from attnlab.course.exercises.checking import ASSIGNMENT, BUILDS_ON, LAB, Examination, Result
from attnlab.course.grading.answers import has_questions, judge_answers
from attnlab.course.grading.kernel import Kernel, Lost, new_kernel
from attnlab.course.grading.statements import only_defines, parsed
from attnlab.course.grading.submissions import Submission
from attnlab.course.grading.versions import MOST_VERSIONS
from attnlab.i18n import _

MOST_LOSSES = 30  # of kernels in cells, after which every cell gives only its definitions


@dataclass
class Marked:
    path: str
    results: dict[str, Result] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # on the file, and on its cells
    seed: int | None = None  # of the assignment's questions

    @property
    def total(self) -> int:
        return sum(map(bool, self.results.values()))


def exercises_of(submission: Submission) -> list[str]:
    """A lab notebook may well have a helper of one such name, but not three."""
    code = "\n".join(cell.source for cell in submission.cells)
    return list(ASSIGNMENT if sum(bool(re.search(rf"\bdef +{name}\b", code)) for name in ASSIGNMENT) > 2 else LAB)


@dataclass
class _Cell:
    source: str = ""
    statements: list[ast.stmt] = field(default_factory=list)
    cause: str = ""  # of its first failure
    was_lost: bool = False

    def keep_definitions(self, start: int = 0) -> None:
        self.statements[start:] = filter(only_defines, self.statements[start:])


def _cell(source: str, unmarked: bool) -> _Cell:
    try:
        cell = _Cell(*parsed(source))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return _Cell(source, cause=f"{type(error).__name__}: {error}".replace("<unknown>, ", ""))
    if unmarked:
        cell.keep_definitions()
    return cell


class _Marker:
    """It goes on from where the last kernel was lost. Each loss settles a statement or a version, so this ends."""

    def __init__(self, submission: Submission, examinations: Mapping[str, Examination]) -> None:
        self.marked = Marked(submission.path)
        self.cells = [_cell(each.source, each.unmarked) for each in submission.cells]
        self._examinations = examinations
        self._failures: dict[str, list[tuple[bool, Result]]] = {name: [] for name in exercises_of(submission)}
        self._losses = 0

    def unfinished(self) -> list[str]:
        return [name for name in self._failures if name not in self.marked.results]

    def run_cells(self, kernel: Kernel) -> None:
        for number, cell in enumerate(self.cells, 1):
            kernel.restart_clock()
            for index, statement in enumerate(cell.statements):
                try:
                    cause = kernel.ask("run", f"<cell {number}>", cell.source, statement)
                except Lost as lost:
                    self._spare(cell, index, str(lost))
                    raise
                cell.cause = cell.cause or str(cause or "")

    def _spare(self, cell: _Cell, index: int, cause: str) -> None:
        """After a loss, the rest of the cell gives only its definitions. One that loses a kernel is dropped."""
        if cell.was_lost:
            del cell.statements[index : index + 1 if self._losses < MOST_LOSSES else None]
        cell.keep_definitions(index)
        cell.cause, cell.was_lost, self._losses = cell.cause or cause, True, self._losses + 1
        for each in self.cells if self._losses == MOST_LOSSES else ():
            each.keep_definitions()

    def examine(self, kernel: Kernel, name: str) -> None:
        """The exercise is right if any version of its function is. Else the newest that ran gives the feedback."""
        failures, count = self._failures[name], 0
        try:
            kernel.restart_clock()
            count = min(MOST_VERSIONS, _whole(kernel.ask("count_versions", name)))
            while len(failures) < count:
                ran, result = self._judged(kernel, name, len(failures))
                if result:
                    if failures:
                        note = _(
                            "A later cell changes {name} or a name that it uses, so it is marked as it was before."
                        )
                        self.marked.notes.append(note.format(name=name))
                    self.marked.results[name] = result
                    return
                failures.append((ran, result))
        except Lost as lost:
            failures.append((False, Result(False, str(lost))))
            raise
        finally:
            if name not in self.marked.results and len(failures) >= count:
                self.marked.results[name] = max(failures or [(False, self._missing(name))], key=lambda each: each[0])[1]

    def _missing(self, name: str) -> Result:
        for number, cell in enumerate(self.cells, 1):
            if cell.cause and re.search(rf"\bdef +{name}\b", cell.source):
                return Result(False, _failed_cell(number, cell))
        return Result(False, _("The notebook has no function called {name}.").format(name=name))

    def _judged(self, kernel: Kernel, name: str, age: int) -> tuple[bool, Result]:
        """With the lab's versions of the functions that it calls. The student's own may take other arguments."""
        ran, result = self._called(kernel, name, age, alone=True)
        if result or name not in BUILDS_ON:
            return ran, result
        own = self._called(kernel, name, age, alone=False)
        return own if own[1] or (own[0] and not ran) else (ran, result)

    def _called(self, kernel: Kernel, name: str, age: int, alone: bool) -> tuple[bool, Result]:
        examination = self._examinations[name]
        kernel.restart_clock()
        reply = kernel.ask("answer", name, age, examination.cases, examination.exercise.refused, alone)
        try:
            outcomes = [Problem(*each) if isinstance(each, tuple) else each for each in reply]
            return any(isinstance(each, Tensor) for each in outcomes), examination.judge(outcomes)
        except Exception as error:  # whatever a student's code hands back must not end the class's marking
            return False, Result(False, _("Its result cannot be read: {cause}").format(cause=error))


def _failed_cell(number: int, cell: _Cell) -> str:
    return _("Code cell {number}: {cause}").format(number=number, cause=cell.cause)


def _whole(reply: object) -> int:
    return reply if isinstance(reply, int) else 0


def mark(submission: Submission, examinations: Mapping[str, Examination], timeout: float, sandboxed: bool) -> Marked:
    if submission.damage:
        return Marked(submission.path, notes=[submission.damage])
    marker = _Marker(submission, examinations)
    while names := marker.unfinished():
        with new_kernel(names, timeout, sandboxed) as kernel, suppress(Lost):
            marker.run_cells(kernel)
            for name in names:
                marker.examine(kernel, name)
    if has_questions(submission):
        statements = (each for cell in submission.cells for each in _cell(cell.source, False).statements)
        marker.marked.seed, answered = judge_answers(statements)
        marker.marked.results |= answered
    if failed := [_failed_cell(number, cell) for number, cell in enumerate(marker.cells, 1) if cell.cause]:
        heading = _("These cells had an error. That costs a mark only where an exercise below is wrong.")
        marker.marked.notes.insert(0, "\n".join([heading, *failed]))
    return marker.marked
