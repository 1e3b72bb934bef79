"""Figure 2 of the paper as HTML, with one token's real numbers in it."""

import math
from html import escape

import numpy as np

from attnlab.analysis.inside_head import InsideHead
from attnlab.analysis.maps import AttentionMaps
from attnlab.figures.style import ACCENT, head_colour
from attnlab.i18n import _
from attnlab.trace import Array

MOST_ROWS = 32

_CSS = f"""<style>
.inside {{display:flex; flex-wrap:wrap; gap:10px 20px; font-size:15px; line-height:1.3}}
.inside > section {{flex:1 1 190px; min-width:0}}
.inside > section.wide {{flex:2.7 1 440px; overflow-x:auto}}
.inside h4 {{font-size:17px; margin:0 0 4px; padding:0}}
.inside * + h4 {{margin-top:16px}}
.inside p {{font-size:15px; margin:7px 0 2px}}
.inside small {{font-size:13px; opacity:.8; font-variant-numeric:tabular-nums}}
.inside .strip {{display:flex; height:16px; background:#f4f4f4; outline:1px solid #8886}}
.inside .strip i {{flex:1}}
.inside .strip .marked {{min-width:5px; outline:2px solid {ACCENT}; z-index:1}}
.inside.alone {{max-width:46em; margin:auto}}
.inside.alone :is(p, small) {{font-size:17px}}
.inside .unbuilt {{visibility:hidden}}
.inside tr.total {{border-top:1px solid #8888; font-weight:700}}
.inside .joined {{display:flex; gap:2px}}
.inside .joined > div {{flex:1; min-width:0; border-bottom:5px solid}}
.inside table {{width:100%; border-collapse:collapse; font-variant-numeric:tabular-nums}}
.inside th, .inside td {{padding:2px 5px; text-align:right; white-space:nowrap}}
.inside th {{border-bottom:1px solid #8888}}
.inside td:has(.strip) {{width:17%}}
.inside tr.hidden {{opacity:.55}}
.inside td.weight {{font-weight:700; width:19%;
  background:linear-gradient(90deg, {ACCENT}88 var(--weight), transparent 0)}}
</style>"""


def _number(value: float, digits: int = 2) -> str:
    return f"{value:z.{digits}f}".replace("-", "−")


def _count(count: int) -> str:
    return _("{count} numbers").format(count=count)


def _heading(text: str) -> str:
    return f"<h4>{text}</h4>"


def _strip(vector: Array, largest: float | None = None, marked: int | None = None) -> str:
    """A cell for each number: blue above zero, orange below, and the exact value on hover."""
    largest = largest or float(np.abs(vector).max()) or 1.0
    cells = (
        f'<i title="{at}: {value:.4f}" {"class=marked" if at == marked else ""} style="background:rgba('
        f'{"33,102,172" if value > 0 else "214,96,20"},{min(1.0, 1.4 * abs(value) / largest):.2f})"></i>'
        for at, value in enumerate(vector.tolist())
    )
    return f'<div class="strip">{"".join(cells)}</div>'


def _vector(caption: str, vector: Array, marked: int | None = None) -> str:
    """A strip, with the value of the `marked` dimension below it, or else the first three values."""
    first = ", ".join(_number(value) for value in vector[:3].tolist()) + (", …" if len(vector) > 3 else "")
    if marked is not None and marked < len(vector):
        first = _("number {place} is {value}").format(place=marked, value=f"<b>{_number(vector[marked])}</b>")
    return f"<p>{caption}</p>{_strip(vector, marked=marked)}<small>{_count(len(vector))}: {first}</small>"


