"""One number for each head, and one query's attention."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from attnlab.figures import style
from attnlab.figures.panels import (
    Panel,
    Spec,
    axis,
    bars,
    bold,
    colour_bar,
    grid_of_panels,
    heatmap,
    label_axis,
    upright,
)
from attnlab.i18n import _
from attnlab.trace import Array


def scores_figure(scores: Array, title: str, chosen: tuple[int, int] | None = None, height: int = 390) -> Spec:
    """A click reports the cell's index in row-major order."""
    layers, heads = np.indices(scores.shape).reshape(2, -1)
    hover = [
        f"{style.head_title(layer, int(head))}: {scores[layer, head]:.2f}"
        for layer, head in zip(layers, heads, strict=True)
    ]
    targets = bars(
        1, heads, np.ones(scores.size), "rgba(0,0,0,0)", base=layers - 0.5, width=1, hovertext=hover, hoverinfo="text"
    )
    layout = grid_of_panels([head_panel(title, scores)], 1, height) | {"hovermode": "closest", "dragmode": False}
    if chosen:
        corners = {"x0": chosen[1] - 0.5, "x1": chosen[1] + 0.5, "y0": chosen[0] - 0.5, "y1": chosen[0] + 0.5}
        layout["shapes"] = [{"type": "rect", "line": {"color": style.ACCENT, "width": 4}, **corners}]
    cells = head_scores(1, scores, hoverinfo="skip", hovertemplate=None, **colour_bar(_("Weight")))
    return {"data": [cells, targets], "layout": layout}


def _keys_axis(keys: Sequence[str]) -> Spec:
    """Chinese characters stand upright, and need their full size."""
    single = sum(len(key) == 1 for key in keys) > len(keys) / 2
    return label_axis(keys, tickangle=0 if single else -35) | ({"tickfont": {"size": 14}} if len(keys) <= 24 else {})


def rows_figure(rows: Sequence[tuple[str, Sequence[str], Array]], height: int = 390) -> Spec:
    """Each row is a title, the keys, and one query's weights on them."""
    top = 1.1 * max(float(weights.max()) for _title, _keys, weights in rows)
    traces = [bars(at, np.arange(len(row[2])), row[2], style.SERIES_COLOURS[at - 1]) for at, row in enumerate(rows, 1)]
    panels = [
        Panel(
            bold(style.plotly_text(title)),
            _keys_axis(keys),
            axis(range=[0, top], tickformat=".0%"),
        )
        for title, keys, _weights in rows
    ]
    return {"data": traces, "layout": grid_of_panels(panels, 1, height, down=0.3)}


def rates_figure(counts: Mapping[str, tuple[int, int]], title: str) -> Spec:
    """Each bar shows (right, total) as a share, with a line at the 50% chance level."""
    texts = [_("{right} of {count}").format(right=right, count=count) for right, count in counts.values()]
    figure = _shares_figure(
        {name: right / count for name, (right, count) in counts.items()}, texts, title, _("The dotted line is guessing")
    )
    return figure | {"layout": figure["layout"] | {"shapes": [upright(1, 0.5)]}}


def errors_figure(errors: Mapping[str, float], title: str) -> Spec:
    return _shares_figure(errors, [f"{each:.0%}" for each in errors.values()], title, "")


def _shares_figure(shares: Mapping[str, float], texts: Sequence[str], title: str, below: str) -> Spec:
    looks: Spec = {
        "orientation": "h",
        "width": 0.6,
        "text": list(map(bold, texts)),
        "textposition": "outside",
        "textfont": {"size": 18},
    }
    across = axis(below, range=[0, 1.2], tickformat=".0%", tickvals=[0, 0.5, 1])
    layout = grid_of_panels([Panel(bold(title), across, label_axis(list(shares), autorange="reversed"))], 1, 300)
    drawn = bars(1, list(shares.values()), list(range(len(shares))), style.SERIES_COLOURS[0], hoverinfo="skip", **looks)
    return {"data": [drawn], "layout": layout}


def head_scores(panel: int, scores: Array, **more: Any) -> Spec:
    return heatmap(panel, scores, xgap=2, ygap=2, **more)


def head_panel(title: str, scores: Array, named_layers: bool = True) -> Panel:
    layers, heads = ([str(each) for each in range(count)] for count in scores.shape)
    return Panel(
        bold(title),
        label_axis(heads, _("Head"), tickangle=0),
        label_axis(layers, _("Layer") if named_layers else "", autorange="reversed"),
    )
