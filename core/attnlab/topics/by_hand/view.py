"""Attention on three tokens, with every number in sight."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from attnlab.errors import LabError
from attnlab.figures.tables import table_html
from attnlab.i18n import _
from attnlab.model.attention import explicit_attention
from attnlab.topics.by_hand import compute
from attnlab.topics.by_hand.challenges import choose_challenge, judged
from attnlab.topics.by_hand.compute import TOKENS, Worked, short
from attnlab.topics.by_hand.figures import arrows_figure, cell_name, cells, matrices_figure
from attnlab.trace import Array
from attnlab.views.blocks import (
    Caption,
    Chart,
    Columns,
    Control,
    Finding,
    Formula,
    Html,
    Live,
    Row,
    Section,
    Sidebar,
    Text,
    View,
)
from attnlab.views.link import Link
from attnlab.views.markdown import plain

# At 2 or 3 dimensions, the top left corner of each is used.
START = {
    "x": [[1, 0, 1, 0], [0, 1, 0, 1], [1, 1, 0, -1]],
    "q1": [[1, 1, 0, 0], [0, 1, 1, 0], [0, 0, 1, 0], [1, 0, 0, 1]],
    "k1": [[0, 1, 0, 0], [1, -1, 0, 1], [1, 0, 1, 0], [0, 0, 1, 1]],
    "v1": [[2, 0, 0, 1], [-1, 2, 1, 0], [0, 1, 1, 0], [0, 0, 1, 1]],
    "q2": [[0, 1, 0, 1], [1, 0, 0, 0], [0, 1, 1, 0], [0, 0, 1, 0]],
    "k2": [[2, 0, 1, 0], [-1, 1, 0, 0], [0, 0, 1, 1], [0, 1, 0, 1]],
    "v2": [[1, 1, 0, 0], [1, -1, 0, 1], [0, 0, 1, 0], [1, 0, 0, 1]],
}
CELL_KEYS = [f"{name}_{row}{column}" for name, rows in START.items() for row in range(len(rows)) for column in range(4)]


@dataclass(frozen=True)
class Matrix(Live):
    """One that the student edits. The cell in `row` and `column` has the link key `{name}_{row}{column}`."""

    name: str
    values: Array  # a bad cell is NaN
    problems: list[list[str]]  # by row

    @classmethod
    def read(cls, link: Link, name: str, width: int) -> "Matrix":
        values = np.array(START[name], float)[: len(TOKENS) if name == "x" else width, :width]
        problems: list[list[str]] = [[] for _row in values]
        for row, column in np.ndindex(values.shape):
            try:
                values[row, column] = compute.parse_cell(
                    link.text(f"{name}_{row}{column}", str(START[name][row][column]))
                )
            except LabError as error:
                values[row, column] = np.nan
                problems[row].append(_("Column {column}: {problem}").format(column=column + 1, problem=error))
        return cls(name, values, problems)

    @property
    def title(self) -> str:
        return "X" if self.name == "x" else f"W_{self.name[0].upper()}"

    def heading(self) -> Text:
        return Text(_("**X**: tokens A, B and C") if self.name == "x" else f"**{plain(self.title)}**")

    def still(self) -> View:
        yield Html(table_html("", [], (list(map(short, row)) for row in self.values)))


def choose_plane(link: Link, width: int) -> tuple[int, int]:
    pairs = [(first, second) for first in range(width) for second in range(first + 1, width)]
    names = {f"{a}{b}": _("{first} and {second}").format(first=a + 1, second=b + 1) for a, b in pairs}
    return pairs[list(names).index(link.choose("plane", names, "01")) if width > 2 else 0]


def joined_heads(outputs: Mapping[int, Array], names: str) -> Html:
    headings = [_("head {head}").format(head=head) for head, each in outputs.items() for _column in each.T]
    rows = ([name, *map(short, row)] for name, row in zip(names, np.hstack(list(outputs.values())), strict=True))
    return Html(table_html("", [_("Both heads, joined"), *headings], rows))


def view(link: Link) -> View:
    width = link.among("dimensions", (2, 3, 4), 2)
    scaled, causal = link.flag("scaled", True), link.flag("causal", False)
    heads = (1, 2) if link.flag("two_heads", False) else (1,)
    shown = link.among("hand_head", heads, 1) if len(heads) > 1 else 1
    names = link.choose("order", {"".join(each): " ".join(each) for each in permutations(TOKENS)}, TOKENS)
    plane, challenge = choose_plane(link, width), choose_challenge(link)
    matrices = {name: Matrix.read(link, name, width) for name in START if name == "x" or int(name[1]) in heads}
    edited = [matrices[name] for name in ("x", f"q{shown}", f"k{shown}", f"v{shown}")]
    yield Section([Columns([[each.heading(), each] for each in edited], gap="medium")], "cells")
    if any(any(each.problems) for each in edited):
        return
    if any(any(each.problems) for each in matrices.values()):
        raise LabError(_("The other head has a cell that is not a number. Show that head, and mend it."))
    order = [TOKENS.index(name) for name in names]

    def work(head: int, rows: list[int]) -> Worked:
        w_q, w_k, w_v = (matrices[f"{part}{head}"].values for part in "qkv")
        return compute.work(matrices["x"].values[rows], w_q, w_k, w_v, scaled, causal)

    worked = work(shown, order)
    by_id = {f"{step}-{row}-{column}": (step, row, column) for step, row, column in cells(worked)}
    labels = {key: cell_name(worked, names, cell) for key, cell in by_id.items()}
    chosen = by_id[link.choose("cell", labels, "scores-0-1")]
    yield Chart(matrices_figure(worked, names, chosen), "matrices", lambda index: {"cell": list(by_id)[index]})
    yield Row([Finding(compute.arithmetic(worked, *chosen, names)), Control("cell")])
    yield Chart(arrows_figure(worked, names, plane), "arrows")
    if len(heads) > 1:
        yield joined_heads({head: work(head, order).steps["output"] for head in heads}, names)
    yield Caption(_("Click any result to see the sum behind it. A model would go on to multiply the output by W_O."))
    if verdict := judged(link, challenge, worked, work(shown, sorted(order)), order):
        yield Sidebar([verdict])


def question() -> str:
    return _("Can you compute attention by hand?")


def formula() -> Formula:
    return Formula(
        r"\mathrm{softmax}\!\left(\frac{(XW_Q)(XW_K)^\top}{\sqrt{d_k}}\right) XW_V",
        _(
            "The trained models run this function, and a test holds the numbers above equal to its results. They are rounded to two decimal places."
        ),
        [explicit_attention],
    )
