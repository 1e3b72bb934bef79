"""Inside a head: Figure 2 for one token, built up step by step, and one dimension followed through it."""

from collections.abc import Generator
from functools import partial

import numpy as np

from attnlab.analysis.inside_head import InsideHead
from attnlab.analysis.maps import AttentionMaps, Head
from attnlab.analysis.traits import strongest_link
from attnlab.exports import traces as export
from attnlab.figures import style
from attnlab.figures.inside_head import dimension_html, inside_html
from attnlab.i18n import _
from attnlab.trace import Trace
from attnlab.views.blocks import Block, Columns, File, Finding, Html, Notice, Row, Section, Text, Widget
from attnlab.views.controls import WHOLE, numbered, numbers
from attnlab.views.link import Link


def _findings(found: InsideHead, maps: AttentionMaps, title: str, dimension: int) -> dict[str, str]:
    """By slide."""
    key = int(found.weights.argmax())
    texts = {
        "project": _(
            "{head}: three tables of learned numbers turn each token's vector into a query, a key and a value."
        ),
        "compare": _("The query of “{query}” meets every key, and “{key}” matches best: its weight is {weight:.0%}."),
        "mix": _(
            "The head's result is the values, each times its weight, added up. {weight:.0%} of it is from “{key}”."
        ),
        "join": _("The {heads} heads' results are laid side by side, and one more table mixes them."),
        "dimension": _("Number {place} of the mix is {total:.3f}, and “{key}” brings {part:.3f} of that."),
        WHOLE: _("{head}: this token's query best matches “{key}”, so that value makes up {weight:.0%} of the mix."),
    }
    said = {"head": title, "query": maps.queries[found.query], "key": maps.keys[key], "weight": found.weights[key]}
    said |= {"heads": len(found.heads), "place": dimension, "total": found.heads[found.head, dimension]}
    return {
        name: text.format(part=found.weights[key] * found.v[key, dimension], **said) for name, text in texts.items()
    }


def inside(link: Link, trace: Trace, kind: str, layer: int, head: Head) -> Generator[Block, None, int]:
    """Returns the head that it shows."""
    maps = AttentionMaps.of(trace, kind)  # the model computes on pieces, never on merged words
    if not isinstance(head, int):
        yield Notice(_("A mean or a maximum is not a head. This is head 0; choose another in the sidebar."))
        head = 0
    query = link.get("token", numbered(maps.queries), strongest_link(maps, maps.head(layer, head))[0])
    found = InsideHead.of(trace, kind, layer, head, query)
    width = min(len(found.q), found.v.shape[1])
    dimension = link.get("dimension", numbers(range(width)), int(np.abs(found.heads[head, :width]).argmax()))
    findings = _findings(found, maps, style.head_title(layer, head), dimension)
    slide = link.slide()
    yield Columns([[Widget("token")], [Finding(findings[slide])]], [1, 3], align="center")
    if slide != "dimension":
        yield Html(inside_html(found, maps, dimension, list(findings).index(slide) + 1))
    if slide in ("dimension", WHOLE):
        about = _("**Follow one dimension.** It is one term of each q·k, and each key adds its share to it in the mix.")
        saved = partial(export.vectors_csv, trace, kind, layer, head)
        yield Row(
            [Widget("dimension"), Text(about), File(_("q, k and v as CSV"), f"qkv-{kind}-{layer}-{head}.csv", saved)]
        )
        yield Section([Html(dimension_html(found, maps, dimension))], "off_stage" if slide == WHOLE else None)
    return head
