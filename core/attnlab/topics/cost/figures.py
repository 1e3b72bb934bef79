"""Paths between tokens, the measured cost of a layer, and where a model's parameters lie."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from attnlab.experiments.layer_costs import Growth
from attnlab.figures import style
from attnlab.figures.panels import (
    Panel,
    Spec,
    axis,
    bars,
    bold,
    dots,
    grid_of_panels,
    label_axis,
    legend_above,
    line,
    log_axis,
    place_panels,
    upright,
)
from attnlab.figures.style import layer_names
from attnlab.i18n import _
from attnlab.topics.cost import paths
from attnlab.trace import Array


def _route(kind: str, start: int, end: int) -> list[tuple[float, float]]:
    """From the input at height 0 to the output at height 1."""
    if kind == "recurrent":
        return [(start, 0), *((at, 1) for at in range(start, end + 1))]
    hops = paths.path_length(kind, end - start)
    return [(start + (end - start) * hop / hops, hop / hops) for hop in range(hops + 1)]


def _route_traces(number: int, kind: str, length: int, start: int, end: int) -> list[Spec]:
    places, traces = np.arange(length), []
    colour, route = style.arm_colour(kind), _route(kind, start, end)
    heights = sorted({height for _at, height in route})
    traces.append(
        dots(
            number,
            np.tile(places, len(heights)),
            np.repeat(heights, len(places)),
            style.MUTED + "88",
            size=6 if len(heights) < 8 else 3,
            hoverinfo="skip",
        )
    )
    for (x, y), (next_x, next_y) in pairwise(route):
        head = {
            "symbol": "arrow",
            "angleref": "previous",
            "size": [0, 13],
            "color": colour,
            "line": {"width": 0},
            "opacity": 1,
        }
        traces.append(
            line(number, [x, next_x], [y, next_y], colour, mode="lines+markers", marker=head, hoverinfo="skip")
        )
    return traces


def route_figure(words: Sequence[str], start: int, end: int) -> Spec:
    """Only recurrence and attention, for a first look."""
    titles = {"recurrent": _("A recurrent model"), "attention": _("Attention")}
    marked = [
        bold(style.plotly_text(each)) if at in (start, end) else style.plotly_text(each)
        for at, each in enumerate(words)
    ]
    across = label_axis(words, range=[-0.5, len(words) - 0.5]) | {
        "tickvals": list(range(len(words))),
        "ticktext": marked,
    }
    up = {
        "tickvals": [0, 1],
        "ticktext": [_("input"), _("output")],
        "range": [-0.15, 1.15],
        "showgrid": False,
        "zeroline": False,
    }
    return {
        "data": [each for at, kind in enumerate(titles, 1) for each in _route_traces(at, kind, len(words), start, end)],
        "layout": grid_of_panels([Panel(bold(title), across, up) for title in titles.values()], 1, 380, down=0.3),
    }


def paths_figure(words: Sequence[str], start: int, end: int, gradients: Mapping[str, Array]) -> Spec:
    names, places, traces, panels = {**layer_names(), "attention": _("Attention")}, np.arange(len(words)), [], []
    for number, kind in enumerate(paths.KINDS, 1):
        colour = style.arm_colour(kind)
        traces += _route_traces(number, kind, len(words), start, end)
        facts = _("path of {hops} · sequential steps in a layer: {steps}").format(
            hops=paths.path_length(kind, end - start), steps=paths.sequential_steps(kind, len(words))
        )
        x_axis = label_axis(words, range=[-0.5, len(words) - 0.5], showticklabels=number == 3, tickangle=-40)
        panels.append(Panel(f"{bold(names[kind])}: {facts}", x_axis, {"visible": False, "range": [-0.12, 1.12]}))
        traces.append(line(4, places[1:], gradients[kind], colour, names[kind], showlegend=True))
        traces.append(dots(4, [end - start], [gradients[kind][end - start - 1]], colour, names[kind]))
    panels.append(
        Panel(
            bold(_("Gradient at the far token")),
            axis(_("Distance in tokens")),
            log_axis(exponentformat="power", dtick=None),
        )
    )
    layout = place_panels(panels, [(0, 0.58, 0.76, 1), (0, 0.58, 0.33, 0.66), (0, 0.58, 0, 0.23), (0.67, 1, 0, 1)], 420)
    return {
        "data": traces,
        "layout": layout | {"shapes": [upright(4, end - start)], "legend": {"x": 0.68, "y": 0.02, "yanchor": "bottom"}},
    }


def growth_figure(growths: Mapping[str, Growth]) -> Spec:
    traces = []
    for kind, found in growths.items():
        look = {"colour": style.arm_colour(kind), "name": layer_names()[kind], "mode": "lines+markers"}
        look["dash"] = "dot" if kind in ("linformer", "hashed", "mamba") else "solid"  # they share colours
        traces.append(line(1, found.lengths, [1000 * each for each in found.seconds], showlegend=True, **look))
        traces.append(line(2, found.lengths, [each / 1e6 for each in found.memory], **look))
    across = log_axis(
        _("Length in tokens"), tickvals=max((each.lengths for each in growths.values()), key=len)[::-2], tickformat=","
    )
    panels = [Panel(bold(title), across, log_axis()) for title in (_("Time (ms)"), _("Peak memory (MB)"))]
    layout = legend_above(grid_of_panels(panels, 2, 360))
    return {"data": traces, "layout": layout | {"margin": layout["margin"] | {"t": 82}}}  # the legend has two rows


def parts_figure(parameters: Mapping[str, int], flops: Mapping[str, int]) -> Spec:
    names = {
        "embedding": _("Embedding"),
        "positions": _("Positions"),
        "attention": _("Attention"),
        "feed_forward": _("Feed-forward"),
        "norms": _("Norms"),
        "recurrence": _("Recurrent"),
        "convolution": _("Convolutional"),
        "projections": _("Projections"),
        "encoder": _("Encoder"),
        "decoder": _("Decoder"),
        "output": _("Output"),
        "own": _("Its own parts"),
    }
    traces, panels = [], []
    for number, (title, parts) in enumerate(
        ((_("Parameters"), parameters), (_("FLOPs of one forward pass"), flops)), 1
    ):
        values = [float(each) for each in parts.values()]
        shares = [f"{each / sum(values):.0%}" for each in values]
        traces.append(
            bars(
                number,
                values,
                np.arange(len(parts)),
                style.SERIES_COLOURS[0],
                orientation="h",
                text=shares,
                textposition="outside",
            )
        )
        panels.append(
            Panel(
                bold(title),
                axis(range=[0, 1.2 * max(values)], exponentformat="SI"),
                label_axis([names[each] for each in parts], autorange="reversed"),
            )
        )
    return {"data": traces, "layout": grid_of_panels(panels, 2, 230, 0.12)}
