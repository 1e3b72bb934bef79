"""The last shot of one of Play's scenes, as a still picture. The lanes are piled upwards, as the player piles them."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure, SubFigure

from attnlab.figures.style import ACCENT, MUTED

Data = dict[str, Any]
_THICKNESS = {"Words": 44, "Vectors": 50, "Sign": 22, "Numbers": 62, "Ribbons": 130, "Bars": 170, "Product": 100}

_BARE: Data = {"xlim": (0, 1), "ylim": (0, 1), "xticks": [], "yticks": [], "frame_on": False}


def scene_in(tour: Data, scene: str) -> Data:
    return next(each for _title, scenes in tour["chapters"] for each in scenes if each["id"] == scene)


class _Still:
    """Each lane has axes of its own, from 0 to 1 both ways."""

    def __init__(self, tour: Data, shot: Data, text: dict[str, Any]) -> None:
        self._rows, self._focus, self._written = tour["rows"], shot["focus"], shot["written"]
        self._text = {"ha": "center", "va": "center", **text}

    def _centres(self, row: str) -> Any:
        return (np.arange(count := len(self._rows[row]["labels"])) + 0.5) / count

    def _known(self, row: str, piece: int) -> bool:
        return not self._rows[row]["grows"] or self._written < 0 or piece < self._written

    def _pieces(self, lane: Data) -> list[tuple[int, float]]:
        return [(at, x) for at, x in enumerate(self._centres(lane["row"])) if not lane["focused"] or at == self._focus]

    def words(self, axes: Axes, lane: Data) -> None:
        labels = self._rows[lane["row"]]["labels"]
        size = min(15, 950 / len(labels) / max(map(len, labels)))
        for at, x in self._pieces(lane)[lane["first"] :]:
            label = labels[at] if self._known(lane["row"], at) else "?" if lane["asks"] and at == self._written else " "
            colour = ACCENT if at == self._focus and lane["focused"] else MUTED
            box = {"boxstyle": "round", "fc": f"{colour}22", "ec": colour}
            axes.text(x, 0.5, label, fontsize=max(size, 8), rotation=90 * (size < 8), bbox=box, **self._text)

    def vectors(self, axes: Axes, lane: Data) -> None:
        wide = min(0.11, 0.85 / len(lane["values"]))
        for at, x in self._pieces(lane):
            self._card(axes, lane["values"][at], lane["colour"], (x, 0.5, wide, 0.94))

    def sign(self, axes: Axes, lane: Data) -> None:
        for _at, x in self._pieces(lane):
            axes.text(x, 0.5, lane["sign"], fontsize=13, **self._text)

    def numbers(self, axes: Axes, lane: Data) -> None:
        values, texts = np.array(lane["values"][self._focus]), lane["texts"][self._focus]
        low = min(0, values.min())
        unit = 0.65 / (values.max() - low or 1)
        zero, heights = -low * unit, values * unit
        axes.bar(self._centres(lane["row"]), heights, min(0.035, 0.5 / len(values)), zero, color=lane["colour"])
        for at, x in self._pieces(lane):
            axes.text(
                x, zero + max(0, heights[at]) + 0.17, texts[at], fontsize=min(12, 190 / len(values)), **self._text
            )

    def ribbons(self, axes: Axes, lane: Data) -> None:
        givers, up = self._centres(lane["giver"]), np.linspace(0, 1, 24)
        full, eased = min(0.1, 0.8 / max(len(givers), len(self._centres(lane["row"])))), up * up * (3 - 2 * up)
        for at, x in (
            each for each in self._pieces(lane) if each[0] == self._focus or self._known(lane["row"], each[0])
        ):
            edge, opacity = x - full / 2, 0.75 if at == self._focus else 0.1 if self._focus >= 0 else 0.5
            for giver, start in enumerate(givers):
                for head, weights in lane["weights"].items():
                    width = weights[at][giver] * (0.0015 if lane["threads"] else full / len(lane["weights"]))
                    edge += width
                    if width > 0.001:
                        middle = start + ((x if lane["threads"] else edge - width / 2) - start) * eased
                        colour = lane["colours"].get(head) or colormaps["turbo"](0.1 + 0.8 * start)
                        axes.fill_betweenx(
                            up, middle - width / 2, middle + width / 2, color=colour, alpha=opacity, lw=0.5
                        )

    def bars(self, axes: Axes, lane: Data) -> None:
        for at, (piece, chance, text) in enumerate(zip(lane["pieces"], lane["chances"], lane["texts"], strict=True)):
            x = 0.5 + 0.13 * (at - (len(lane["pieces"]) - 1) / 2)
            axes.bar(x, 0.65 * chance, 0.07, 0.22, color=lane["colour"] if at == lane["chosen"] else MUTED)
            axes.text(x, 0.1, piece, fontsize=13, **self._text)
            axes.text(x, 0.3 + 0.65 * chance, text, fontsize=12, **self._text)

    def _card(self, axes: Axes, values: list[float], colour: str, place: tuple[float, float, float, float]) -> None:
        x, y, wide, tall = place
        axes.bar(x, tall, wide, y - tall / 2, color=f"{colour}22")
        across = x + 0.9 * wide * ((np.arange(len(values)) + 0.5) / len(values) - 0.5)
        axes.bar(across, 0.48 * tall * np.array(values), 0.7 * wide / len(values), y, color=colour)

    def product(self, axes: Axes, lane: Data) -> None:
        self._card(axes, lane["vector"], MUTED, (0.2, 0.6, 0.16, 0.55))
        self._card(axes, lane["result"], lane["colour"], (0.8, 0.6, 0.16, 0.55))
        colours = LinearSegmentedColormap.from_list("", [MUTED, "#f4f4f4", lane["colour"]])
        axes.imshow(lane["matrix"] or [[0]], colours, vmin=-1, vmax=1, extent=(0.45, 0.55, 0.25, 0.97), aspect="auto")
        axes.set(xlim=(0, 1), ylim=(0, 1))
        for x, text in zip((0.2, 0.5, 0.8), lane["captions"], strict=True):
            axes.text(x, 0.13, text, fontsize=13, **self._text)
        for x, sign in ((0.365, "×"), (0.635, "=")):
            axes.text(x, 0.6, sign, fontsize=22, **self._text)

    def equation(self, axes: Axes, lanes: list[Data]) -> None:
        equation, words, *matrices = lanes
        labels, wide = self._rows[words["row"]]["labels"], 1 / len(lanes[1:])
        rows, tall = 0.76 * (1 - self._centres(words["row"])), 0.72 / len(labels)
        axes.text(0.5, 0.95, "".join(text for text, _name in equation["terms"]), fontsize=22, **self._text)
        for label, y in zip(labels, rows, strict=True):
            axes.text(wide / 2, y, label, fontsize=min(13, 220 * tall), **self._text)
        for at, lane in enumerate(matrices, 1):
            x = (at + 0.5) * wide
            axes.text(x, 0.82, f"{lane['label']}\n{lane['hint']}", color=lane["colour"], fontsize=12, **self._text)
            for values, y in zip(lane["values"], rows, strict=True):
                self._card(axes, values, lane["colour"], (x, y, 0.9 * wide, tall))


def draw_shot(canvas: Figure | SubFigure, tour: Data, scene: str, text: dict[str, Any]) -> None:
    shot = scene_in(tour, scene)["shots"][-1]
    lanes, still = [tour["lanes"][each] for each in shot["lanes"]][::-1], _Still(tour, shot, text)
    if lanes[-1]["kind"] == "Equation":
        still.equation(canvas.add_subplot(**_BARE), lanes[::-1])
        return
    lanes = lanes[::-1] if lanes[0]["kind"] == "Product" else lanes
    grid = canvas.add_gridspec(len(lanes), 1, height_ratios=[_THICKNESS[each["kind"]] for each in lanes], hspace=0)
    for at, lane in enumerate(lanes):
        axes = canvas.add_subplot(grid[at], **_BARE)
        axes.set_ylabel(lane["label"], rotation=0, ha="right", va="center", color=lane["colour"], fontsize=13, **text)
        getattr(still, lane["kind"].lower())(axes, lane)
