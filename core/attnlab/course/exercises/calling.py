"""Running a student's function on some cases. When a class is marked, this is all that runs beside their code."""

import copy
import traceback
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from attnlab.course.exercises.exercise import Case, Function
from attnlab.course.exercises.shortcuts import first_refused, library_calls
from attnlab.i18n import _

_NUMBERS = (Tensor, np.ndarray, np.number, int, float)


@dataclass(frozen=True)
class Problem:
    """Why a call gave no tensor. Where the input may be to blame, the message shows it."""

    text: str
    shows_input: bool = False


Outcome = Tensor | Problem


def _is_number(value: object) -> bool:
    return isinstance(value, _NUMBERS) and torch.as_tensor(value).numel() == 1


def _is_theirs(file: str) -> bool:
    return "site-packages" not in file and Path(file).parent != Path(__file__).parent


def _raised(error: BaseException) -> Problem:
    frames = [each for each in traceback.extract_tb(error.__traceback__) if _is_theirs(each.filename)]
    text = _("Your code raised {kind}: {error}").format(kind=type(error).__name__, error=error)
    if frames:
        text += "\n" + _("at line {number}: {code}").format(number=frames[-1].lineno, code=frames[-1].line or "…")
    return Problem(text, shows_input=True)


def call(function: Function, case: Case, refused: Sequence[str] | None = None) -> Outcome:
    """On copies, since a function may write into its arguments. With `refused`, no library may do the work."""
    arguments = [each.clone() if isinstance(each, Tensor) else each for each in copy.deepcopy(case).values()]
    try:
        if refused is None:
            result = function(*arguments)
        else:
            with library_calls() as names:
                result = function(*arguments)
            if name := first_refused(names, refused):
                return Problem(_("It calls {name}, which does the exercise for you. Write it out.").format(name=name))
        if isinstance(result, list) and all(map(_is_number, result)):
            result = torch.tensor([torch.as_tensor(each).item() for each in result])
        if isinstance(result, _NUMBERS):
            return torch.as_tensor(result).detach().cpu()
    except NotImplementedError:
        result = Ellipsis
    except (Exception, SystemExit) as error:
        return _raised(error)
    if result is Ellipsis:
        return Problem(_("Not written yet: the function returns nothing."))
    if result is None:
        return Problem(_("Not written yet, or its `return` is missing: the function returns nothing."))
    message = _("It returns a {kind}. Return the result alone, as one tensor or number.")
    return Problem(message.format(kind=type(result).__name__))