def _projections(inside: InsideHead, maps: AttentionMaps, marked: int) -> str:
    # In cross attention k and v come from the encoder, so follow the source token with the most weight.
    cross = maps.kind == "cross"
    key = int(inside.weights.argmax()) if cross else inside.query
    if inside.x is None:
        rows = (
            ("q", maps.queries[inside.query], inside.q),
            ("k", maps.keys[key], inside.k[key]),
            ("v", maps.keys[key], inside.v[key]),
        )
        return _heading(_("1. Project")) + "".join(
            _vector(f"<b>{name}</b> · {escape(token)}", each, marked) for name, token, each in rows
        )
    d_model, origin = len(inside.x), "z" if cross else "x"
    parts = [
        _heading(_("1. Project")),
        _vector(_("x, the whole vector of <b>{token}</b>").format(token=escape(maps.queries[inside.query])), inside.x),
        _vector(f"<b>q</b> = x W<sub>Q</sub> <small>({d_model} × {len(inside.q)})</small>", inside.q, marked),
    ]
    if maps.shifted:
        parts.insert(1, "<small>" + _("A position is labelled “token it reads → token it predicts”.") + "</small>")
    if cross:
        caption = _("Each source token's k and v are computed from z, its encoder output. For <b>{token}</b>:")
        parts.append(f"<p>{caption.format(token=escape(maps.keys[key]))}</p>")
    for name, vector in (("k", inside.k[key]), ("v", inside.v[key])):
        shape = f"<small>({d_model} × {len(vector)})</small>"
        parts.append(_vector(f"<b>{name}</b> = {origin} W<sub>{name.upper()}</sub> {shape}", vector, marked))
    return "".join(parts)


def _scoring(inside: InsideHead) -> str:
    if inside.scale is None:
        return _("Score")
    usual = math.isclose(inside.scale, len(inside.q) ** -0.5, rel_tol=1e-4)
    return (f"÷ √{len(inside.q)}" if usual else f"× {inside.scale:.3g}") + (" + " + _("bias")) * inside.biased


def _heaviest(inside: InsideHead) -> list[int]:
    return sorted(np.argsort(-inside.weights, kind="stable")[:MOST_ROWS].tolist())


def _comparison(inside: InsideHead, maps: AttentionMaps, marked: int) -> str:
    shown = _heaviest(inside)
    largest_k, largest_v = float(np.abs(inside.k).max()), float(np.abs(inside.v).max())
    headings = _("Key"), "k", "q·k", _scoring(inside), _("Mask"), _("Softmax") if inside.scale else _("Weight"), "v"
    rows = ["<tr>" + "".join(f"<th>{heading}</th>" for heading in headings) + "</tr>"]
    for key in shown:
        visible, score, weight = inside.visible[key], _number(inside.scores[key]), inside.weights[key]
        rows.append(
            f'<tr class="{"" if visible else "hidden"}"><td>{escape(maps.keys[key])}</td>'
            f"<td>{_strip(inside.k[key], largest_k, marked)}</td>"
            f"<td>{_number(inside.products[key])}</td><td>{score}</td>"
            f"<td>{score if visible else '−∞'}</td>"
            f'<td class="weight" style="--weight:{weight:.1%}">{weight:.3f}</td>'
            f"<td>{_strip(inside.v[key], largest_v, marked)}</td></tr>"
        )
    notes = [
        _("The mask hides later tokens.")
        if maps.kind == "decoder"
        else _("The mask hides only padding here, and one sentence has none.")
    ]
    notes = [] if maps.verbatim else notes  # the lab knows only its own models' reasons
    if rest := len(maps.keys) - len(shown):
        note = _("Keys left out: {count}, with a weight of {weight:.3f} in all.")
        notes.insert(0, note.format(count=rest, weight=np.delete(inside.weights, shown).sum()))
    if inside.scale is None:
        notes.append(_("This model does not score by q·k, which is here for comparison."))
    if inside.biased and not maps.verbatim:
        notes.append(_("The bias depends on how far apart the two tokens stand."))
    notes.append(
        _(
            "A strip shows a vector: blue entries are positive and orange ones negative. A projection may also add a "
            "bias."
        )
    )
    heading = _heading(_("2. Compare q with every key"))
    return f"{heading}<table>{''.join(rows)}</table><small>{' '.join(notes)}</small>"


