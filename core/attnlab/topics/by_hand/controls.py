"""The link keys of this topic."""

from itertools import permutations

from attnlab.i18n import _
from attnlab.topics.by_hand.compute import TOKENS
from attnlab.views.controls import Box, Buttons, Controls, Menu, NumberBox, Switch, numbers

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

CELLS = {
    f"{name}_{row}{column}": (name, row, column)
    for name, rows in START.items()
    for row in range(len(rows))
    for column in range(4)
}


def title(matrix: str) -> str:
    return "X" if matrix == "x" else f"W_{matrix[0].upper()}"


def controls() -> Controls:
    challenges = {
        "none": _("None"),
        "copy": _("Copy a token"),
        "average": _("Average two"),
        "symmetry": _("Find the symmetry"),
        "reorder": _("Reorder the tokens"),
    }
    hidden = {"none": _("None"), "later": _("The later steps"), "result": _("This step too")}
    label = _("{matrix}, row {row}, column {column}")
    cells = {
        key: Box(
            label.format(matrix=title(name), row=row + 1, column=column + 1),
            default=str(START[name][row][column]),
            place="inline",
            labelled=False,
        )
        for key, (name, row, column) in CELLS.items()
    }
    return {
        "dimensions": Buttons(_("Dimensions"), numbers((2, 3, 4))),
        "scaled": Switch(_("Divide by √d_k"), default=True),
        "causal": Switch(_("Causal mask")),
        "hidden": Menu(_("Hide"), hidden, always=False),
        "two_heads": Switch(_("A second head")),
        "hand_head": Buttons(_("Head shown"), numbers((1, 2))),
        "order": Menu(
            _("Order of the tokens"), {"".join(each): " ".join(each) for each in permutations(TOKENS)}, always=False
        ),
        "plane": Menu(_("The arrows show dimensions"), always=False),
        "challenge": Menu(_("Challenge"), challenges, always=False),
        "guess": Menu(always=False, of=("challenge",)),
        "cell": Menu(_("Result"), default="scores-0-1", place="inline", labelled=False, always=False, width=230),
        "sheet": NumberBox(_("Seed"), default=1, place="inline"),
        **cells,
    }
