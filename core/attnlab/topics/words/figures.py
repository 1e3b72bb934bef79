"""Pieces and their neighbours, a word in context, and one token through Add & Norm."""

from collections.abc import Mapping, Sequence
from html import escape

import numpy as np

from attnlab.figures import style
from attnlab.figures.panels import Panel, Spec, axis, bars, bold, dots, grid_of_panels, label_axis, legend_above, line
from attnlab.figures.tables import table_html
from attnlab.i18n import _
from attnlab.topics.words.compute import InContext
from attnlab.trace import Array


def neighbours_html(tokens: Sequence[str], ids: Sequence[int], nearest: Sequence[Sequence[tuple[str, float]]]) -> str:
    def piece(token: str) -> str:
        return escape(token.replace("▁", "␣"))

    rows = (
        [
            f"<b>{piece(token)}</b>",
            str(index),
            *(f"{piece(other)} <small style='opacity:.75'>{cosine:.2f}</small>" for other, cosine in row),
        ]
        for token, index, row in zip(tokens, ids, nearest, strict=True)
    )
    return table_html(
        "unbroken tall spaced", [_("Token"), _("Id"), _("Nearest, by cosine"), *[""] * (len(nearest[0]) - 1)], rows
    )


def likeness_figure(found: InContext, texts: Sequence[str]) -> Spec:
    """Each line is named by its sentence."""
    depths, names = np.arange(found.vectors.shape[1]), (_("Another sense: {text}"), _("The same sense: {text}"))
    looks: Spec = {"mode": "lines+markers", "showlegend": True}
    traces = [
        line(1, depths, found.likeness(at), style.SERIES_COLOURS[at], names[at - 1].format(text=texts[at]), **looks)
        for at in (2, 1)
    ]
    title = _("Likeness to the word in: {text}").format(text=style.plotly_text(texts[0]))
    layout = grid_of_panels([Panel(bold(title), _depth_axis(len(depths)), axis(_("Cosine")))], 1, 380)
    return {
        "data": traces,
        "layout": layout | {"legend": {"x": 0.01, "y": 0.02, "yanchor": "bottom", "font": {"size": 15}}},
    }


def rate_figure(rates: Array, by_word: Mapping[str, float]) -> Spec:
    shares, colour = axis(range=[0, 1.04], tickformat=".0%"), style.SERIES_COLOURS[2]
    traces = [
        line(1, np.arange(len(rates)), rates, colour, mode="lines+markers"),
        line(1, [0, len(rates) - 1], [0.5, 0.5], style.MUTED, _("guessing"), "dot"),
        bars(2, list(range(len(by_word))), list(by_word.values()), colour),
    ]
    panels = [
        Panel(bold(_("Cases with the same sense nearer (dotted: chance)")), _depth_axis(len(rates)), shares),
        Panel(bold(_("Word by word, after the last layer")), label_axis(list(by_word), tickangle=-45), shares),
    ]
    return {"data": traces, "layout": grid_of_panels(panels, 2, 380)}


def _depth_axis(depths: int) -> Spec:
    return label_axis([_("table"), *map(str, range(depths - 1))], _("After layer"))


def context_figure(found: InContext, names: Sequence[str]) -> Spec:
    depths, points, traces = np.arange(found.vectors.shape[1]), found.in_a_plane(), []
    for sentence, (name, colour) in enumerate(zip(names, style.SERIES_COLOURS, strict=False)):
        x, y = points[sentence].T
        traces.append(line(2, x, y, colour, name, mode="lines+markers", showlegend=True))
        traces.append(dots(2, x[-1:], y[-1:], colour, name, size=16))
        if sentence:
            traces.append(line(1, depths, found.likeness(sentence), colour, name, mode="lines+markers"))
    bare = {"showticklabels": False, "showgrid": False}
    panels = [
        Panel(
            bold(_("Cosine with the word in the first sentence")),
            _depth_axis(len(depths)),
        ),
        Panel(
            bold(_("Their paths apart; a large dot is the last layer")),
            axis(_("The two main directions"), **bare),
            {**bare, "scaleanchor": "x2"},
        ),
    ]
    return {"data": traces, "layout": legend_above(grid_of_panels(panels, 2, 350))}
