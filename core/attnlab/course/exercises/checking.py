"""Comparing a student's function with ours, and saying what is wrong with it."""

import html
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor

from attnlab.course.exercises import attention, layers, searches, small, training_loop
from attnlab.course.exercises.calling import Outcome, Problem, call
from attnlab.course.exercises.exercise import Case, Exercise, Function
from attnlab.course.exercises.shortcuts import unwatched
from attnlab.errors import LabError
from attnlab.i18n import _

LAB = {
    "attention": attention.ATTENTION,
    "causal_mask": small.CAUSAL_MASK,
    "multi_head_attention": attention.MULTI_HEAD_ATTENTION,
    "sinusoids": small.SINUSOIDS,
    "schedule": small.SCHEDULE,
    "label_smoothing": small.LABEL_SMOOTHING,
}
ASSIGNMENT = {
    "layer_norm": layers.LAYER_NORM,
    "feed_forward": layers.FEED_FORWARD,
    "attend": layers.ATTEND,
    "encoder_layer": layers.ENCODER_LAYER,
    "decoder_layer": layers.DECODER_LAYER,
    "embed": layers.EMBED,
    "transformer": layers.TRANSFORMER,
    "greedy_search": searches.GREEDY,
    "beam_search": searches.BEAM,
    "train": training_loop.TRAIN,
}
EXERCISES = LAB | ASSIGNMENT
_ATTENDING = "attention", "attend"
_ENCODING = *_ATTENDING, "layer_norm", "feed_forward"
BUILDS_ON = {
    "multi_head_attention": ("attention",),
    "attend": ("attention",),
    "encoder_layer": _ENCODING,
    "decoder_layer": (*_ENCODING, "causal_mask"),
    "embed": ("sinusoids",),
    "transformer": (*_ENCODING, "causal_mask", "sinusoids", "encoder_layer", "decoder_layer", "embed"),
}


def stand_ins(name: str) -> dict[str, Function]:
    """The lab's own versions of the functions that an exercise may call, so that a slip costs only its own mark."""
    return {each: unwatched(EXERCISES[each].reference) for each in BUILDS_ON.get(name, ())}


@dataclass(frozen=True)
class Result:
    passed: bool
    message: str

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return f"{'✓' if self.passed else '✗'} {self.message}"

    def _repr_html_(self) -> str:
        colour = "#009e73" if self.passed else "#d55e00"
        look = f"white-space:pre-wrap;border-left:4px solid {colour};padding:4px 10px"
        return f'<pre style="{look}">{html.escape(str(self))}</pre>'


def _same(found: object, expected: object, loosely: bool = False) -> bool:
    """`loosely` leaves out what is not finite in either, which depends on how a mistake was spelled."""
    if not isinstance(found, Tensor) or not isinstance(expected, Tensor):
        return False
    if found.shape[found.dim() - expected.dim() :] != expected.shape or found.numel() != expected.numel():
        return False
    if (found.dtype == torch.bool) != (expected.dtype == torch.bool):
        return False
    if not expected.numel():
        return True
    first, second = found.reshape(expected.shape).double(), expected.double()
    slack = 1e-4 * (second.nan_to_num(0, 0, 0).abs().max() if expected.dim() else second.abs())
    close = torch.isclose(first, second, rtol=1e-4, atol=max(float(slack), 1e-5 * bool(expected.dim())))
    return bool((close | (loosely & ~first.isfinite() & ~second.isfinite())).all())


def _named_mistake(exercise: Exercise, telling: Sequence[Case], results: Sequence[Outcome]) -> str | None:
    ran = [(case, found) for case, found in zip(telling, results, strict=True) if isinstance(found, Tensor)]
    if all(_same(found, call(exercise.reference, case)) for case, found in ran):
        return None
    for messages, flawed in exercise.mistakes(results):
        if all(_same(found, call(flawed, case), loosely=True) for case, found in ran):
            return " ".join(messages)
    return None


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        return _("a dict of {keys}").format(keys=", ".join(value))
    if isinstance(value, list):
        return _("a list of {count}").format(count=len(value))
    if not isinstance(value, Tensor):
        return repr(value)
    if value.numel() > 80:
        return _("a tensor of shape {shape}").format(shape=list(value.shape))
    return re.sub(r"-?\d+\.\d+(e-?\d+)?", lambda number: f"{float(number[0]):.5g}", str(value.tolist()))


def _explained(case: Case, found: Outcome, expected: Tensor) -> str:
    lines = [f"  {name} = {_shown(value)}" for name, value in case.items()]
    if isinstance(found, Problem):
        if not found.shows_input:
            return found.text
        opening = found.text
    elif found.shape != expected.shape and not found.dim() == expected.dim() == 1:
        opening = _("The result has shape {found}, and should have {expected}.").format(
            found=list(found.shape), expected=list(expected.shape)
        )
    else:
        opening = _("The result differs from ours, in a way that is not one of the usual mistakes.")
        lines += [
            "  " + _("expected: {value}").format(value=_shown(expected)),
            "  " + _("yours:    {value}").format(value=_shown(found)),
        ]
    return "\n".join([opening, _("The smallest input that fails:"), *lines])


class Examination:
    """An exercise's cases with their right results. It judges results, wherever those were computed."""

    def __init__(self, exercise: Exercise) -> None:
        self.exercise, self._telling = exercise, exercise.telling()
        self.cases = [*exercise.cases(), *self._telling]
        self._expected = [call(exercise.reference, case) for case in self.cases]

    def judge(self, outcomes: Iterable[Outcome]) -> Result:
        results = list(outcomes)
        for case, found, expected in zip(self.cases, results, self._expected, strict=True):
            assert isinstance(expected, Tensor)
            if not _same(found, expected):
                named = _named_mistake(self.exercise, self._telling, results[-len(self._telling) :])
                return Result(False, named or _explained(case, found, expected))
        message = _("Correct: it agrees with the lab's own code on all {count} inputs.")
        return Result(True, message.format(count=len(self.cases)))


def check(name: str, function: Function, strict: bool = False) -> Result:
    key = re.sub(r"[\s-]+", "_", str(name).strip().lower())
    if key not in EXERCISES:
        raise LabError(
            _("There is no exercise '{name}'. Choose from: {choices}.").format(name=name, choices=", ".join(EXERCISES))
        )
    if not callable(function):
        return Result(False, _("Give the function itself, without calling it."))
    examination, refused = Examination(EXERCISES[key]), EXERCISES[key].refused if strict else None
    result = examination.judge(call(function, case, refused) for case in examination.cases)
    theirs = getattr(function, "__globals__", {})
    if result or not (ours := {each: right for each, right in stand_ins(key).items() if callable(theirs.get(each))}):
        return result
    with patch.dict(theirs, ours):
        alone = examination.judge(call(function, case, refused) for case in examination.cases)
    if not alone:
        return alone
    wrong = next((each for each in ours if not check(each, theirs[each], strict)), ", ".join(ours))
    return Result(False, _("This function is right, but it calls your {name}, which is not.").format(name=wrong))
