"""A printable exercise in attention, and its answer key."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from attnlab.exports.pictures import rendered
from attnlab.i18n import _
from attnlab.topics.by_hand.compute import TOKENS, drawn, short
from attnlab.trace import Array

_A4 = 210, 297  # millimetres
_CELL = 9


def _matrix(
    axes: Axes, left: float, top: float, name: str, values: Array, filled: bool, wide: float, text: dict[str, Any]
) -> None:
    axes.text(left, top - 2, name, fontsize=11, **text)
    for (row, column), value in np.ndenumerate(values):
        x, y = left + column * wide, top + row * _CELL
        axes.add_patch(Rectangle((x, y), wide, _CELL, fill=False, linewidth=0.6))
        axes.text(
            x + wide / 2, y + _CELL / 2, short(value) if filled else "", ha="center", va="center", fontsize=11, **text
        )
    for row, token in enumerate("" if name.startswith("W_") else TOKENS):
        axes.text(left - 1.5, top + (row + 0.5) * _CELL, token, ha="right", va="center", fontsize=10, **text)


def worksheet_pdf(seed: int, width: int, scaled: bool, causal: bool, answers: bool) -> bytes:
    worked = drawn(seed, width, scaled, causal)
    steps, title = worked.steps, _("Attention by hand: answer key") if answers else _("Attention by hand")
    scoring = [_("2. Take each query's dot product with each key.")]
    scoring += ([_("Divide by √{width}.").format(width=width)] if scaled else []) + (
        [_("Set the score of a later key to −∞.")] if causal else []
    )
    sections = {
        _("Three tokens, and one head's matrices."): {
            "X": worked.x,
            "W_Q": worked.w_q,
            "W_K": worked.w_k,
            "W_V": worked.w_v,
        },
        _("1. Project the tokens."): {f"{step.upper()} = X W_{step.upper()}": steps[step] for step in "qkv"},
        " ".join(scoring): {"Q Kᵀ": steps["q"] @ steps["k"].T, _("Scores"): steps["scores"]},
        _("3. Softmax: take exp of each score, and divide by its row's sum."): {
            "exp": np.exp(steps["scores"]),
            _("Weights"): steps["weights"],
        },
        _("4. Mix the values. Round only what you write down, to two places."): {
            _("Output = weights × V"): steps["output"]
        },
    }
    subtitle = _("Sheet {seed}").format(seed=seed) + ("" if answers else "      " + _("Name:") + " " + "_" * 30)

    def draw(text: dict[str, Any]) -> Figure:
        figure = Figure(figsize=(_A4[0] / 25.4, _A4[1] / 25.4))
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, _A4[0]), ylim=(_A4[1], 0))
        axes.set_axis_off()
        axes.text(15, 20, title, fontsize=18, **text)
        axes.text(15, 28, subtitle, fontsize=11, **text)
        top = 38.0
        for number, (task, matrices) in enumerate(sections.items()):
            axes.text(15, top, task, fontsize=9.5, **text)
            wide = (9, 12, 17, 17, 17)[number]
            for at, (name, values) in enumerate(matrices.items()):
                _matrix(
                    axes,
                    21 + at * (values.shape[1] * wide + 10),
                    top + 10,
                    name,
                    values,
                    answers or number == 0,
                    wide,
                    text,
                )
            top += 19 + _CELL * max(map(len, matrices.values()))
        return figure

    names = [name for matrices in sections.values() for name in matrices]
    return rendered(draw, "".join([title, subtitle, *sections, *names]), "pdf")[0]
