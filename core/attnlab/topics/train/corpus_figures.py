"""A corpus before training: its pairs as read, their lengths, and how a vocabulary cuts them."""

from collections.abc import Sequence
from html import escape

import numpy as np

from attnlab.data.corpus import Pair
from attnlab.data.text import WORD_START
from attnlab.figures import style
from attnlab.figures.panels import Spec, axis, bars
from attnlab.i18n import _

_LONGEST_TEXT, _MOST_PIECES = 200, 30
_CSS = f"""<style>
.pairs {{width:100%; table-layout:fixed; border-collapse:collapse; font-size:16px}}
.pairs th {{text-align:left; padding:2px 8px; border-bottom:2px solid {style.MUTED}}}
.pairs td {{padding:3px 8px; border-bottom:1px solid {style.MUTED}40; vertical-align:top}}
.pairs th, .pairs td {{overflow-wrap:anywhere}}
.pairs .piece {{display:inline-block; padding:0 2px; margin:1px; border-radius:3px}}
.pairs .piece.starts {{margin-left:8px}}
.pairs td:nth-child(1) .piece {{background:{style.SERIES_COLOURS[0]}40}}
.pairs td:nth-child(2) .piece {{background:{style.SERIES_COLOURS[1]}40}}
</style>"""


def _table(name: str, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    head = "".join(f'<th colspan="{2 // len(headings)}">{escape(each)}</th>' for each in headings)
    body = "".join("<tr>" + "".join(f'<td dir="auto">{cell}</td>' for cell in row) + "</tr>" for row in rows)
    return f'{_CSS}<table class="pairs {name}"><tr>{head}</tr>{body}</table>'


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"


def pairs_html(names: tuple[str, str], pairs: Sequence[Pair]) -> str:
    headings = f"{_short(names[0])} →", _short(names[1])
    return _table("as-read", headings, [[escape(_short(side)) for side in pair] for pair in pairs])


def _pieces(labels: Sequence[str]) -> str:
    spans = []
    for label in labels[:_MOST_PIECES]:
        classes = "piece starts" if label.startswith(WORD_START) else "piece"
        spans.append(f'<span class="{classes}">{escape(label.replace(WORD_START, "") or "␣")}</span>')
    return "".join(spans) + ("…" if len(labels) > _MOST_PIECES else "")


def pieces_html(size: int, pairs: Sequence[tuple[list[str], list[str]]]) -> str:
    headings = [_("How its new vocabulary of {size:,} tokens cuts held-out sentences").format(size=size)]
    return _table("cut", headings, [[_pieces(side) for side in pair] for pair in pairs])


def lengths_figure(lengths: Sequence[tuple[int, int]]) -> Spec:
    sides = np.array(lengths).T
    longest = int(np.percentile(sides, 99.5)) + 1  # one stray paragraph would squeeze all the rest
    traces = []
    for name, side, colour in zip((_("Source"), _("Target")), sides, style.SERIES_COLOURS, strict=False):
        shares = np.bincount(side[side <= longest], minlength=longest + 1) / len(side)
        label = _("{side}: median {median:g}, longest {longest:,}").format(
            side=name, median=np.median(side), longest=side.max()
        )
        traces.append(bars(1, np.arange(len(shares)), shares, colour, label, showlegend=True))
    layout = {
        "height": 290,
        "margin": {"l": 60, "r": 10, "t": 50, "b": 45},
        "legend": {"x": 0, "y": 1, "yanchor": "bottom"},
        "xaxis": axis(
            _("Length in tokens"), range=[0, longest + 0.5], tickformat="d", dtick=1 if longest < 12 else None
        ),
        "yaxis": axis(_("Share of sentences"), tickformat=".0%", rangemode="tozero"),
    }
    return {"data": traces, "layout": layout}
