"""Any of the lab's Plotly figures, drawn again by Matplotlib, since Plotly needs a browser to make a picture."""

import base64
import html
import io
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps, ticker
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgba
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import Rectangle
from PIL import Image

from attnlab.exports.pictures import rendered
from attnlab.figures.panels import Spec
from attnlab.trace import Array

POINTS = 0.72  # to a pixel, at 100 pixels an inch
_DASHES = {"dash": "--", "dot": ":"}
_SYMBOLS = {"square": "s", "x": "X", "diamond": "D"}
_RAISED = str.maketrans("0123456789-−T", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻ᵀ")
_LEVELS = {"top": "bottom", "middle": "center", "bottom": "top"}
_SIDES = {"left": "right", "center": "center", "right": "left"}


def bare(markup: object) -> str:
    """Plotly's few tags, as plain text."""
    text = re.sub("<sup>(.*?)</sup>", lambda found: found[1].translate(_RAISED), str(markup))
    return html.unescape(re.sub("<[^>]*>", "", text.replace("<br>", "\n").replace("<sub>", "_")))


def _colour(css: Any) -> Any:
    if not isinstance(css, str):
        return list(map(_colour, css))
    parts = [float(each) for each in re.findall(r"[\d.]+", css)] if css.startswith("rgb") else []
    return (*(each / 255 for each in parts[:3]), *parts[3:]) if parts else to_rgba(css)


def numbers_in(values: Any) -> Array:
    if isinstance(values, dict):
        return np.frombuffer(base64.b64decode(values["bdata"]), values["dtype"]).reshape(
            json.loads(f"[{values['shape']}]")
        )
    return np.array(values, dtype=float)


def _formatted(value: float, form: str) -> str:
    return f"{value * 100:g}%" if form == "~%" else f"{value:,.10g}" if form in ("", ",") else format(value, form)


def _formatter(form: str) -> ticker.Formatter:
    return ticker.FuncFormatter(lambda value, _at: _formatted(round(value, 12), form))


class _Panel:
    def __init__(self, axes: Axes, x: Spec, y: Spec, text: dict[str, Any]) -> None:
        self.axes, self._specs, self._text = axes, {"x": x, "y": y}, text
        self._categories: dict[str, dict[str, int]] = {"x": {}, "y": {}}
        self._stacked: dict[float, float] = {}
        axes.set(
            xscale="log" if x.get("type") == "log" else "linear", yscale="log" if y.get("type") == "log" else "linear"
        )

    def _places(self, trace: Spec, side: str, count: int) -> Array:
        values = trace.get(side, trace.get(f"{side}0", 0) + np.arange(count) * trace.get(f"d{side}", 1))
        if self._specs[side].get("type") == "category" or any(isinstance(each, str) for each in values):
            values = [self._categories[side].setdefault(str(each), len(self._categories[side])) for each in values]
        return numbers_in(values)

    def write(
        self, text: object, x: Any, y: Any, place: str = "middle center", font: Spec | None = None, **more: Any
    ) -> None:
        (level, side), font = place.split(), font or {}
        shift = {"left": -5, "right": 5}.get(side, 0), {"top": 4, "bottom": -4}.get(level, 0)
        looks = {
            "fontsize": font.get("size", 13) * POINTS,
            "color": _colour(font.get("color", "black")),
            **self._text,
            **more,
        }
        label = self.axes.annotate(
            bare(text), (x, y), shift, textcoords="offset points", ha=_SIDES[side], va=_LEVELS[level], **looks
        )
        label.set_in_layout(False)

    def scatter(self, trace: Spec, named: dict[str, Any], _stacks: bool) -> None:
        x, y = (self._places(trace, side, len(trace["y"])) for side in "xy")
        mode, line, marker = trace.get("mode", "lines"), trace.get("line", {}), trace.get("marker", {})
        if trace.get("fill"):
            self.axes.fill(x, y, color=_colour(trace["fillcolor"]), linewidth=0, **named)
        if "lines" in mode:
            stroke = {"color": _colour(line.get("color", "gray")), "lw": line.get("width", 2) * POINTS}
            self.axes.plot(
                x, y, linestyle=_DASHES.get(line.get("dash"), "-"), alpha=trace.get("opacity"), **stroke, **named
            )
        if marker.get("symbol") == "arrow":
            self.axes.annotate(
                "", (x[-1], y[-1]), (x[-2], y[-2]), arrowprops={"arrowstyle": "-|>", "color": _colour(marker["color"])}
            )
        elif "markers" in mode and marker.get("opacity") != 0:
            size, symbol = (numbers_in(marker.get("size", 6)) * POINTS) ** 2, _SYMBOLS.get(marker.get("symbol"), "o")
            self.axes.scatter(
                x,
                y,
                size,
                color=_colour(marker.get("color", "gray")),
                marker=symbol,
                zorder=3,
                **{} if "lines" in mode else named,
            )
        places = trace.get("textposition", "middle center")
        for at, text in enumerate(trace["text"] if "text" in mode else ()):
            self.write(text, x[at], y[at], places if isinstance(places, str) else places[at], trace.get("textfont"))

    def bar(self, trace: Spec, named: dict[str, Any], stacks: bool) -> None:
        lying, marker = trace.get("orientation") == "h", trace.get("marker", {})
        along, up = (self._places(trace, side, len(trace["y"])) for side in ("yx" if lying else "xy"))
        base = np.broadcast_to(trace.get("base", [self._stacked.get(each, 0) * stacks for each in along]), up.shape)
        self._stacked |= dict(zip(along, base + up, strict=True))
        width = trace.get("width", 0.8 * (np.diff(np.unique(along)).min() if len(set(along)) > 1 else 1))
        edge = marker.get("line", {})
        looks = {
            "color": _colour(marker.get("color", "gray")),
            "edgecolor": _colour(edge.get("color", "none")),
            "linewidth": edge.get("width", 0),
        }
        (self.axes.barh if lying else self.axes.bar)(
            along,
            up,
            width,
            base,
            alpha=marker.get("opacity", trace.get("opacity")),
            **looks,
            **named,
        )
        form = re.fullmatch(r"%\{[xy]:(.*)\}", trace.get("texttemplate", ""))
        for place, end, text in zip(
            along,
            base + up,
            [_formatted(each, form[1]) for each in up] if form else trace.get("text", ()),
            strict=False,
        ):
            x, y, beside = (
                (end, place, "middle right") if lying else (place, end, "top center" if end >= 0 else "bottom center")
            )
            self.write(text, x, y, beside, trace.get("textfont"))

    def heatmap(self, trace: Spec, _named: dict[str, Any], _stacks: bool) -> None:
        z, scale = numbers_in(trace["z"]), trace["colorscale"]
        x, y = self._places(trace, "x", z.shape[1]), self._places(trace, "y", len(z))
        colours = (
            colormaps[scale.lower()]
            if isinstance(scale, str)
            else LinearSegmentedColormap.from_list("", [(at, _colour(each)) for at, each in scale])
        )
        edges = [each if len(each) > count else _edges(each) for each, count in ((x, z.shape[1]), (y, len(z)))]
        mesh = self.axes.pcolormesh(
            *edges,
            z,
            cmap=colours,
            vmin=trace.get("zmin"),
            vmax=trace.get("zmax"),
            alpha=trace.get("opacity"),
            rasterized=z.size > 2000,
        )
        if form := re.fullmatch(r"%\{(?:text|z:(.*))\}", trace.get("texttemplate", "")):
            for (row, column), value in np.ndenumerate(z):
                *shade, opacity = mesh.to_rgba(value)
                font = {
                    **trace.get("textfont", {}),
                    "color": "white" if opacity > 0.5 and np.dot(shade, (0.3, 0.6, 0.1)) < 0.5 else "black",
                }
                self.write(
                    _formatted(value, form[1]) if form[1] else trace["text"][row][column], x[column], y[row], font=font
                )
        if trace.get("showscale"):
            given = trace.get("colorbar", {})
            bar = self.axes.figure.colorbar(
                mesh,
                self.axes.inset_axes((1.02, 0, 0.025, 1)),
                format=_formatter(given.get("tickformat", "")),
            )
            bar.set_label(bare(given.get("title", {}).get("text", "")), fontsize=9, **self._text)
            bar.ax.tick_params(labelsize=8)

    def shape(self, shape: Spec) -> None:
        across, line = "domain" in shape.get("yref", ""), shape.get("line", {})
        (x0, x1), (y0, y1) = (self._places({side: [shape[f"{side}0"], shape[f"{side}1"]]}, side, 2) for side in "xy")
        looks = {
            "transform": self.axes.get_xaxis_transform() if across else self.axes.transData,
            "lw": line.get("width", 1) * POINTS,
            "ls": _DASHES.get(line.get("dash"), "-"),
            "alpha": shape.get("opacity"),
        }
        if shape["type"] == "line":
            self.axes.plot([x0, x1], [y0, y1], color=_colour(line.get("color", "gray")), scaley=not across, **looks)
        else:
            self.axes.add_artist(
                Rectangle(
                    (x0, y0),
                    x1 - x0,
                    y1 - y0,
                    fc=_colour(shape.get("fillcolor", "none")),
                    ec=_colour(line.get("color", "none")),
                    **looks,
                )
            )

    def finish(self) -> None:
        self.axes.spines[:].set_visible(False)
        self.axes.set_axisbelow(True)
        if self._specs["y"].get("scaleanchor"):
            self.axes.set_aspect("equal")
        for side, spec in self._specs.items():
            axis, limit = getattr(self.axes, f"{side}axis"), getattr(self.axes, f"set_{side}lim")
            limits = getattr(self.axes, f"get_{side}lim")()
            named = {at: name for name, at in self._categories[side].items()} or dict(
                zip(spec.get("tickvals", ()), spec.get("ticktext", ()), strict=False)
            )
            if named:
                named = {at: spec.get("labelalias", {}).get(name, name) for at, name in named.items()}
                crowded = side == "x" and len(named) * max(len(bare(each)) for each in named.values()) > 110 * np.ptp(
                    spec.get("domain", (0, 1))
                )
                slant = (
                    {"rotation": 45, "ha": "left" if spec.get("side") == "top" else "right", "rotation_mode": "anchor"}
                    if crowded
                    else {}
                )
                axis.set_ticks(list(named), list(map(bare, named.values())), **slant, **self._text)
            else:
                if "tickvals" in spec:
                    axis.set_ticks(spec["tickvals"])
                elif spec.get("type") != "log":
                    axis.set_major_locator(
                        ticker.MultipleLocator(spec["dtick"])
                        if spec.get("dtick")
                        else ticker.MaxNLocator(5, steps=[1, 2, 5, 10])
                    )
                if spec.get("exponentformat") == "SI":
                    axis.set_major_formatter(ticker.EngFormatter(sep=""))
                elif spec.get("type") != "log" or spec.get("exponentformat", "none") == "none":
                    axis.set_major_formatter(_formatter(spec.get("tickformat", "")))
            axis.set_minor_locator(ticker.NullLocator())
            if "range" in spec:
                limits = [10**each if spec.get("type") == "log" else each for each in spec["range"]]
            elif spec.get("rangemode") == "tozero" and spec.get("type") != "log":
                limits = min(0, limits[0]), limits[1]
            limit(*sorted(limits, reverse=True) if spec.get("autorange") == "reversed" else limits)
            axis.set_label_text(bare(spec.get("title", {}).get("text", "")), fontsize=10, **self._text)
            if spec.get("side") == "top":
                axis.set(ticks_position="top", label_position="top")
            axis.set_tick_params(length=0, labelsize=spec.get("tickfont", {}).get("size", 13) * POINTS)
            if not spec.get("showticklabels", True):
                axis.set_major_formatter(ticker.NullFormatter())
            axis.grid(
                spec.get("showgrid", True) and not named,
                **{"color": "#8884"} if spec.get("showgrid", True) and not named else {},
            )
            axis.set_visible(spec.get("visible", True))


def _edges(centres: Array) -> Array:
    half = (centres[1] - centres[0]) / 2 if len(centres) > 1 else 0.5
    return np.append(centres - half, centres[-1] + half)


def _bands(domains: Sequence[Sequence[float]]) -> Iterator[tuple[list[float], slice]]:
    """For each domain: the sizes of the grid's rows or columns, and those that it spans."""
    starts = sorted({round(each[0], 3) for each in domains})
    for low, high in domains:
        inside = [at for at, each in enumerate(starts) if low - 0.001 <= each < high]
        yield np.diff([*starts, 1.05]).tolist(), slice(inside[0], inside[-1] + 1)


def draw_chart(canvas: Figure | SubFigure, figure: Spec, text: dict[str, Any]) -> None:
    layout = figure["layout"]
    numbers = sorted({each.get("xaxis", "x")[1:] for each in figure["data"]} or {""})
    specs = [(layout.get(f"xaxis{each}", {}), layout.get(f"yaxis{each}", {})) for each in numbers]
    columns = list(_bands([x.get("domain", (0, 1)) for x, _y in specs]))
    rows = list(_bands([[1 - each for each in y.get("domain", (0, 1))[::-1]] for _x, y in specs]))
    grid = canvas.add_gridspec(
        len(rows[0][0]), len(columns[0][0]), height_ratios=rows[0][0], width_ratios=columns[0][0]
    )
    panels = {
        number: _Panel(canvas.add_subplot(grid[row[1], column[1]]), *spec, text)
        for number, spec, row, column in zip(numbers, specs, rows, columns, strict=True)
    }
    first, title = panels[numbers[0]], {"fontsize": 10.5, "fontweight": "bold", **text}
    for image in layout.get("images", ()):
        pixels = Image.open(io.BytesIO(base64.b64decode(image["source"].partition(",")[2])))
        first.axes.imshow(
            pixels, extent=(image["x"], image["x"] + image["sizex"], image["y"] + image["sizey"], image["y"]), zorder=0
        )
    for trace in figure["data"]:
        named = {"label": bare(trace["name"])} if trace.get("showlegend") and layout.get("showlegend", True) else {}
        getattr(panels[trace.get("xaxis", "x")[1:]], trace.get("type", "scatter"))(
            trace, named, layout.get("barmode") == "stack"
        )
    for shape in layout.get("shapes", ()):
        panels.get(shape.get("xref", "x")[1:], first).shape(shape)
    for note in layout.get("annotations", ()):
        if note.get("xref") == "paper":
            for panel, (x, y) in zip(panels.values(), specs, strict=True):
                if np.allclose((x.get("domain", [0])[0], y.get("domain", [1])[-1]), (note["x"], note["y"]), atol=0.02):
                    panel.axes.set_title(bare(note["text"]), loc="left", wrap=True, **title)
        elif panel_of := panels.get(note.get("xref", "x")[1:]):
            place = (
                {"top": "bottom", "bottom": "top"}.get(note.get("yanchor"), "middle")
                + " "
                + _SIDES[note.get("xanchor", "center")]
            )
            across = ("data", "axes fraction") if "domain" in note.get("yref", "") else "data"
            panel_of.write(
                note["text"],
                note["x"],
                note["y"],
                place,
                note.get("font"),
                xycoords=across,
                rotation=-note.get("textangle", 0),
            )
    if "title" in layout:
        first.axes.set_title(bare(layout["title"]["text"]), **title)
    for panel in panels.values():
        panel.finish()
    legend = {
        label: handle
        for panel in panels.values()
        for handle, label in zip(*panel.axes.get_legend_handles_labels(), strict=True)
    }
    if legend:
        drawn = canvas.legend(legend.values(), legend, loc="outside upper center", ncols=4, frameon=False, fontsize=10)
        for each in drawn.get_texts():
            each.set(**text)


def chart_picture(figure: Spec, extension: str) -> bytes:
    def draw(text: dict[str, Any]) -> Figure:
        draw_chart(canvas := Figure((8, figure["layout"]["height"] / 100 + 0.3), layout="constrained"), figure, text)
        return canvas

    return rendered(draw, "".join(set(str(figure["layout"]))), extension)[0]


def series_of(figure: Spec) -> Iterator[dict[str, Any]]:
    """The numbers of each series that is drawn. Where an axis has a label for each place, they stand for its codes."""
    for trace in figure["data"]:
        if trace.get("type") == "bar" and trace.get("hoverinfo") == "text" and "base" in trace:  # it only takes clicks
            continue
        series: dict[str, Any] = {"name": bare(trace.get("name", ""))}
        for side in (each for each in "xyz" if each in trace):
            aliases = figure["layout"].get(f"{side}axis{trace.get(f'{side}axis', side)[1:]}", {}).get("labelalias", {})
            texts = side != "z" and any(isinstance(each, str) for each in trace[side])
            series[side] = [bare(aliases.get(each, each)) for each in trace[side]] if texts else numbers_in(trace[side])
        yield series
