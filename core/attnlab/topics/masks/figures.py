"""Masks on a batch, teacher forcing beside generation, and a change to the future."""

from html import escape

import numpy as np

from attnlab.analysis.predictions import Predictions
from attnlab.figures import style
from attnlab.figures.panels import (
    Panel,
    Spec,
    axis,
    bars,
    bold,
    colour_bar,
    grid_of_panels,
    heatmap,
    label_axis,
    upright,
)
from attnlab.figures.sentences import marked
from attnlab.figures.tables import bar_cell, table_html
from attnlab.i18n import _
from attnlab.topics.masks.compute import FutureChange, MaskedRow

_GREYS = [[0, "#26282d"], [1, "#e4e6ea"]]


def mask_figure(row: MaskedRow) -> Spec:
    keys = label_axis(row.labels, _("Key"), tickangle=-60)
    titles = _("1. Scores"), _("2. Mask (dark cells are hidden)"), _("3. Weights")
    panels = [
        Panel(
            bold(title),
            keys,
            label_axis(row.labels, _("Query") if index == 0 else "", autorange="reversed", showticklabels=index == 0),
        )
        for index, title in enumerate(titles)
    ]
    gaps = {"xgap": 1, "ygap": 1} if len(row.labels) <= 30 else {}
    traces = [
        heatmap(1, row.scores, float(np.abs(row.scores).max()) or 1, **colour_bar(x=0.287)),
        heatmap(2, row.mask.astype(int), colorscale=_GREYS, **gaps),
        heatmap(3, row.weights, **colour_bar(x=1)),
    ]
    return {"data": traces, "layout": grid_of_panels(panels, 3, 370)}


def forcing_html(forced: Predictions, guesses: list[str]) -> str:
    largest = max(5.0, float(forced.losses.max()))
    rows = (
        [
            str(at),
            escape(read),
            bold(escape(expected)),
            marked(guess, guess != expected),
            bar_cell(f"{loss:.2f}", loss / largest),
        ]
        for at, (read, expected, guess, loss) in enumerate(
            zip(forced.reads, forced.expected, guesses, forced.losses, strict=True)
        )
    )
    return table_html("forcing", [_("Position"), _("Reads"), _("Expected"), _("Its best guess"), _("Loss")], rows)


def generation_html(generated: Predictions) -> str:
    rows = (
        [str(at + 1), escape(read), bold(escape(written)), bar_cell(f"{np.exp(-loss):.0%}", np.exp(-loss))]
        for at, (read, written, loss) in enumerate(
            zip(generated.reads, generated.expected, generated.losses, strict=True)
        )
    )
    return table_html("generation", [_("Pass"), _("Reads its own"), _("Writes"), _("Probability")], rows)


def future_figure(change: FutureChange) -> Spec:
    x = label_axis(change.labels, _("Position: reads → predicts"), tickangle=-45)
    y = {"type": "log", "range": [-5, 0.6], "dtick": 1, "tickformat": "~%"}
    panels = [
        Panel(bold(_("With the causal mask")), x, axis(_("Change in its prediction"), **y)),
        Panel(bold(_("With the mask lifted")), x, y),
    ]
    layout, traces = grid_of_panels(panels, 2, 375, across=0.09), []
    layout["shapes"] = [upright(panel, change.first_changed - 0.5) for panel in (1, 2)]
    for panel, moves in enumerate((change.masked, change.unmasked), 1):
        text = [share_text(each) for each in moves] if len(moves) <= 14 else []
        look: Spec = {"text": text, "textposition": "outside", "textfont": {"size": 13}, "hoverinfo": "text"}
        traces.append(
            bars(panel, list(range(len(moves))), moves.clip(min=1.1e-5), style.SERIES_COLOURS[panel - 1], **look)
        )
    return {"data": traces, "layout": layout}


def share_text(share: float) -> str:
    """Below a hundred-thousandth lies only rounding: targets of unequal length are summed in another order."""
    return "0" if share < 1e-5 else f"{share:.0%}" if share >= 0.1 else f"{100 * share:.2g}%"
