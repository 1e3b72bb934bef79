"""Every step of a small attention, as matrices and as arrows."""

from collections.abc import Sequence

import numpy as np

from attnlab.figures import style
from attnlab.figures.panels import Panel, Spec, bars, bold, grid_of_panels, line, on
from attnlab.i18n import _
from attnlab.topics.by_hand.compute import STEPS, TOKENS, Worked, short

Cell = tuple[str, int, int]  # step, row, column
_GAP, _ROW = 0.85, 4.6


def step_names(worked: Worked) -> dict[str, str]:
    scores = "QKᵀ" + (f" ÷ √{worked.x.shape[1]}" if worked.scaled else "")
    return {
        "q": "Q",
        "k": "K",
        "v": "V",
        "scores": _("Scores: {formula}").format(formula=scores),
        "weights": _("Weights: softmax"),
        "output": _("Output"),
    }


def cells(worked: Worked) -> list[Cell]:
    """In the order of a click's index."""
    return [(step, row, column) for step in STEPS for row, column in np.ndindex(worked.steps[step].shape)]


def cell_name(worked: Worked, names: Sequence[str], cell: Cell) -> str:
    step, row, column = cell
    short_names = {**step_names(worked), "scores": _("Scores"), "weights": _("Weights")}
    return f"{short_names[step]} [{names[row]}, {names[column] if step in ('scores', 'weights') else column + 1}]"


def _ingredients(chosen: Cell, cell: Cell) -> bool:
    (step, row, column), (other, other_row, other_column) = chosen, cell
    return {
        "scores": (other, other_row) in (("q", row), ("k", column)),
        "weights": (other, other_row) == ("scores", row),
        "output": (other, other_row) == ("weights", row) or (other, other_column) == ("v", column),
    }.get(step, False)


def matrices_figure(worked: Worked, names: Sequence[str], chosen: Cell, hidden: str = "none") -> Spec:
    """A hidden step is blank, but for a question mark in the chosen cell."""
    later = STEPS[STEPS.index(chosen[0]) + (hidden == "later") :] if hidden != "none" else ()
    blank = "\u00a0"  # Plotly never fills a text that it has drawn as empty
    texts = [
        short(worked.steps[cell[0]][cell[1:]]) if cell[0] not in later else "?" if cell == chosen else blank
        for cell in cells(worked)
    ]
    wide, narrow = (_matrices(worked, names, chosen, texts, *size) for size in ((len(STEPS), 1500), (2, 480)))
    return wide | {"narrow": narrow}


def _matrices(worked: Worked, names: Sequence[str], chosen: Cell, texts: list[str], across: int, room: int) -> Spec:
    """`across` matrices stand in a row. `room` sets the size of the numbers."""
    widths = {step: worked.steps[step].shape[1] + _GAP for step in STEPS}
    tops = {step: at // across * _ROW for at, step in enumerate(STEPS)}
    lefts = {step: sum(widths[each] for each in STEPS[at - at % across : at]) for at, step in enumerate(STEPS)}
    whole, all_cells = max(lefts[step] + widths[step] for step in STEPS), cells(worked)
    x = [lefts[step] + column for step, _row, column in all_cells]
    y = np.array([tops[step] + row for step, row, _column in all_cells])
    fills = [
        f"rgba(232,89,12,{0.55 if each == chosen else 0.2})"
        if each == chosen or _ingredients(chosen, each)
        else "rgba(128,128,128,.13)"
        for each in all_cells
    ]
    boxes = bars(1, x, np.full(len(x), 0.9), "", base=y - 0.45, width=0.94, hoverinfo="none") | {
        "marker": {"color": fills}
    }
    size = max(9, min(17, int(room / whole / max(4, *map(len, texts)))))
    numbers = line(1, x, y, "", mode="text", text=texts, textfont={"size": size}, hoverinfo="skip")
    labels = [
        (lefts[step] + (widths[step] - _GAP - 1) / 2, tops[step] - 1.45, bold(step_names(worked)[step]))
        for step in STEPS
    ]
    labels += [(lefts[step] - 0.68, tops[step] + row, name) for step in STEPS for row, name in enumerate(names)]
    labels += [
        (lefts[step] + column, tops[step] - 0.78, name)
        for step in ("scores", "weights")
        for column, name in enumerate(names)
    ]
    hidden, bottom = {"visible": False}, max(tops.values()) + 2.55
    panel = Panel("", hidden | {"range": [-1, whole - _GAP - 0.3]}, hidden | {"range": [bottom, -1.85]})
    layout = grid_of_panels([panel], 1, 135 * len(STEPS) // across)
    layout["annotations"] = [{"x": at, "y": up, "text": text, "showarrow": False} for at, up, text in labels]
    return {
        "data": [boxes, numbers],
        "layout": layout | {"margin": dict.fromkeys("lrtb", 0), "hovermode": "closest", "dragmode": False},
    }


def arrows_figure(worked: Worked, names: Sequence[str], plane: tuple[int, int]) -> Spec:
    """Each token has one colour. With more than two dimensions, this shows those of `plane`."""
    steps = {"x": worked.x, **worked.steps}
    groups = {
        "X": ["x"],
        _("q (solid) and k (dotted)"): ["q", "k"],
        _("Output (solid) and v (dotted)"): ["output", "v"],
    }
    traces, panels = [], []
    for number, (title, shown) in enumerate(groups.items(), 1):
        points = np.concatenate([np.zeros((1, 2)), *(steps[step][:, plane] for step in shown)])
        room = 0.22 * max(1e-9, float(np.ptp(points, axis=0).max()))
        for step, dash in zip(shown, ("solid", "dot"), strict=False):
            for name, (x, y) in zip(names, steps[step][:, plane], strict=True):
                colour = style.SERIES_COLOURS[TOKENS.index(name)]
                head = {
                    "symbol": "arrow",
                    "angleref": "previous",
                    "size": [0, 15],
                    "color": colour,
                    "line": {"width": 0},
                    "opacity": 1,
                }
                label = name if step in ("x", "output") else f"{step}<sub>{name}</sub>"
                side = ("top " if dash == "solid" else "bottom ") + ("left", "center", "right")[TOKENS.index(name)]
                words = {"text": ["", label], "textposition": side, "cliponaxis": False}
                traces.append(
                    line(number, [0, x], [0, y], colour, label, dash, mode="lines+markers+text", marker=head, **words)
                )
        if "v" in shown:  # every output lies inside the values' triangle
            x, y = steps["v"][[0, 1, 2, 0]][:, plane].T
            traces.append(
                line(number, x, y, style.MUTED, fill="toself", fillcolor=f"{style.MUTED}30", hoverinfo="skip")
            )
        low, high = points.min(axis=0) - room, points.max(axis=0) + room
        panels.append(
            Panel(
                bold(title),
                {"range": [low[0], high[0]], "showgrid": True},
                {"range": [low[1], high[1]], "scaleanchor": on(number)["xaxis"]},
            )
        )
    return {"data": traces, "layout": grid_of_panels(panels, 3, 245, 0.05)}
