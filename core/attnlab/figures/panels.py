"""Plotly figures as plain dictionaries: grids of panels, and frames for a sweep.

Plotly's own classes check every value, which is too slow for a figure with many frames or one redrawn each second.
"""

import base64
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from attnlab.figures import style

T = TypeVar("T")
Spec = dict[str, Any]  # a figure, a layout, an axis or a trace


@dataclass(frozen=True)
class Panel:
    title: str
    x: Spec = field(default_factory=dict)
    y: Spec = field(default_factory=dict)


def packed(array: Any) -> Spec:
    """A matrix in Plotly's base64 format, which is much smaller than a JSON list."""
    content = base64.b64encode(np.asarray(array, "<f4").tobytes()).decode()
    return {"dtype": "f4", "bdata": content, "shape": ", ".join(map(str, array.shape))}


def axis(title: str = "", **more: Any) -> Spec:
    return {"title": {"text": title, "standoff": 5, "font": {"size": 14}}, **more}


def log_axis(title: str = "", **more: Any) -> Spec:
    return axis(title, **{"type": "log", "dtick": 1, "exponentformat": "none", **more})


def label_axis(labels: Sequence[str], title: str = "", **more: Any) -> Spec:
    """Labels at numeric ticks: on a category axis, Plotly would merge equal tokens and read digits as numbers."""
    every = 1 + len(labels) // 31
    return axis(
        title,
        tickvals=list(range(0, len(labels), every)),
        ticktext=[style.plotly_text(label) for label in labels[::every]],
        tickfont={"size": 14 if len(labels) <= 16 else 10},
        showgrid=False,
        zeroline=False,
        **more,
    )


def on(panel: int) -> Spec:
    """The axis references of a panel. Panels count from 1."""
    number = "" if panel == 1 else panel
    return {"xaxis": f"x{number}", "yaxis": f"y{number}"}


def line(panel: int, x: Any, y: Any, colour: str, name: str = "", dash: str = "solid", **more: Any) -> Spec:
    stroke = {"color": colour, "width": 2.5, "dash": dash}
    trace = {"type": "scatter", "mode": "lines", "line": stroke, "marker": {"color": colour, "size": 6}}
    return {**trace, "x": x, "y": y, "name": style.plotly_text(name), "showlegend": False, **on(panel), **more}


def band(panel: int, x: Any, low: Any, high: Any, colour: str) -> Spec:
    fill: Spec = {"mode": "none", "fill": "toself", "fillcolor": f"{colour}38", "hoverinfo": "skip"}
    return line(panel, [*x, *x[::-1]], [*high, *low[::-1]], colour, **fill)


def dots(panel: int, x: Any, y: Any, colour: str, name: str = "", size: int = 11, **more: Any) -> Spec:
    return line(panel, x, y, colour, name, mode="markers", marker={"color": colour, "size": size}, **more)


def bars(panel: int, x: Any, y: Any, colour: str, name: str = "", **more: Any) -> Spec:
    trace = {"type": "bar", "marker": {"color": colour}, "name": style.plotly_text(name), "showlegend": False}
    return {**trace, "x": x, "y": y, **on(panel), **more}


def heatmap(panel: int, z: Any, limit: float | None = None, **more: Any) -> Spec:
    """Signed values from −`limit` to `limit`, or, with no limit, weights from 0 to 1."""
    scale = {"colorscale": style.SIGNED_SCALE, "zmin": -limit, "zmax": limit} if limit else style.WEIGHT_RANGE
    hover = "%{y}, %{x}: %{z:.3f}<extra></extra>"
    return {"type": "heatmap", "z": z, "showscale": False, "hovertemplate": hover, **scale, **on(panel), **more}


def colour_bar(title: str = "", **more: Any) -> Spec:
    bar = {"title": {"text": title, "side": "right"}, "thickness": 10, "xpad": 4, "outlinewidth": 0}
    return {"showscale": True, "colorbar": {**bar, "tickfont": {"size": 12}, **more}}


def upright(panel: int, x: float, colour: str = style.MUTED) -> Spec:
    """A dotted line across a panel, as a layout shape."""
    place = {"xref": on(panel)["xaxis"], "yref": f"{on(panel)['yaxis']} domain", "x0": x, "x1": x, "y0": 0, "y1": 1}
    return {"type": "line", "line": {"color": colour, "dash": "dot", "width": 2}, **place}


def place_panels(panels: Sequence[Panel], boxes: Sequence[tuple[float, float, float, float]], height: int) -> Spec:
    """A layout. Each box is left, right, bottom and top, as shares of the figure."""
    layout: Spec = {"height": height, "margin": {"l": 4, "r": 10, "t": 28, "b": 4}, "annotations": []}
    common = {"tickfont": {"size": 13}, "fixedrange": True}
    for number, (panel, (left, right, bottom, top)) in enumerate(zip(panels, boxes, strict=True), 1):
        x, y = on(number).values()
        layout[f"xaxis{x[1:]}"] = {**common, "showgrid": False, "domain": [left, right], "anchor": y, **panel.x}
        layout[f"yaxis{y[1:]}"] = {**common, "nticks": 6, "domain": [bottom, top], "anchor": x, **panel.y}
        place = {"x": left, "y": top, "xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom"}
        layout["annotations"].append({"text": panel.title, "showarrow": False, "align": "left", **place})
    return layout


def grid_of_panels(panels: Sequence[Panel], columns: int, height: int, across: float = 0.07, down: float = 0.2) -> Spec:
    """`across` and `down` are the horizontal and vertical gaps between panels."""
    wide, tall = (1 + across) / columns, (1 + down) / (len(panels) // columns)
    places = (divmod(index, columns) for index in range(len(panels)))
    boxes = [
        (column * wide, min(1, (column + 1) * wide - across), max(0, 1 - (row + 1) * tall + down), 1 - row * tall)
        for row, column in places
    ]
    return place_panels(panels, boxes, height)


def legend_above(layout: Spec) -> Spec:
    """Makes room for one row of legend over the panels' titles."""
    legend = {"orientation": "h", "x": 0.5, "xanchor": "center", "y": 1, "yref": "container", "yanchor": "top"}
    return {**layout, "legend": {**legend, "font": {"size": 15}}, "margin": {**layout["margin"], "t": 58}}


def swept(fixed: list[Spec], moving: Callable[[T], tuple[list[Spec], Spec]], values: Iterable[T], value: T) -> Spec:
    """The figure at `value`, with a frame for each of `values`. `moving` gives the traces that move, and the layout."""
    frames = []
    for each in values:
        traces, layout = moving(each)
        changing = {key: layout[key] for key in ("annotations", "shapes") if key in layout}
        indices = list(range(len(fixed), len(fixed) + len(traces)))
        frames.append({"name": str(each), "data": traces, "traces": indices, "layout": changing})
    traces, layout = moving(value)
    return {"data": fixed + traces, "layout": layout, "frames": frames}


def bold(text: str) -> str:
    return f"<b>{text}</b>"
