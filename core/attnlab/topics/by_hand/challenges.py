"""Four challenges that check themselves."""

from collections.abc import Mapping

import numpy as np

from attnlab.i18n import _
from attnlab.topics.by_hand import compute
from attnlab.topics.by_hand.compute import Worked
from attnlab.views.blocks import (
    Notice,
)
from attnlab.views.link import Link


def verdict(done: bool, text: str) -> Notice:
    return Notice(text, "success", "check") if done else Notice(text, "info", "flag")


def _guess(link: Link, question: str, options: Mapping[str, str]) -> str:
    return link.get("guess", {"none": _("Choose…"), **options}, label=question)


def _symmetry(link: Link, worked: Worked) -> Notice | None:
    if worked.causal or not np.array_equal(worked.w_q, worked.w_k) or not worked.steps["q"].any():
        return verdict(False, _("Set W_K equal to W_Q, not all zeros, and leave the mask off."))
    guess = _guess(link, _("Which is now symmetric, whatever X is?"), {"scores": _("Scores"), "weights": _("Weights")})
    so = guess in compute.symmetric(worked)
    if guess == "scores":
        return verdict(so, _("Right: q(A) · k(B) = q(B) · k(A). Two matrices let A seek B while B ignores A."))
    lucky = _("They are here, but only because the rows have equal sums. Change X.")
    return verdict(False, lucky if so else _("No: each row is divided by its own sum.")) if guess == "weights" else None


def _reorder(link: Link, worked: Worked, in_order: Worked, order: list[int]) -> Notice | None:
    if order == sorted(order):
        return verdict(False, _("Choose another order of the tokens, and watch the output."))
    guess = _guess(
        link,
        _("What became of each token's output?"),
        {"moved": _("It only moved with its token"), "changed": _("Its numbers changed")},
    )
    effect = compute.effect_of_order(in_order, worked, order)
    why = (
        _("Right: attention is blind to order. Now try it with the mask on.")
        if effect == "moved"
        else _("Right: the mask gives the order away.")
    )
    wrong = _("No. Follow one token's row, in both orders.")
    return None if guess == "none" else verdict(guess == effect, why if guess == effect else wrong)


def judged(link: Link, challenge: str, worked: Worked, in_order: Worked, order: list[int]) -> Notice | None:
    weights = in_order.steps["weights"]
    if challenge == "copy":
        text = _("Make C copy A: give it 95% of its weight. It has {weight:.0%}.")
        return verdict(compute.copies(in_order, 2, 0), text.format(weight=weights[2, 0]))
    if challenge == "average":
        text = _("Make C average A and B: half its weight on each. They have {first:.0%} and {second:.0%}.")
        return verdict(compute.averages(in_order, 2, [0, 1]), text.format(first=weights[2, 0], second=weights[2, 1]))
    if challenge == "symmetry":
        return _symmetry(link, worked)
    return _reorder(link, worked, in_order, order) if challenge == "reorder" else None
