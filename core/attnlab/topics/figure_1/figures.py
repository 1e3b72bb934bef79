"""Our drawing of the paper's Figure 1, and the tensor inside each of its blocks."""

from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import replace
from html import escape
from itertools import accumulate, pairwise

import numpy as np

from attnlab.analysis.tokens import piece_labels
from attnlab.figures import style
from attnlab.figures.architecture import FILLS, Block, block_name, blocks_of
from attnlab.figures.panels import Panel, Spec, axis, colour_bar, grid_of_panels, heatmap, label_axis
from attnlab.figures.tables import bar_cell, table_html
from attnlab.i18n import _
from attnlab.subjects.parts import Parts
from attnlab.trace import Array, Trace

_CENTRES = {"encoder": 1.15, "decoder": 3.55}
_WIDTH, _HEIGHT = 1.8, 0.64  # of a block; rows are 1 apart
_STROKE = {"color": style.MUTED, "width": 1.6}


def _fill(block: Block, parts: Parts) -> str:
    return "#00000000" if block.role == "positions" and not parts.adds_positions else FILLS[block.role]


def _text(x: float, y: float, text: str, size: int = 15, **more: object) -> Spec:
    return {"x": x, "y": y, "text": text, "showarrow": False, "font": {"size": size}, **more}


def _arrow(points: Sequence[tuple[float, float]]) -> Spec:
    x, y = zip(*points, strict=True)
    head = {"symbol": "arrow", "angleref": "previous", "size": [0] * (len(x) - 1) + [9], "color": style.MUTED}
    marker = {**head, "opacity": 1, "line": {"width": 0}}
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "x": x,
        "y": y,
        "line": _STROKE,
        "marker": marker,
        "hoverinfo": "skip",
    }


def _caption(x: float, y: float, text: str, room: int) -> Spec:
    """A long one is cut, and grows away from the other stack's, so that the two never meet."""
    widths, middle = list(accumulate(map(style.text_width, text))), sum(_CENTRES.values()) / 2
    if not widths or widths[-1] <= room // 2:
        return _text(x, y, f"<i>{style.plotly_text(text)}</i>", 13)
    cut = text if widths[-1] <= room else text[: bisect(widths, room - 1)] + "…"
    place = (middle - 0.1, "right") if x < middle else (middle + 0.1, "left")
    return _text(place[0], y, f"<i>{style.plotly_text(cut)}</i>", 13, xanchor=place[1])


def _wiring(rows: Mapping[Block, int], layers: int) -> tuple[list[Spec], Spec, Spec]:
    """A stack's arrows, the frame around its layer, and that frame's label."""
    stack = next(iter(rows)).stack
    x, half, outward = _CENTRES[stack], _HEIGHT / 2, -1 if stack == "encoder" else 1
    edge, beside = x + outward * _WIDTH / 2, x + outward * (_WIDTH / 2 + 0.16)
    arrows = [_arrow([(x, row + half), (x, above - half)]) for row, above in pairwise(rows.values())]
    inside = [row for block, row in rows.items() if block.kind]
    for row in inside[1::2]:  # a sub-layer has two blocks, and the residual connection goes round the lower one
        arrows.append(_arrow([(x, row - 1.57), (beside, row - 1.57), (beside, row), (edge, row)]))
    top = inside[-1] + 0.45
    corners = {"x0": x - outward * (_WIDTH / 2 + 0.08), "x1": beside + outward * 0.08, "y0": 2.38, "y1": top}
    name = _("Encoder layer × {count}") if outward < 0 else _("Decoder layer × {count}")
    label = _text(beside + outward * 0.2, (2.4 + top) / 2, name.format(count=layers), 14, textangle=90 * outward)
    return arrows, {"type": "rect", "line": {**_STROKE, "dash": "dot", "width": 1}, **corners}, label


def _rows(parts: Parts) -> dict[Block, int]:
    """The paper's blocks keep their places, whether or not this model has them."""
    rows: dict[Block, int] = {}
    for block in [*blocks_of(replace(parts, stacks=Parts.stacks)).values(), *blocks_of(parts).values()]:
        rows.setdefault(block, sum(each.stack == block.stack for each in rows))
    return rows


def fallings(parts: Parts) -> list[str]:
    """The steps from the paper to a model with one stack."""
    steps = [_("Without the encoder"), _("Without cross attention")]
    return [_("With both stacks"), *(steps if parts.stacks == ("decoder",) else [_("Without the decoder")])]


def architecture_figure(trace: Trace, parts: Parts, chosen: Block, fallen: int = 2) -> Spec:
    """A click lands on a bar, whose index is the block's in `blocks_of`. With one stack, each falling is a frame."""

    def whole(room: int, type_size: float) -> Spec:
        steps = [_architecture(trace, parts, chosen, room, each) for each in range(len(fallings(parts)))]
        for text in (text for step in steps for text in step["layout"]["annotations"]):
            text["font"]["size"] *= type_size
        frames = [
            {"name": str(at), "layout": {key: step["layout"][key] for key in ("shapes", "annotations")}}
            for at, step in enumerate(steps)
        ]
        return steps[min(fallen, len(steps) - 1)] | {"frames": frames if len(parts.stacks) == 1 else []}

    return whole(36, 1) | {"narrow": whole(30, 0.76)}


