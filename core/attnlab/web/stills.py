"""A frame as a still: one picture of its charts and its scene, or HTML that needs no script."""

import base64
import json
import re
from collections.abc import Iterator, Sequence
from html import escape
from typing import Any

from matplotlib.figure import Figure

from attnlab.errors import LabError
from attnlab.exports.charts import draw_chart
from attnlab.exports.pictures import rendered
from attnlab.exports.shots import draw_shot, scene_in
from attnlab.i18n import _
from attnlab.web.nodes import Node, as_json

WIDTH, SHOT_HEIGHT = 1000, 400  # pixels


def drawn_rows(nodes: Sequence[Node]) -> Iterator[list[tuple[Node, float]]]:
    """The charts and scenes, row by row, each with its width."""
    for node in nodes:
        if node["type"] in ("Chart", "Player"):
            yield [(node, 1)]
        elif node["type"] == "Columns":
            cells = zip(node["cells"], node["widths"], strict=True)
            if row := [(each, width) for cell, width in cells for inner in drawn_rows(cell) for each, _width in inner]:
                yield row
        elif node["type"] in ("Section", "Row"):
            yield from drawn_rows(node["nodes"])


def _veil(figure: Figure) -> None:
    """As a lesson does: the axes stay, with their titles up to any result, and so does a photograph."""
    for axes in figure.axes:
        for mark in (*axes.lines, *axes.collections, *axes.patches, *axes.texts):
            mark.set_visible(False)
        axes.set_title(
            re.sub(r"[:：](?=.*\d).*", "", axes.get_title("left")), loc="left", fontsize=10.5, fontweight="bold"
        )
    figure.text(0.5, 0.5, "?", fontsize=60, color="#8888", ha="center", va="center")


def picture(
    nodes: Sequence[Node], extension: str = "png", veiled: bool = False, room: tuple[float, float] | None = None
) -> bytes:
    """It is drawn to fill `room`, in pixels, as far as that does not distort it."""
    if not (rows := json.loads(as_json(list(drawn_rows(nodes))))):
        raise LabError(_("This view has no chart. Save it as .html."))
    heights = [
        max(
            node["figure"]["layout"].get("height", 350) + 30 if "figure" in node else SHOT_HEIGHT
            for node, _width in row
        )
        for row in rows
    ]

    size = (room[0], min(room[1], 1.5 * sum(heights))) if room else (WIDTH, sum(heights))

    def draw(text: dict[str, Any]) -> Figure:
        figure = Figure(figsize=(size[0] / 100, size[1] / 100), layout="constrained")
        for strip, row in zip(
            figure.subfigures(len(rows), 1, squeeze=False, height_ratios=heights).flat, rows, strict=True
        ):
            cells = strip.subfigures(1, len(row), squeeze=False, width_ratios=[width for _node, width in row])
            for cell, (node, _width) in zip(cells.flat, row, strict=True):
                if "figure" in node:
                    draw_chart(cell, node["figure"], text)
                else:
                    draw_shot(cell, node["tour"], node["scene"], text)
        if veiled:
            _veil(figure)
        return figure

    return rendered(draw, "".join(set(json.dumps(rows, ensure_ascii=False))), extension)[0]


def _image(nodes: Sequence[Node], description: str) -> str:
    content = base64.b64encode(picture(nodes)).decode()
    style = f"width:100%;max-width:{WIDTH}px"
    return f'<img alt="{escape(description)}" style="{style}" src="data:image/png;base64,{content}">'


def still_html(nodes: Sequence[Node], description: str) -> Iterator[str]:
    for node in nodes:
        if node["type"] == "Player":
            yield f'<p class="answer">{escape(scene_in(node["tour"], node["scene"])["caption"])}</p>'
        if node["type"] == "Columns" and any(drawn_rows([node])):
            yield _image([node], description)
            yield from (each["html"] for cell in node["cells"] for each in cell if each["type"] == "Html")
        elif node["type"] in ("Chart", "Player"):
            yield _image([node], description)
        elif node["type"] in ("Html", "SentenceBox"):
            yield node.get("html") or f"<p><b>{escape(node['value'])}</b></p>"
        elif node["type"] == "Document":
            yield f'<iframe title="BertViz" height="500" width="100%" srcdoc="{escape(node["html"])}"></iframe>'
        elif node["type"] in ("Section", "Row", "Columns"):
            inner = node.get("nodes") or [each for cell in node.get("cells", ()) for each in cell]
            yield from still_html(inner, description)