def _mixing(inside: InsideHead, marked: int) -> tuple[str, str]:
    heads, width = inside.heads.shape
    largest = float(np.abs(inside.heads).max())
    joined = "".join(
        f'<div style="border-color:{head_colour(head)}">{_strip(vector, largest)}</div>'
        for head, vector in enumerate(inside.heads)
    )
    this_head = f'<b style="border-bottom:4px solid {head_colour(inside.head)}">'
    this_head += _("head {head}").format(head=inside.head) + "</b>"
    mixed = _vector(f"{this_head} = " + _("Σ weight × v"), inside.heads[inside.head], marked)
    joining = [
        _heading(_("4. Join the heads")),
        "<p>" + _("Every head, side by side") + f'</p><div class="joined">{joined}</div>',
        f"<small>{heads} × {width} = {_count(heads * width)}</small>",
    ]
    if inside.output is not None:
        shape = f"<small>({heads * width} × {len(inside.output)})</small>"
        joining.append(_vector(_("<b>output</b> = joined") + f" W<sub>O</sub> {shape}", inside.output))
    return _heading(_("3. Mix the values")) + mixed, "".join(joining)


def inside_html(inside: InsideHead, maps: AttentionMaps, dimension: int = 0, built: int = 4) -> str:
    """`maps` gives the labels, and must be by pieces, not words. Only the first `built` of the four steps show."""
    steps = _projections(inside, maps, dimension), _comparison(inside, maps, dimension), *_mixing(inside, dimension)
    if built == 1:
        return f'{_CSS}<div class="inside alone"><section>{steps[0]}</section></div>'
    first, second, third, fourth = (
        f'<div class="{"unbuilt" if at >= built else ""}">{step}</div>' for at, step in enumerate(steps)
    )
    return (
        f'{_CSS}<div class="inside"><section>{first}</section><section class="wide">{second}</section>'
        f"<section>{third}<br>{fourth}</section></div>"
    )


def dimension_html(inside: InsideHead, maps: AttentionMaps, dimension: int) -> str:
    """A table of one dimension: its term in each q·k, and each key's term in the weighted sum of values."""
    at, shown = f"<sub>{dimension}</sub>", _heaviest(inside)
    terms, parts = inside.q[dimension] * inside.k[:, dimension], inside.weights * inside.v[:, dimension]
    others = _("+ the other {count}").format(count=len(inside.q) - 1)
    headings = _("Key"), f"q{at}", f"× k{at}", "=", others, "= q·k", _("Weight"), f"× v{at}", "="
    rows = ["<tr>" + "".join(f"<th>{heading}</th>" for heading in headings) + "</tr>"]
    for key in shown:
        product = inside.products[key]
        left = inside.q[dimension], inside.k[key, dimension], terms[key], product - terms[key], product
        cells = "".join(f"<td>{_number(each)}</td>" for each in left)
        cells += f'<td class="weight" style="--weight:{inside.weights[key]:.1%}">{inside.weights[key]:.3f}</td>'
        cells += f"<td>{_number(inside.v[key, dimension])}</td><td>{_number(parts[key], 3)}</td>"
        rows.append(f"<tr><td>{escape(maps.keys[key])}</td>{cells}</tr>")
    sums = {_("The keys left out"): np.delete(parts, shown).sum()} if len(shown) < len(parts) else {}
    sums[_("The sum: number {place} of this head's mix").format(place=dimension)] = inside.heads[inside.head, dimension]
    rows += [
        f'<tr class="total"><td colspan="8">{name}</td><td>{_number(each, 3)}</td></tr>' for name, each in sums.items()
    ]
    return f'{_CSS}<div class="inside"><section class="wide"><table>{"".join(rows)}</table></section></div>'