def _box(block: Block, row: int, parts: Parts, gone: bool) -> Spec:
    """For a block of the paper that this model lacks."""
    x = _CENTRES[block.stack]
    corners = {"x0": x - _WIDTH / 2, "x1": x + _WIDTH / 2, "y0": row - _HEIGHT / 2, "y1": row + _HEIGHT / 2}
    line = {"color": style.MUTED, "width": 1, "dash": "dot" if gone else "solid"}
    return {"type": "rect", **corners, "line": line, "fillcolor": "#00000000" if gone else _fill(block, parts)}


def _architecture(trace: Trace, parts: Parts, chosen: Block, room: int, fallen: int) -> Spec:
    """A caption has `room` for so many letters."""
    rows, blocks = _rows(parts), list(blocks_of(parts).values())
    lacking = {block: fallen > (block.stack in parts.stacks) for block in rows if block not in blocks}  # to: gone
    outline = {
        "color": [style.ACCENT if block == chosen else style.MUTED for block in blocks],
        "width": [4 if block == chosen else 1 for block in blocks],
    }
    boxes = {
        "type": "bar",
        "x": [_CENTRES[block.stack] for block in blocks],
        "base": [rows[block] - _HEIGHT / 2 for block in blocks],
        "y": [_HEIGHT] * len(blocks),
        "width": _WIDTH,
        "marker": {"color": [_fill(block, parts) for block in blocks], "line": outline, "cornerradius": 5},
        "hoverinfo": "none",
    }
    traces: list[Spec] = [boxes]
    frames = [_box(block, rows[block], parts, gone) for block, gone in lacking.items()]
    texts = []
    for block, row in rows.items():
        name, size = block_name(block, parts), 13 if block.role == "attention" else 15
        looks = {"opacity": 0.45 if lacking.get(block) else 1}
        texts.append(_text(_CENTRES[block.stack], row, f"<s>{name}</s>" if lacking.get(block) else name, size, **looks))
    for stack in parts.stacks:
        own = {block: rows[block] for block in blocks if block.stack == stack}
        arrows, frame, label = _wiring(own, len(trace.attention(stack)))
        traces, frames, texts = traces + arrows, [*frames, frame], [*texts, label]
    left, right = _CENTRES.values()
    height = max(rows.values()) + 1
    texts.append(_caption(_CENTRES[parts.stacks[0]], -0.65, trace.source, room))
    if len(parts.stacks) > 1:
        top = max(row for block, row in rows.items() if block.stack == "encoder")
        cross, middle = rows[Block("decoder", "attention", "cross")], (left + right) / 2
        bends = [(left, top + 0.9), (middle, top + 0.9), (middle, cross)]
        traces.append(_arrow([(left, top + _HEIGHT / 2), *bends, (right - _WIDTH / 2, cross)]))
        texts += [
            _text(left + 0.55, top + 1.15, _("keys and values"), 13),
            _caption(right, -0.65, f"<s> {trace.target}", room),
            _caption(right, height - 0.35, trace.target, room),
        ]
    hidden = {"visible": False, "fixedrange": True}
    layout = {
        "xaxis": {"range": [-0.25, 4.95], **hidden},
        "yaxis": {"range": [-0.95, height - 0.05], **hidden},
        "annotations": texts,
        "shapes": frames,
        "barmode": "overlay",
        "hovermode": "closest",
        "showlegend": False,
        "height": 515 if len(parts.stacks) > 1 else 480,
        "margin": dict.fromkeys("lrtb", 0),
    }
    return {"data": traces, "layout": layout}


def tensor_figure(values: Array, tokens: Sequence[str], across: str, columns: Sequence[str] = ()) -> Spec:
    """[position, width], with one row for each token."""
    panel = Panel(
        "",
        label_axis(columns, across) if columns else axis(across),
        label_axis(piece_labels(tokens), _("Token read"), autorange="reversed"),
    )
    limit = float(np.quantile(np.abs(values), 0.995)) or 1.0  # a few outliers would bleach the rest
    layout = grid_of_panels([panel], 1, 270)
    cells = heatmap(1, values.astype(float).round(2), limit, **colour_bar())
    return {"data": [cells], "layout": {**layout, "margin": {**layout["margin"], "t": 4}}}


def tokens_html(tokens: Sequence[str], ids: Sequence[int]) -> str:
    rows = (
        [str(at), escape(label), str(each)]
        for at, (label, each) in enumerate(zip(piece_labels(tokens), ids, strict=True))
    )
    return table_html("scrolling", [_("Position"), _("Token"), _("Id")], rows)


def likeliest_html(reads: Sequence[str], likeliest: Sequence[Sequence[tuple[str, float]]], ahead: bool = True) -> str:
    rows = (
        [escape(read), *(bar_cell(f"{label} {share:.0%}", share) for label, share in choices)]
        for read, choices in zip(reads, likeliest, strict=True)
    )
    return table_html(
        "scrolling", [_("Reads"), _("Likeliest next") if ahead else _("Likeliest here"), _("Second"), _("Third")], rows
    )
