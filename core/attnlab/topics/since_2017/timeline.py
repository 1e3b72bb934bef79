"""Figure 1 through the years, with a button beside it for each change."""

from dataclasses import dataclass

from attnlab.figures import style
from attnlab.figures.architecture import FILLS
from attnlab.figures.panels import Spec, bold, line, swept
from attnlab.i18n import _

FIRST_YEAR, DECODER_ONLY_YEAR, LLAMA_YEAR, LAST_YEAR = 2017, 2018, 2023, 2023
YEARS = range(FIRST_YEAR, LAST_YEAR + 1)
_BLOCKS, _BUTTONS, _HEIGHT = (0.1, 2.1), (2.6, 5.0), 0.72  # left and right; rows are 1 apart


@dataclass(frozen=True)
class Change:
    name: str
    year: int
    role: str  # of the block that it changes


def changes() -> dict[str, Change]:
    """From the bottom of the figure up."""
    return {
        "rope": Change("RoPE", 2021, "positions"),
        "alibi": Change("ALiBi", 2021, "positions"),
        "sparse": Change(_("Fewer pairs"), 2019, "attention"),
        "flash": Change("FlashAttention", 2022, "attention"),
        "grouped": Change(_("Grouped queries"), 2023, "attention"),
        "mamba": Change(_("State spaces"), 2023, "attention"),
        "prenorm": Change(_("Pre-norm, RMSNorm"), 2019, "norm"),
        "swiglu": Change("SwiGLU", 2020, "feed_forward"),
        "experts": Change(_("Experts"), 2020, "feed_forward"),
    }


def _model_of(year: int) -> str:
    """Whose decoder is drawn. An idea reached the best-known models years after its paper."""
    models = {2017: _("The paper's decoder"), 2018: "GPT (2018)", 2019: "GPT-2 (2019)", 2020: "GPT-3 (2020)"}
    return "Llama 2 70B (2023)" if year >= LLAMA_YEAR else models[min(year, max(models))]


def adoption(change: str, year: int) -> str:
    """Whether the model that is drawn for `year` has this change."""
    used = {"prenorm", "rope", "grouped", "swiglu"} if year >= LLAMA_YEAR else {"sparse"} if year > 2019 else set()
    if change == "flash":
        return _("This changes no block: it is a faster way to run the same attention.")
    if change == "prenorm" and change not in used:
        return _("{model} puts the norm first, but keeps LayerNorm.").format(model=_model_of(year))
    said = _("{model} uses this idea.") if change in used else _("{model} does not use this idea.")
    return said.format(model=_model_of(year))


def _blocks(year: int) -> list[tuple[str, str]]:
    """The role and the name of each block of that model."""
    llama, norm_first = year >= LLAMA_YEAR, year >= changes()["prenorm"].year
    cross = _("Cross attention") if year < DECODER_ONLY_YEAR else f"<s>{_('Cross attention')}</s>"
    attention = "attention", _("Grouped attention") if llama else _("Self-attention")
    feed_forward = "feed_forward", _("Gated feed-forward") if llama else _("Feed-forward")
    norm = "norm", "RMSNorm" if llama else "LayerNorm" if norm_first else _("Add and norm")
    order = -1 if norm_first else 1
    return [
        ("embedding", _("Embedding")),
        ("positions", _("Positions: in attention") if llama else _("+ Positions")),
        *(attention, norm)[::order],
        ("cross", cross),
        *(feed_forward, norm)[::order],
        ("linear", _("Linear")),
        ("softmax", "Softmax"),
    ]


def _text(sides: tuple[float, float], row: float, text: str, lit: bool = True) -> Spec:
    return {
        "x": sum(sides) / 2,
        "y": row,
        "text": text,
        "showarrow": False,
        "font": {"size": 14},
        "opacity": 1 if lit else 0.45,
    }


def _box(row: int, fill: str, lit: bool) -> Spec:
    corners = {"x0": _BLOCKS[0], "x1": _BLOCKS[1], "y0": row - _HEIGHT / 2, "y1": row + _HEIGHT / 2}
    return {
        "type": "rect",
        **corners,
        "fillcolor": fill,
        "line": {"color": style.ACCENT if lit else style.MUTED, "width": 3 if lit else 1},
    }


def timeline_figure(year: int, chosen: str | None) -> Spec:
    """A click lands on a bar, whose index is the change's."""
    every = changes()

    def in_year(shown: int) -> tuple[list[Spec], Spec]:
        blocks, came = _blocks(shown), [each.year <= shown for each in every.values()]
        new = {each.role for each in every.values() if each.year == shown} | (
            {"cross"} if shown == DECODER_ONLY_YEAR else set()
        )
        lit = {every[chosen].role} if chosen and shown == year else new
        fills = FILLS | {"cross": FILLS["attention"] if shown < DECODER_ONLY_YEAR else "#00000000"}
        outline = {
            "color": [style.ACCENT if key == chosen and shown == year else style.MUTED for key in every],
            "width": [
                4 if key == chosen and shown == year else 1 * here for key, here in zip(every, came, strict=True)
            ],
        }
        colours = [FILLS[each.role] if here else "#8b8f9814" for each, here in zip(every.values(), came, strict=True)]
        buttons = {
            "type": "bar",
            "x": [sum(_BUTTONS) / 2] * len(every),
            "base": [row - _HEIGHT / 2 for row in range(len(every))],
            "y": [_HEIGHT] * len(every),
            "width": _BUTTONS[1] - _BUTTONS[0],
            "marker": {"color": colours, "line": outline, "cornerradius": 14},
            "hoverinfo": "none",
        }
        rows = {role: row for row, (role, _name) in enumerate(blocks)}
        joins = [(row, rows[each.role]) for row, each in enumerate(every.values()) if came[row]]
        x = [each for _join in joins for each in (_BUTTONS[0], _BLOCKS[1], None)] + [sum(_BLOCKS) / 2] * 3 * (
            len(blocks) - 1
        )
        y: list[float | None] = [each for join in joins for each in (*join, None)]
        y += [each for row in range(len(blocks) - 1) for each in (row + _HEIGHT / 2, row + 1 - _HEIGHT / 2, None)]
        texts = [_text(_BLOCKS, row, name) for row, (_role, name) in enumerate(blocks)]
        texts += [
            _text(_BUTTONS, row, f"{each.year} · {each.name}", came[row]) for row, each in enumerate(every.values())
        ]
        texts += [
            _text(_BLOCKS, len(blocks), bold(_model_of(shown))),
            _text(_BUTTONS, len(blocks), bold(_("Published ideas"))),
        ]
        hidden = {"visible": False, "fixedrange": True}
        layout = {
            "xaxis": {"range": [0, 5.1], **hidden},
            "yaxis": {"range": [-0.5, len(blocks) + 0.4], **hidden},
            "annotations": texts,
            "shapes": [_box(row, fills[role], role in lit) for row, (role, _name) in enumerate(blocks)],
            "barmode": "overlay",
            "showlegend": False,
            "height": 370,
            "margin": dict.fromkeys("lrtb", 0),
        }
        return [
            buttons,
            line(1, x, y, style.MUTED, hoverinfo="skip") | {"line": {"color": style.MUTED, "width": 1.2}},
        ], layout

    return swept([], in_year, YEARS, year)
