"""The assignment's questions on a student's own run. Their answers are read from the code, which is never run here."""

import ast
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache

from torch import Tensor
from torch.nn.functional import cross_entropy

from attnlab.course import kit
from attnlab.course.exercises.checking import Result
from attnlab.course.exercises.functional import Model
from attnlab.course.exercises.training_loop import TRAIN
from attnlab.course.grading.submissions import Submission
from attnlab.i18n import _

QUESTIONS = ("answer_1", "answer_2", "answer_3", "answer_4")
TOLERANCE = 0.001  # after about 50 steps, two machines' rounding makes their losses differ by more


def has_questions(submission: Submission) -> bool:
    return any(re.search(r"^answer_[1-4] *=", cell.source, re.MULTILINE) for cell in submission.cells)


def _losses(seed: int, steps: int, rate_of: Callable[[int], float], flaw: str = "") -> list[float]:
    digits = kit.untrained(seed)

    def loss_of(batch: tuple[Tensor, Tensor, Tensor]) -> Tensor:
        logits = Model(flaw).transformer(batch[0], batch[1], digits.weights, digits.heads)
        return cross_entropy(logits.flatten(0, 1), batch[2].flatten(), ignore_index=0)

    return TRAIN.reference(digits.parameters, loss_of, kit.digit_batches(steps, seed), rate_of)


@lru_cache(maxsize=8)
def right_answers(seed: int) -> tuple[float, ...]:
    def warming_up(step: int) -> float:
        return 0.005 * step / 100

    usual, hasty = _losses(seed, 20, warming_up), _losses(seed, 3, lambda _step: 0.005)
    return usual[0], usual[-1], hasty[-1], _losses(seed, 1, warming_up, "no waves")[0]


def _typed(statements: Iterable[ast.stmt]) -> dict[str, object]:
    """The last value that is written out for each name."""
    found: dict[str, object] = {}
    for statement in (each for each in statements if isinstance(each, ast.Assign)):
        names, values = statement.targets[0], statement.value
        both = isinstance(names, ast.Tuple) and isinstance(values, ast.Tuple)
        for name, value in zip(names.elts, values.elts, strict=False) if both else [(names, values)]:  # type: ignore[attr-defined]
            with suppress(ValueError, TypeError, RecursionError):
                if isinstance(name, ast.Name) and (typed := ast.literal_eval(value)) is not None:
                    found[name.id] = typed
    return found


def _judged(typed: object, right: float, seed: int) -> Result:
    try:
        number = float(typed)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        return Result(
            False, _("There is no number. Type the number itself, such as 2.718, and not code that gives it.")
        )
    if abs(number - right) <= TOLERANCE:
        return Result(True, _("Correct for seed {seed}.").format(seed=seed))
    message = _("Your answer is {typed:g}. For seed {seed}, it is {right:.4f}.")
    return Result(False, message.format(typed=number, seed=seed, right=right))


def judge_answers(statements: Iterable[ast.stmt]) -> tuple[int | None, dict[str, Result]]:
    """The student's seed, and a result for each question."""
    typed = _typed(statements)
    if type(seed := typed.get("SEED")) is not int or not 0 < seed < 2**63:  # the notebook comes with 0
        return None, dict.fromkeys(QUESTIONS, Result(False, _("Set SEED to your student number, a whole number.")))
    pairs = zip(QUESTIONS, right_answers(seed), strict=True)
    return seed, {name: _judged(typed.get(name), right, seed) for name, right in pairs}
