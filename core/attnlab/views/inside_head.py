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
            "{head}: three learned weight matrices project each token's vector to a query, a key and a value."
        ),
        "compare": _(
            "The query of “{query}” is compared with every key. “{key}” matches best, and gets a weight of "
            "{weight:.0%}."
        ),
        "mix": _(
            "The head's output is a weighted sum of the values. The value of “{key}” has the largest weight, "
            "{weight:.0%}."
        ),
        "join": _("The outputs of the {heads} heads are concatenated, and multiplied by one more weight matrix, W_O."),
        "dimension": _(
            "Dimension {place} of the head's output is {total:.3f}, and “{key}” contributes {part:.3f} of it."
        ),
        WHOLE: _(
            "{head}: this token's query best matches “{key}”, whose value gets a weight of {weight:.0%} in the head's "
            "output."
        ),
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
    findings = _findings(found, maps, style.head_title(layer, head, kind), dimension)
    slide = link.slide()
    yield Columns([[Widget("token")], [Finding(findings[slide])]], [1, 3], align="center")
    if slide != "dimension":
        yield Html(inside_html(found, maps, dimension, list(findings).index(slide) + 1))
    if slide in ("dimension", WHOLE):
        about = _(
            "**Follow one dimension.** It gives one term of each dot product q·k. In the output, it is the sum of "
            "weight × v over all keys."
        )
        saved = partial(export.vectors_csv, trace, kind, layer, head)
        yield Row(
            [Widget("dimension"), Text(about), File(_("q, k and v as CSV"), f"qkv-{kind}-{layer}-{head}.csv", saved)]
        )
        yield Section([Html(dimension_html(found, maps, dimension))], "off_stage" if slide == WHOLE else None)
    return head
