"""Heads as switches, and what switching them off does."""

from collections.abc import Collection, Sequence

import numpy as np

from attnlab.analysis.maps import AttentionMaps
from attnlab.figures import style
from attnlab.figures.heads import TILE_GAP, TILES_LAYOUT, tile_axis, tile_targets, tiled_heatmap
from attnlab.figures.panels import Panel, Spec, axis, bars, bold, grid_of_panels, label_axis, legend_above
from attnlab.i18n import _
from attnlab.trace import Array

HEIGHT = 370


def switch_figure(maps: AttentionMaps, off: Collection[tuple[int, int]]) -> Spec:
    """A click's index counts row by row, with one more column for the whole layer."""
    places = [(layer, column) for layer in range(maps.layers) for column in range(maps.heads + 1)]
    names = [style.head_title(layer, head) if head < maps.heads else _("The whole layer") for layer, head in places]
    tiles = tiled_heatmap([maps.head(*each) for each in maps.all_heads()], maps.heads)
    cover = {"type": "rect", "fillcolor": "rgba(150,150,150,.88)", "line": {"width": 0}}
    shapes = [
        {**cover, "x0": head + TILE_GAP / 2, "x1": head + 1 - TILE_GAP / 2, "y0": layer + TILE_GAP, "y1": layer + 1}
        for layer, head in off
    ]
    size = min(30, 0.7 * HEIGHT / maps.layers, 300 / maps.heads)
    marks = [(layer, head, "✕") for layer, head in off] + [(layer, maps.heads, "◀") for layer in range(maps.layers)]
    labels = [*map(str, range(maps.heads)), _("all")]
    layout = {
        **TILES_LAYOUT,
        "shapes": shapes,
        "annotations": [
            {"x": x + 0.5, "y": y + 0.53, "text": mark, "showarrow": False, "font": {"size": size}}
            for y, x, mark in marks
        ],
        "xaxis": tile_axis(maps.heads + 1, labels, _("Head"), side="top"),
        "yaxis": tile_axis(
            maps.layers, [str(layer) for layer in range(maps.layers)], _("Layer"), range=[maps.layers + 0.04, 0]
        ),
        "height": HEIGHT,
    }
    return {"data": [tiles, tile_targets(places, names)], "layout": layout}


def probability_figure(tokens: Sequence[str], before: Array, after: Array | None) -> Spec:
    places = np.arange(len(tokens))
    traces = [bars(1, places, before, style.SERIES_COLOURS[0], _("all heads on"), showlegend=True)]
    if after is not None:
        traces.append(bars(1, places, after, style.SERIES_COLOURS[1], _("with those off"), showlegend=True))
    panel = Panel(
        bold(_("Probability of each original token")),
        label_axis(tokens, tickangle=-45),
        axis(range=[0, 1], tickformat=".0%"),
    )
    return {"data": traces, "layout": legend_above(grid_of_panels([panel], 1, HEIGHT))}
