"""The next piece's bars, a text coloured by surprise, and the spread of many answers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from html import escape

import numpy as np

from attnlab.data.text import LINE_END, WORD_START
from attnlab.decoding.sampling import Sampling
from attnlab.figures import style
from attnlab.figures.panels import Panel, Spec, axis, bars, bold, grid_of_panels, label_axis, line
from attnlab.figures.sentences import percent, shaded_html
from attnlab.i18n import _
from attnlab.topics.next_word.compute import ANSWERS, SHOWN, NextPiece

MOST_BITS, SHOWN_ANSWERS = 10, 8


def piece_name(piece: str) -> str:
    return piece.replace(WORD_START, "␣")


def row_name(piece: str) -> str:
    return {WORD_START: _("space"), LINE_END: _("new line")}.get(piece) or f"“{piece_name(piece)}”"


def bars_figure(
    found: NextPiece, pieces: Sequence[str], sampling: Sampling, sweeps: Mapping[str, tuple[str, Sequence[float]]]
) -> Spec:
    """`sweeps` has, for each slider's key, the field of `Sampling` that it sets and its values."""
    places = list(range(len(pieces) + 1))

    def drawn(at: Sampling) -> list[Spec]:
        warmed, kept = (np.append(each[: len(pieces)], each[len(pieces) :].sum()) for each in found.shares(at))
        lengths, cut = np.where(kept > 0, kept, warmed), kept == 0
        texts = [_("cut off") if gone else bold(percent(each)) for gone, each in zip(cut, kept, strict=True)]
        colours = [f"{style.MUTED}88" if gone else style.ACCENT for gone in cut]
        return [
            bars(1, lengths.round(4), places, "", orientation="h", hoverinfo="skip") | {"marker": {"color": colours}},
            line(
                1,
                lengths.round(4) + 0.008,
                places,
                "",
                mode="text",
                text=texts,
                textposition="middle right",
                hoverinfo="skip",
            ),
        ]

    # A whole row takes the click, since a bar can be too short to hit. It is drawn last, so it lies on top.
    rows = bars(1, [1.1] * len(pieces), places[:-1], "rgba(0,0,0,0)", orientation="h", width=1, hoverinfo="none")
    labels = label_axis([*map(row_name, pieces), _("all others")], autorange="reversed", ticklabelstandoff=8) | {
        "tickfont": {"size": 17}
    }
    panel = Panel(
        bold(_("The chance of being drawn next. Click a row to write it")),
        axis(range=[0, 1.1], tickformat=".0%"),
        labels,
    )
    frames = [
        {"name": f"{key} {value}", "data": drawn(replace(sampling, **{name: value})), "traces": [0, 1]}  # type: ignore[arg-type]
        for key, (name, values) in sweeps.items()
        for value in values
    ]
    layout = grid_of_panels([panel], 1, 28 * SHOWN + 30) | {"barmode": "overlay"}
    return {"data": [*drawn(sampling), rows], "layout": layout, "frames": frames}


def surprise_html(found: NextPiece, marks: int) -> str:
    """Without the first `marks` pieces, which the model puts there itself."""
    bits = np.nan_to_num(found.surprises[marks:])
    tips = ["" if np.isnan(each) else percent(2**-each) for each in found.surprises[marks:]]
    text = shaded_html(found.trace.target_tokens[marks:], bits / MOST_BITS, tips)
    return f'<div class="sentences written"><div>{text}</div></div>'


def template_html(tokens: Sequence[str], own: range) -> str:
    """The pieces in `own` are the user's, and the rest are the template's."""
    looks = "display:inline-block;margin:1px;padding:0 3px;border-radius:4px;background:"
    colours = (f"{style.ACCENT}55" if at in own else f"{style.MUTED}30" for at in range(len(tokens)))
    chips = (
        f'<span style="{looks}{colour}">{escape(piece_name(token))}</span>'
        for token, colour in zip(tokens, colours, strict=True)
    )
    return f'<div class="lab-table" style="font-size:14px;line-height:1.35">{"".join(chips)}</div>'


def answer_html(title: str, text: str, ended: bool) -> str:
    end = _("[it stops by itself]") if ended else _("[we cut it off here]")
    body = f'{escape(text.strip())} <small style="opacity:.7">{end}</small>'
    return (
        f'<div class="lab-table"><b>{escape(title)}</b><div style="white-space:pre-line;font-size:19px;line-height:1.3;'
        f'border-left:4px solid {style.MUTED}88;padding-left:10px;max-height:9.2em;overflow:auto">{body}</div></div>'
    )


def spread_figure(spreads: Mapping[str, Sequence[tuple[str, int]]]) -> Spec:
    traces, panels = [], []
    for number, (title, counted) in enumerate(spreads.items(), 1):
        shown, rest = list(counted[:SHOWN_ANSWERS]), counted[SHOWN_ANSWERS:]
        colours = [style.SERIES_COLOURS[number - 1]] * len(shown) + ([style.MUTED] if rest else [])
        shown += [(_("{count} others").format(count=len(rest)), sum(count for _text, count in rest))] if rest else []
        texts = [bold(style.plotly_text(text)) + f" × {count}" for text, count in shown]
        counts, places = [count for _text, count in shown], list(range(len(shown)))
        traces.append(
            bars(number, counts, places, "", orientation="h") | {"marker": {"color": colours, "opacity": 0.5}}
        )
        traces.append(
            line(number, [0.3] * len(shown), places, "", mode="text", text=texts, textposition="middle right")
        )
        across = axis(_("Answers, of {count}").format(count=ANSWERS), range=[0, ANSWERS])
        panels.append(Panel(bold(title), across, {"visible": False, "range": [SHOWN_ANSWERS + 0.5, -0.5]}))
    return {"data": traces, "layout": grid_of_panels(panels, len(panels), 340, across=0.04) | {"hovermode": False}}
