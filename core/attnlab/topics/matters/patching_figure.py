"""What each part restores, as a heatmap."""

import numpy as np

from attnlab.figures.panels import Panel, Spec, bold, colour_bar, grid_of_panels, heatmap, label_axis
from attnlab.i18n import _
from attnlab.trace import Array

_CLEAR_AT_ZERO = [
    [0, "rgba(240,130,50,1)"],
    [0.4, "rgba(250,200,160,.9)"],
    [0.5, "rgba(139,143,152,.12)"],
    [0.6, "rgba(180,215,240,.9)"],
    [1, "rgba(80,160,230,1)"],
]


def effect_figure(effect: Array, columns: list[str], by: str) -> Spec:
    limit, layers = float(np.abs(effect).max()) or 1.0, list(map(str, range(len(effect))))
    across = label_axis(columns, _("Head") if by == "head" else _("Position: clean / corrupted"))
    panel = Panel(
        bold(_("Share of the logit difference that each part restores")),
        across,
        label_axis(layers, _("Layer"), autorange="reversed"),
    )
    texts = [[f"{each:.0%}".replace("-", "−") if abs(each) >= 0.2 * limit else "" for each in row] for row in effect]
    looks = {
        "colorscale": _CLEAR_AT_ZERO,
        "textfont": {"color": "black"},
        "xgap": 1,
        "ygap": 1,
        "text": texts,
        "texttemplate": "%{text}",
        **colour_bar(tickformat=".0%"),
    }
    return {
        "data": [heatmap(1, effect.astype(float).round(3), limit, **looks)],
        "layout": grid_of_panels([panel], 1, 340),
    }
