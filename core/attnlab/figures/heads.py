"""Attention as Plotly heatmaps: all heads in a grid, and one head large."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from attnlab.analysis.maps import SUMMARIES, AttentionMaps, Head
from attnlab.analysis.traits import head_traits, ranked_heads, strongest_link
from attnlab.figures import style
from attnlab.figures.panels import Spec, bars, colour_bar, heatmap, packed
from attnlab.i18n import _
from attnlab.trace import Array

HEIGHT = 430
THUMBNAIL_CELLS = 40  # per side; a tile is not many more pixels wide
TILE_GAP, _CAPTION = 0.07, 0.24  # as shares of a tile

TILES_LAYOUT = {"margin": dict.fromkeys("lrtb", 4), "hovermode": "closest", "dragmode": False}


def thumbnail(weights: Array, cells: int = THUMBNAIL_CELLS) -> Array:
    """Max-pooled, so that a one-cell diagonal stays bright."""
    for axis, length in enumerate(weights.shape):
        weights = np.maximum.reduceat(weights, range(0, length, math.ceil(length / cells)), axis=axis)
    return weights


def tiled_heatmap(tiles: Sequence[Array], columns: int, top_gap: float = TILE_GAP) -> Spec:
    """Many maps as one trace, which paints far faster than subplots. Tile (row, column) fills that unit square."""
    side = max(8, min(THUMBNAIL_CELLS, 400 * columns // len(tiles)))
    small = np.array([thumbnail(tile, side) for tile in tiles], dtype=np.float32)
    rows, (height, width) = len(tiles) // columns, small.shape[1:]
    gapped = np.pad(small, ((0, 0), (0, 1), (0, 1)), constant_values=np.nan)
    cells = gapped.reshape(rows, columns, height + 1, width + 1).swapaxes(1, 2).reshape(rows * (height + 1), -1)
    x_edges = np.arange(columns)[:, None] + np.linspace(TILE_GAP / 2, 1 - TILE_GAP / 2, width + 1)
    y_edges = np.arange(rows)[:, None] + np.linspace(top_gap, 1, height + 1)
    return heatmap(
        1, packed(cells[:-1, :-1]), x=x_edges.ravel(), y=y_edges.ravel(), hoverinfo="skip", hovertemplate=None
    )


def tile_targets(places: Sequence[tuple[int, int]], hover: Sequence[str], top: float = TILE_GAP) -> Spec:
    """An invisible bar over each (row, column) tile, to receive clicks and hover events."""
    rows, columns = np.array(places).T
    reach: Spec = {"base": rows + top, "width": 1 - TILE_GAP, "hovertext": hover, "hoverinfo": "text"}
    return bars(1, columns + 0.5, [1 - top] * len(places), "rgba(0,0,0,0)", **reach)


def tile_axis(count: int, labels: Sequence[str], title: str, **more: Any) -> dict[str, Any]:
    return {
        "range": [0, count],
        "tickvals": [index + 0.5 for index in range(len(labels))],
        "ticktext": list(labels),
        "showticklabels": bool(labels),
        "tickangle": 0,
        "tickfont": {"size": style.FONT_SIZE if count <= 16 else 10},
        "title": {"text": title, "font": {"size": style.FONT_SIZE}, "standoff": 8},
        "showgrid": False,
        "zeroline": False,
        "fixedrange": True,
        **more,
    }


def brightest(maps: AttentionMaps, weights: Array) -> float:
    """The top of the colour scale. With hundreds of patches or frames, weights are too small to show on 0 to 1."""
    if not maps.media:
        return 1.0
    return (
        float(np.quantile(weights[:, :-1] if maps.media.kind == "frames" and weights.shape[1] > 1 else weights, 0.995))
        or 1.0
    )


def grid_order(maps: AttentionMaps, trait: str | None) -> list[tuple[int, Head]]:
    """The (layer, head) of each tile, row by row."""
    if trait:
        return list(ranked_heads(maps, trait))
    return [(layer, head) for layer in range(maps.layers) for head in (*range(maps.heads), *SUMMARIES)]


def grid_figure(maps: AttentionMaps, chosen: tuple[int, Head], trait: str | None = None) -> Spec:
    """A click lands on a point of the second trace, whose index is the tile's in `grid_order`."""
    order = grid_order(maps, trait)
    rows, columns = maps.layers, len(order) // maps.layers
    top = min(0.8, max(_CAPTION, 11 * rows / HEIGHT)) if trait else TILE_GAP
    places = [divmod(index, columns) for index in range(len(order))]
    traits, names = head_traits(maps), style.trait_names()
    targets = tile_targets(places, [_hover(layer, head, traits, names) for layer, head in order], top)
    layout: Spec = {"hoverlabel": {"align": "left"}, **TILES_LAYOUT, "height": HEIGHT}
    if chosen in order:
        row, column = places[order.index(chosen)]
        corners = {"x0": column + TILE_GAP / 2, "x1": column + 1 - TILE_GAP / 2, "y0": row + top, "y1": row + 1}
        layout["shapes"] = [{"type": "rect", "line": {"color": style.ACCENT, "width": 4}, **corners}]
    if trait:
        captions = [
            f"L{layer} H{head} <b>{traits[trait][layer, int(head)]:.2f}</b>" if columns <= 6 else f"{layer}·{head}"
            for layer, head in order
        ]
        layout["annotations"] = [
            {"x": column + 0.5, "y": row + top, "text": caption, "yanchor": "bottom", "showarrow": False}
            | {"font": {"size": max(9, min(14, 64 / columns))}, "borderpad": 0}
            for (row, column), caption in zip(places, captions, strict=True)
        ]
        title = _("Sorted by: {trait}").format(trait=style.trait_names()[trait])
        x_axis, y_axis = tile_axis(columns, [], title), tile_axis(rows, [], "")
    else:
        x_axis = tile_axis(columns, [style.head_name(head) for _layer, head in order[:columns]], _("Head"))
        x_axis |= {"tickfont": {"size": 11}} if columns > 8 else {}
        y_axis = tile_axis(rows, [str(layer) for layer in range(rows)], _("Layer"))
    layout |= {"xaxis": {**x_axis, "side": "top"}, "yaxis": {**y_axis, "range": [rows + 0.04, 0]}}
    tiles = [(weights := maps.head(*each)) / brightest(maps, weights) for each in order]
    return {"data": [tiled_heatmap(tiles, columns, top), targets], "layout": layout}


