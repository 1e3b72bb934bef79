"""Tokens through untrained layers, with and without residual connections."""

from collections.abc import Mapping

import numpy as np

from attnlab.figures import style
from attnlab.figures.panels import Panel, Spec, axis, bars, bold, dots, grid_of_panels, line, swept
from attnlab.i18n import _
from attnlab.topics.residuals.norms import TwoNorms, moved
from attnlab.trace import Array


def stages_figure(stages: Mapping[str, Array]) -> Spec:
    names = {
        "x": _("x, the input"),
        "output": _("The sub-layer's output"),
        "residual": _("Their sum"),
        "norm": _("After the norm"),
    }
    limit, traces, panels = 1.05 * max(float(np.abs(each).max()) for each in stages.values()), [], []
    for number, (name, vector) in enumerate(stages.items(), 1):
        traces.append(bars(number, np.arange(len(vector)), vector, style.SERIES_COLOURS[name == "output"], width=1))
        facts = _("mean {mean:.2f}, spread {spread:.2f}").format(mean=vector.mean(), spread=vector.std())
        panels.append(
            Panel(
                f"{bold(names[name])}: {facts}",
                axis(_("Dimension") if number > len(stages) - 2 else ""),
                axis(range=[-limit, limit]),
            )
        )
    return {"data": traces, "layout": grid_of_panels(panels, 2, 380)}


def norms_figure(found: TwoNorms, padding: int) -> Spec:
    norms = {"LayerNorm": found.layer_norm, "BatchNorm": found.batch_norm}
    colours, limit = (
        dict(zip(norms, style.SERIES_COLOURS, strict=False)),
        1.1 * max(float(np.abs(each).max()) for each in norms.values()),
    )
    panels = [
        Panel(bold(name), axis(_("Alone"), range=[-limit, limit]), axis(_("In the batch"), range=[-limit, limit]))
        for name in norms
    ]
    panels.append(Panel(bold(_("How far the vector moves")), axis(_("Extra padding")), axis(tickformat=".0%")))
    layout = grid_of_panels(panels, 3, 320, 0.08)

    def at(extra: int) -> tuple[list[Spec], Spec]:
        case = found.paddings.index(extra)
        clouds = [
            dots(number, each[0], each[case + 1], colours[name], size=5)
            for number, (name, each) in enumerate(norms.items(), 1)
        ]
        return clouds + [
            dots(3, [extra], [moved(each)[case]], colours[name], name) for name, each in norms.items()
        ], layout

    return swept(
        [line(3, found.paddings, moved(each), colours[name], name) for name, each in norms.items()],
        at,
        found.paddings,
        padding,
    )
