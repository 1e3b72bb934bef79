"""Attention on three tokens, with every number in sight."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from attnlab.errors import LabError
from attnlab.figures.tables import table_html
from attnlab.i18n import _
from attnlab.topics.by_hand import compute
from attnlab.topics.by_hand.challenges import judged
from attnlab.topics.by_hand.compute import TOKENS, Worked, short
from attnlab.topics.by_hand.controls import CELLS, START, title
from attnlab.topics.by_hand.figures import arrows_figure, cell_name, cells, matrices_figure
from attnlab.trace import Array
from attnlab.views.blocks import (
    Button,
    Caption,
    Chart,
    Columns,
    File,
    Finding,
    Formula,
    Grid,
    Html,
    Notice,
    Popover,
    Row,
    Section,
    Sidebar,
    Text,
    View,
    Widget,
)
from attnlab.views.link import Link
from attnlab.views.markdown import plain


def read_matrix(link: Link, name: str, width: int) -> tuple[Array, Grid]:
    """Its values, and the boxes in which the student edits them. A bad cell is NaN."""
    values = np.full((len(TOKENS) if name == "x" else width, width), np.nan)
    problems: list[list[str]] = [[] for _row in values]
    for row, column in np.ndindex(values.shape):
        try:
            values[row, column] = compute.parse_cell(link.get(f"{name}_{row}{column}"))
        except LabError as error:
            problems[row].append(_("Column {column}: {problem}").format(column=column + 1, problem=error))
    rows = [{f"{name}_{row}{at}": short(each) for at, each in enumerate(cells)} for row, cells in enumerate(values)]
    return values, Grid(rows, problems)


def heading(name: str) -> Text:
    return Text(_("**X**: tokens A, B and C") if name == "x" else f"**{plain(title(name))}**")


def choose_plane(link: Link, width: int) -> tuple[int, int]:
    pairs = [(first, second) for first in range(width) for second in range(first + 1, width)]
    names = {f"{a}{b}": _("{first} and {second}").format(first=a + 1, second=b + 1) for a, b in pairs}
    return pairs[list(names).index(link.get("plane", names, "01")) if width > 2 else 0]


def joined_heads(outputs: Mapping[int, Array], names: str) -> Html:
    headings = [_("head {head}").format(head=head) for head, each in outputs.items() for _column in each.T]
    rows = ([name, *map(short, row)] for name, row in zip(names, np.hstack(list(outputs.values())), strict=True))
    return Html(table_html("", [_("Both heads, joined"), *headings], rows))


def worked_example(link: Link, width: int, scaled: bool, causal: bool) -> View:
    heads = (1, 2) if link.get("two_heads") else (1,)
    shown = link.get("hand_head") if len(heads) > 1 else 1
    names, plane, challenge = link.get("order"), choose_plane(link, width), link.get("challenge")
    matrices = {name: read_matrix(link, name, width) for name in START if name == "x" or int(name[1]) in heads}
    edited = {name: matrices[name][1] for name in ("x", f"q{shown}", f"k{shown}", f"v{shown}")}
    yield Section([Columns([[heading(name), grid] for name, grid in edited.items()], gap="medium")], "cells")
    if any(any(grid.problems) for grid in edited.values()):
        return
    if any(any(grid.problems) for _values, grid in matrices.values()):
        yield Notice(_("The other head has a cell that is not a number. Show that head, and mend it."), "error")
        return
    order = [TOKENS.index(name) for name in names]

    def work(head: int, rows: list[int]) -> Worked:
        w_q, w_k, w_v = (matrices[f"{part}{head}"][0] for part in "qkv")
        return compute.work(matrices["x"][0][rows], w_q, w_k, w_v, scaled, causal)

    worked = work(shown, order)
    by_id = {f"{step}-{row}-{column}": (step, row, column) for step, row, column in cells(worked)}
    labels = {key: cell_name(worked, names, cell) for key, cell in by_id.items()}
    chosen = by_id[link.get("cell", labels)]
    hidden = link.get("hidden")
    yield Chart(matrices_figure(worked, names, chosen, hidden), "matrices", lambda index: {"cell": list(by_id)[index]})
    finding = compute.arithmetic(worked, *chosen, names)
    if hidden == "result":
        finding = _("Work out {cell} from the orange cells.").format(cell=cell_name(worked, names, chosen))
        if chosen[0] in "qkv":
            finding = _("Work out {cell} from X and {matrix}.")
            finding = finding.format(cell=cell_name(worked, names, chosen), matrix=title(chosen[0]))
    yield Row([Finding(finding), Widget("cell")])
    if hidden != "none":
        return
    yield Chart(arrows_figure(worked, names, plane), "arrows")
    if len(heads) > 1:
        yield joined_heads({head: work(head, order).steps["output"] for head in heads}, names)
    yield Caption(
        _(
            "Click any result to see how it is calculated. A full model would then multiply the output by the matrix "
            "W_O."
        )
    )
    if verdict := judged(link, challenge, worked, work(shown, sorted(order)), order):
        yield Sidebar([verdict])


def _worksheet_pdf(seed: int, width: int, scaled: bool, causal: bool, answers: bool) -> bytes:
    from attnlab.topics.by_hand.worksheet import worksheet_pdf  # Matplotlib takes a second to import

    return worksheet_pdf(seed, width, scaled, causal, answers)


def worksheet(link: Link, width: int, scaled: bool, causal: bool) -> View:
    seed = link.get("sheet")
    yield Widget("sheet")
    if type(seed) is not int or not 0 <= seed < 10**9:
        yield Notice(_("The seed must be a whole number from 0 to 999,999,999."), "error")
        return
    make = partial(_worksheet_pdf, seed, width, scaled, causal)
    sheet = File(
        _("Worksheet (PDF)"), f"worksheet-{seed}.pdf", partial(make, False), printed=True, key="worksheet", icon=None
    )
    yield Row(
        [
            sheet,
            File(
                _("Answer key (PDF)"),
                f"answers-{seed}.pdf",
                partial(make, True),
                printed=True,
                key="answers",
                icon=None,
            ),
        ]
    )
    yield Caption(_("Each seed gives other numbers. The sheet follows the dimensions, the scale and the mask above."))


def view(link: Link) -> View:
    width, scaled, causal = map(link.get, ("dimensions", "scaled", "causal"))
    yield from worked_example(link, width, scaled, causal)
    menu = Popover(_("Worksheet"), "worksheet_open", list(worksheet(link, width, scaled, causal)), "print", wide=True)
    yield Sidebar([menu, Button(_("Back to the first numbers"), dict.fromkeys(CELLS), wide=True)])


def question() -> str:
    return _("Can you compute attention by hand?")


def formula() -> Formula:
    return Formula(
        r"\mathrm{softmax}\!\left(\frac{(XW_Q)(XW_K)^\top}{\sqrt{d_k}}\right) XW_V",
        _(
            "The trained models run this function, and a test holds the numbers above equal to its results. They are "
            "rounded to two decimal places."
        ),
        ["model.attention:explicit_attention"],
    )