def _hover(layer: int, head: Head, traits: dict[str, Array], names: dict[str, str]) -> str:
    lines = [f"{names[name]}: {values[layer, head]:.2f}" for name, values in traits.items() if isinstance(head, int)]
    return "<br>".join([f"<b>{style.head_title(layer, head)}</b>", *lines])


def token_axis(
    labels: Sequence[str], title: str, room: float, kept: int, **more: Any
) -> tuple[list[str], dict[str, Any]]:
    """Coordinates and an axis for tokens. Plotly would merge equal labels, so each label aliases a unique name.

    If only some labels fit, the label of token `kept` is among them.
    """
    names = [f"#{index}" for index in range(len(labels))]
    fitting = room / len(labels)  # pixels for each label
    every = math.ceil(10 / fitting)
    return names, {
        "type": "category",
        "labelalias": dict(zip(names, map(style.plotly_text, labels), strict=True)),
        "tick0": kept % every,
        "dtick": every,
        "tickfont": {"size": min(style.FONT_SIZE, max(10, int(0.9 * fitting)))},
        "title": {"text": title, "font": {"size": style.FONT_SIZE}, "standoff": 8},
        "showgrid": False,
        **more,
    }


def head_figure(maps: AttentionMaps, layer: int, head: Head, title: str = "", height: int = HEIGHT) -> Spec:
    weights = maps.head(layer, head)
    query_title, key_title = style.axis_titles(maps)
    narrow = len(maps.keys) <= 10 and all(style.text_width(key) <= 4 for key in maps.keys)
    query, key = strongest_link(maps, weights)  # the page's text names this pair, so keep its labels
    x, x_axis = token_axis(maps.keys, key_title, 0.7 * height, key, tickangle=0 if narrow else -45)
    y, y_axis = token_axis(maps.queries, query_title, height - 120, query, autorange="reversed")
    hover = _("query: %{y}<br>key: %{x}<br>weight: %{z:.4f}") + "<extra></extra>"
    cells = heatmap(1, packed(weights), x=x, y=y, hovertemplate=hover, **colour_bar(_("Weight")))
    cells["zmax"] = brightest(maps, weights)
    heading = {
        "text": f"<b>{title or style.head_title(layer, head, maps.kind)}</b>",
        "x": 0.55,
        "xanchor": "center",
        "font": {"size": 16},
    }
    margin = {"l": 4, "r": 4, "t": 34, "b": 4}
    return {
        "data": [cells],
        "layout": {"title": heading, "xaxis": x_axis, "yaxis": y_axis, "height": height, "margin": margin},
    }
