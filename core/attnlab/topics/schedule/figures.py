"""Equation 3 beside a run's recorded rates, and label smoothing."""

from collections.abc import Sequence

import numpy as np

from attnlab.analysis.predictions import Predictions
from attnlab.config import RunConfig
from attnlab.figures import style
from attnlab.figures.panels import Panel, Spec, axis, bars, bold, dots, grid_of_panels, label_axis, line, swept
from attnlab.i18n import _
from attnlab.saved.metrics import Row
from attnlab.training.schedules import warmup_rate

PAPER_STEPS = 100_000
TOY_VOCABULARY = 10
HEIGHT = 420
_BLUE, _ORANGE = style.SERIES_COLOURS[:2]


def _equation(
    panel: int, last_step: int, d_model: int, warmup: int, colour: str, name: str, dash: str = "solid"
) -> Spec:
    steps = sorted({min(warmup, last_step), *np.geomspace(1, last_step, 150).round().astype(int).tolist()})
    return line(
        panel, steps, [warmup_rate(step, d_model, warmup) for step in steps], colour, name, dash, showlegend=True
    )


def schedule_figure(d_model: int, warmups: Sequence[int], warmup: int, run: RunConfig, rows: Sequence[Row]) -> Spec:
    own_warmup = max(1, run.train.warmup)
    own = _("Equation 3 at its d_model {d_model}, warmup {warmup}").format(d_model=run.model.d_model, warmup=own_warmup)
    recorded = [row["step"] for row in rows], [row["learning_rate"] for row in rows]
    fixed = [
        _equation(1, PAPER_STEPS, 512, 4000, style.MUTED, _("the paper's base model"), "dot"),
        _equation(2, run.train.steps, run.model.d_model, own_warmup, style.MUTED, own, "dot") | {"legend": "legend2"},
        dots(2, *recorded, _ORANGE, _("recorded"), size=5, showlegend=True, legend="legend2"),
    ]
    top = 1.05 * max(warmup_rate(min(warmups), d_model, min(warmups)), warmup_rate(4000, 512, 4000))
    highest = max([warmup_rate(own_warmup, run.model.d_model, own_warmup), *recorded[1]])
    panels = [
        Panel(bold(_("Equation 3")), axis(_("Step")), axis(_("Learning rate"), range=[0, top], exponentformat="none")),
        Panel(
            bold(_("What a real run applied")), axis(_("Step")), {"range": [0, 1.3 * highest], "exponentformat": "none"}
        ),
    ]
    corner = {"xanchor": "right", "y": 1, "font": {"size": 14}}
    layout = grid_of_panels(panels, 2, HEIGHT, 0.09) | {"legend": {"x": 0.455, **corner}, "legend2": {"x": 1, **corner}}

    def at(value: int) -> tuple[list[Spec], Spec]:
        return [_equation(1, PAPER_STEPS, d_model, value, _BLUE, _("your settings"))], layout

    return swept(fixed, at, warmups, warmup)


def smoothed_target(smoothing: float) -> list[float]:
    """The right token comes first."""
    return [1 - smoothing + smoothing / TOY_VOCABULARY] + [smoothing / TOY_VOCABULARY] * (TOY_VOCABULARY - 1)


def loss_at(confidence: float, smoothing: float) -> float:
    """The trainer's loss when the right token gets `confidence` and the others share the rest."""
    others = [(1 - confidence) / (TOY_VOCABULARY - 1)] * (TOY_VOCABULARY - 1)
    logs = np.log(np.clip([confidence, *others], 1e-12, None))
    return float(-(1 - smoothing) * logs[0] - smoothing * logs.mean())


def smoothing_figure(choices: Sequence[float], smoothing: float) -> Spec:
    confidences = (1 / (1 + np.exp(-np.linspace(-3, 12, 70)))).tolist()
    tokens = [_("right"), *map(str, range(1, TOY_VOCABULARY))]
    panels = [
        Panel(
            bold(_("The target, in a vocabulary of ten")),
            label_axis(tokens, _("Token")),
            axis(_("Probability"), range=[0, 1.1]),
        ),
        Panel(
            bold(_("The loss against confidence")),
            axis(_("Probability given to the right token"), range=[0, 1.02], tickformat=".0%"),
            axis(_("Loss"), range=[0, 3.2]),
        ),
    ]
    layout = grid_of_panels(panels, 2, HEIGHT, 0.1) | {"legend": {"x": 0.95, "xanchor": "right", "y": 1}}

    def curve(value: float, colour: str, name: str, dash: str = "solid") -> Spec:
        return line(2, confidences, [loss_at(each, value) for each in confidences], colour, name, dash, showlegend=True)

    def at(value: float) -> tuple[list[Spec], Spec]:
        target = smoothed_target(value)
        look = {"texttemplate": "%{y:.2f}", "textposition": "outside"}
        lowest = dots(2, target[:1], [loss_at(target[0], value)], _ORANGE, _("its lowest point"), 13, showlegend=True)
        return [
            bars(1, list(range(TOY_VOCABULARY)), target, _BLUE, **look),
            curve(value, _BLUE, _("smoothed")),
            lowest,
        ], layout

    return swept([curve(0.0, style.MUTED, _("not smoothed"), "dot")], at, choices, smoothing)


def confidence_figure(predictions: Predictions, best: float) -> Spec:
    confidences, count = np.exp(-predictions.losses), len(predictions.expected)
    y = axis(_("Probability"), range=[0, 1.02], tickformat=".0%")
    panel = Panel(
        bold(_("How sure the model is of each token")), label_axis(predictions.expected, _("Output token")), y
    )
    traces = [
        bars(1, list(range(count)), confidences, _BLUE, hovertemplate="%{y:.1%}<extra></extra>"),
        line(
            1,
            [-0.5, count - 0.5],
            [best, best],
            _ORANGE,
            _("where the smoothed loss is lowest"),
            "dash",
            showlegend=True,
        ),
    ]
    legend = {"x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"}
    return {"data": traces, "layout": grid_of_panels([panel], 1, 380) | {"legend": legend}}
