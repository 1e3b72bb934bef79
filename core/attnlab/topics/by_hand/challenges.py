"""Four challenges that check themselves."""

from collections.abc import Mapping

import numpy as np

from attnlab.i18n import _
from attnlab.topics.by_hand import compute
from attnlab.topics.by_hand.compute import Worked
from attnlab.views.blocks import Notice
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
        return verdict(
            so, _("Right: q(A) · k(B) = q(B) · k(A). With different W_Q and W_K, A can attend to B while B ignores A.")
        )
    lucky = _(
        "The weights are symmetric here, but only because the softmax divides these rows by equal sums. Change X."
    )
    return (
        verdict(
            False,
            lucky if so else _("No: the softmax divides each row by its own sum, so the weights are not symmetric."),
        )
        if guess == "weights"
        else None
    )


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
        _("Right: attention alone does not depend on the order of the tokens. Now try it with the mask on.")
        if effect == "moved"
        else _("Right: with the mask on, a token's position decides which tokens it can see.")
    )
    wrong = _("No. Follow one token's row, in both orders.")
    return None if guess == "none" else verdict(guess == effect, why if guess == effect else wrong)


def judged(link: Link, challenge: str, worked: Worked, in_order: Worked, order: list[int]) -> Notice | None:
    weights = in_order.steps["weights"]
    if challenge == "copy":
        text = _("Make C copy A: C must put 95% of its attention weight on A. It now puts {weight:.0%}.")
        return verdict(compute.copies(in_order, 2, 0), text.format(weight=weights[2, 0]))
    if challenge == "average":
        text = _(
            "Make C average A and B: C must put half its attention weight on each. They now get {first:.0%} and "
            "{second:.0%}."
        )
        return verdict(compute.averages(in_order, 2, [0, 1]), text.format(first=weights[2, 0], second=weights[2, 1]))
    if challenge == "symmetry":
        return _symmetry(link, worked)
    return _reorder(link, worked, in_order, order) if challenge == "reorder" else None
