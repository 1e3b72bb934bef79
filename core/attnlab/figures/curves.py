"""Training curves: of one run, of several overlaid, and of the arms of a race."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np

from attnlab.analysis.circuit import CIRCUIT
from attnlab.analysis.progress import Progress, over_seeds
from attnlab.experiments.results import Race
from attnlab.figures import style
from attnlab.figures.panels import Panel, Spec, axis, band, bold, grid_of_panels, legend_above, line, upright
from attnlab.i18n import _
from attnlab.saved.metrics import Row

_Y_AXES: dict[str, Spec] = {
    **{
        name: {"range": [-0.04, 1.04], "tickformat": ".0%", "dtick": 0.5}
        for name in ("exact_match", "repeats", *CIRCUIT)
    },
    "accuracy": {"tickformat": ".0%"},
    "learning_rate": {"exponentformat": "none"},
    "query_key_gradient_norm": {"type": "log", "exponentformat": "none", "dtick": 1},
}


def _panel(metric: str, last_step: int, labelled: bool = True) -> Panel:
    title = {
        "loss": _("Loss"),
        "exact_match": _("Exact match on new inputs"),
        "accuracy": _("Next token right, on new text"),
        "repeats": _("Repeated letters right"),
        "previous_token": _("Best previous-token head"),
        "induction": _("Best induction head"),
        "bleu": _("BLEU on new sentences"),
        "f1": _("Bracket F1 on new sentences"),
        "learning_rate": _("Learning rate, as applied"),
        "gradient_norm": _("Gradient norm"),
        "attention_entropy": _("Attention entropy (bits)"),
        "query_key_gradient_norm": _("Gradient of W<sub>Q</sub> and W<sub>K</sub>"),
    }[metric]
    x = axis(_("Step") if labelled else "", range=[0, 1.02 * last_step], showticklabels=labelled, tickangle=0)
    return Panel(bold(title), x, {"rangemode": "tozero", "exponentformat": "e", **_Y_AXES.get(metric, {})})


def _curve(panel: int, rows: Sequence[Row], metric: str, colour: str, name: str, **more: Any) -> Spec:
    more = {"mode": "lines+markers" if len(rows) < 2 else "lines", **more}
    return line(panel, [row["step"] for row in rows], [row.get(metric) for row in rows], colour, name, **more)


def run_figure(progress: Progress, marked_step: int | None = None) -> Spec:
    training, validation = (style.SERIES_COLOURS[0], _("training")), (style.SERIES_COLOURS[1], _("validation"))
    curves = [
        _curve(1, progress.train, "loss", *training, showlegend=True),
        _curve(1, progress.validation, "loss", *validation, showlegend=True, mode="lines+markers"),
        _curve(2, progress.validation, progress.metric, *validation, mode="lines+markers"),
    ]
    if progress.validation and "induction" in progress.validation[0]:
        lower, rows, looks = list(CIRCUIT), progress.validation, validation
    else:
        lower, rows, looks = ["learning_rate", "gradient_norm"], progress.train, training
    curves += [_curve(panel, rows, metric, *looks) for panel, metric in enumerate(lower, 3)]
    metrics, steps = ["loss", progress.metric, *lower], progress.run.config.train.steps
    layout = grid_of_panels([_panel(each, steps, index > 1) for index, each in enumerate(metrics)], 2, 310, 0.11, 0.17)
    layout["legend"] = {"x": 0.445, "xanchor": "right", "y": 1.06, "font": {"size": 13}}
    layout["shapes"] = [] if marked_step is None else [upright(panel, marked_step) for panel in (1, 2, 3, 4)]
    return {"data": curves, "layout": {**layout, "hovermode": "x"}}


def comparison_figure(groups: Mapping[str, Sequence[Progress]]) -> Spec:
    """Runs with different metrics are compared by exact match."""
    metrics = {each.metric for runs in groups.values() for each in runs}
    figure = groups_figure(
        groups, ("loss", metrics.pop() if len(metrics) == 1 else "exact_match", "learning_rate"), False
    )
    for (name, runs), colour in zip(groups.items(), cycle(style.SERIES_COLOURS)):
        x, y = over_seeds(runs, "loss", validated=True)
        figure["data"].append(line(1, x, y.mean(axis=0), colour, name, mode="markers"))
    figure["layout"]["annotations"][0]["text"] += " " + _("(dots: validation)")
    return figure


def race_figure(races: Sequence[Race], metrics: Sequence[str], names: Mapping[str, str], steps: int) -> Spec:
    """Each arm's median over the seeds, in a band from the lowest to the highest."""
    traces = []
    for panel, metric in enumerate(metrics, 1):
        for index, (arm, name) in enumerate(names.items()):
            colour, curves = style.SERIES_COLOURS[index], [race[arm].curves[metric] for race in races]
            shortest = min(map(len, curves))  # a seed that diverged ends early
            points = np.array([curve[:shortest] for curve in curves], dtype=float).reshape(len(races), shortest, 2)
            x, y = points[0, :, 0], points[:, :, 1]
            if len(races) > 1:
                traces.append(band(panel, x, y.min(axis=0), y.max(axis=0), colour))
            dash = "dash" if index == 2 else "solid"  # a third arm often lies on top of another
            traces.append(line(panel, x, np.median(y, axis=0), colour, name, dash, showlegend=panel == 1))
    layout = legend_above(grid_of_panels([_panel(each, steps) for each in metrics], len(metrics), 300, 0.06))
    return {"data": traces, "layout": {**layout, "hovermode": "x"}}


def groups_figure(groups: Mapping[str, Sequence[Progress]], metrics: Sequence[str], legend: bool = True) -> Spec:
    """Runs that differ only in their seed are one mean, in a band from the lowest to the highest.

    Group i has series colour i.
    """
    traces = []
    for panel, metric in enumerate(metrics, 1):
        for (name, runs), colour in zip(groups.items(), cycle(style.SERIES_COLOURS)):
            x, y = over_seeds(runs, metric)
            if len(runs) > 1:
                traces.append(band(panel, x, y.min(axis=0), y.max(axis=0), colour))
            mode = "lines+markers" if len(x) < 2 else "lines"
            traces.append(line(panel, x, y.mean(axis=0), colour, name, mode=mode, showlegend=legend and panel == 1))
    steps = max(each.run.config.train.steps for runs in groups.values() for each in runs)
    layout = grid_of_panels([_panel(each, steps) for each in metrics], len(metrics), 250 + 50 * legend)
    return {"data": traces, "layout": {**(legend_above(layout) if legend else layout), "hovermode": "x"}}
