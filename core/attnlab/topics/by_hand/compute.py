"""Attention on three tokens, small enough to follow with a pencil."""

import random
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from attnlab.equations import softmax
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.trace import Array

TOKENS = "ABC"
LARGEST = 100
STEPS = ("q", "k", "v", "scores", "weights", "output")
CLOSE = 0.05  # of a weight, in a challenge


def parse_cell(text: str) -> float:
    """Takes 1.5, 1,5, −2 and 3/4, in full-width characters too."""
    typed = re.sub(
        r"^([+-]) +| *(/) *", r"\1\2", unicodedata.normalize("NFKC", text).strip().replace("−", "-").replace("。", ".")
    )
    if re.fullmatch(r"[+-]?[1-9]\d*,\d{3}", typed):
        raise LabError(_("Write it with a point, or with no comma"))
    if not re.fullmatch(r"[+-]?(\d{1,9}[.,]?\d{0,17}|[.,]\d{1,17}|\d{1,9}/0*[1-9]\d{0,8})", typed):
        raise LabError(_("Type a number, such as 2, −0.5 or 1/3"))
    if abs(value := float(Fraction(typed.replace(",", ".")))) > LARGEST:
        raise LabError(_("Stay between −{most} and {most}").format(most=LARGEST))
    return value


@dataclass(frozen=True, eq=False)
class Worked:
    """One head. Each of `STEPS` is a matrix with a row for each token."""

    x: Array
    w_q: Array
    w_k: Array
    w_v: Array
    scaled: bool
    causal: bool
    steps: dict[str, Array]  # a hidden score is −∞


def work(x: Array, w_q: Array, w_k: Array, w_v: Array, scaled: bool = True, causal: bool = False) -> Worked:
    q, k, v = x @ w_q, x @ w_k, x @ w_v
    scores = q @ k.T * (q.shape[1] ** -0.5 if scaled else 1.0)
    if causal:
        scores = np.where(np.tri(len(x), dtype=bool), scores, -np.inf)
    weights = softmax(scores)
    return Worked(
        x, w_q, w_k, w_v, scaled, causal, dict(zip(STEPS, (q, k, v, scores, weights, weights @ v), strict=True))
    )


def short(value: float, places: int = 2) -> str:
    return f"{round(value, places) + 0.0:.14g}".replace("inf", "∞").replace("-", "−")


def _enough_places(result: Callable[..., float], *operands: Array) -> int:
    """With so many, a calculator gives the result as it is shown."""
    exact = round(result(*operands), 2)
    fitting = (each for each in range(4, 9) if round(result(*(side.round(each) for side in operands)), 2) == exact)
    return next(fitting, 9)


def _products(left: Array, right: Array, scale: float = 1) -> str:
    places = _enough_places(lambda a, b: scale * float(a @ b), left, right)
    factors = (
        [f"({short(each, places)})" if round(each, places) < 0 else short(each, places) for each in side]
        for side in (left, right)
    )
    return " + ".join(f"{a} × {b}" for a, b in zip(*factors, strict=True))


def arithmetic(worked: Worked, step: str, row: int, column: int, names: Sequence[str] = TOKENS) -> str:
    """The sum that gives one cell."""
    steps, width = worked.steps, worked.x.shape[1]
    if step == "scores" and np.isinf(steps[step][row, column]):
        return _("{key} comes after {query}, so the mask sets this score to −∞.").format(
            key=names[column], query=names[row]
        )
    if step == "scores":
        what, how = (
            f"q({names[row]}) · k({names[column]})",
            _products(steps["q"][row], steps["k"][column], width**-0.5 if worked.scaled else 1),
        )
        if worked.scaled:
            what, how = f"{what} ÷ √{width}", f"({how}) ÷ √{width}"
    elif step == "weights":
        scores = steps["scores"][row]
        places = _enough_places(lambda each: float(softmax(each)[column]), scores)
        powers = [f"exp({short(each, places)})" for each in scores]
        what = _("The weight of {query} on {key}").format(query=names[row], key=names[column])
        how = f"{powers[column]} ÷ ({' + '.join(powers)})"
    elif step == "output":
        what = _("The weights of {token} × column {column} of V").format(token=names[row], column=column + 1)
        how = _products(steps["weights"][row], steps["v"][:, column])
    else:
        what = _("Row {token} of X × column {column} of W_{matrix}").format(
            token=names[row], column=column + 1, matrix=step.upper()
        )
        how = _products(worked.x[row], getattr(worked, f"w_{step}")[:, column])
    value = float(steps[step][row, column])
    return f"{what} = {how} {'=' if abs(round(value, 2) - value) < 1e-12 else '≈'} {short(value)}"


def copies(worked: Worked, query: int, key: int) -> bool:
    return bool(worked.steps["weights"][query, key] >= 1 - CLOSE)


def averages(worked: Worked, query: int, keys: Sequence[int]) -> bool:
    weights = worked.steps["weights"][query, keys]
    return bool(np.abs(weights - 0.5).max() <= CLOSE and weights.sum() >= 1 - CLOSE)


def symmetric(worked: Worked) -> list[str]:
    return [step for step in ("scores", "weights") if np.allclose(worked.steps[step], worked.steps[step].T)]


def effect_of_order(before: Worked, after: Worked, order: Sequence[int]) -> str:
    """`after` has the rows of `before` in `order`. Its outputs have moved, or have changed."""
    return "moved" if np.allclose(after.steps["output"], before.steps["output"][list(order)]) else "changed"


def drawn(seed: int, width: int, scaled: bool = True, causal: bool = False) -> Worked:
    """Small whole numbers, with three different tokens and scores that a calculator can show."""
    rng = random.Random(f"worksheet/{seed}/{width}")
    while True:
        x, w_q, w_k, w_v = (
            np.array([rng.choices((-1, 0, 0, 1, 1, 2), k=width) for _row in range(rows)], float)
            for rows in (len(TOKENS), width, width, width)
        )
        plain = work(x, w_q, w_k, w_v, scaled=False).steps
        varied = all(len(np.unique(plain[step], axis=0)) == len(TOKENS) for step in ("q", "k", "v"))
        if varied and np.abs(plain["scores"]).max() <= 4 and np.ptp(plain["scores"], axis=1).all():
            return work(x, w_q, w_k, w_v, scaled=scaled, causal=causal)
