"""Positions that act inside attention."""

import numpy as np
import torch

from attnlab.figures import style
from attnlab.figures.panels import Panel, Spec, axis, bold, dots, grid_of_panels, heatmap, legend_above, line, swept
from attnlab.i18n import _
from attnlab.model.variants.positions import alibi, rope
from attnlab.topics.since_2017.picture import HEIGHT, Picture
from attnlab.views.blocks import Chart
from attnlab.views.link import Link

WIDTH, LENGTH, APART, HEADS, SEED = 8, 24, 3, 8, 0


def _hand(panel: int, x: float, y: float, colour: str, name: str) -> Spec:
    tip = {"symbol": "arrow", "angleref": "previous", "size": [0, 14], "color": colour, "opacity": 1}
    return line(panel, [0, x], [0, y], colour, name, mode="lines+markers", marker=tip, showlegend=panel == 1)


def rotary(link: Link) -> Picture:
    pairs = torch.randn(2, 2, WIDTH // 2, generator=torch.Generator().manual_seed(SEED))
    same = (pairs / pairs.norm(dim=1, keepdim=True)).view(2, 1, 1, WIDTH).expand(-1, -1, LENGTH, -1)
    q, k = rope(same, 0)[:, 0].numpy()
    products, circle = q @ k.T, np.linspace(0, 2 * np.pi, 61)
    captions = {
        at: _("Key at {key}, query at {query}").format(key=at, query=at + APART) for at in range(LENGTH - APART)
    }
    sweep, dial = link.sweep("moved", captions), {"visible": False, "range": [-1.1, 1.1]}
    fixed = [line(panel, np.cos(circle), np.sin(circle), style.MUTED + "66", hoverinfo="skip") for panel in (1, 2)]

    def moved(key: int) -> tuple[list[Spec], Spec]:
        hands = [
            _hand(pair + 1, vector[pair], vector[pair + WIDTH // 2], colour, name)
            for pair in (0, 1)
            for vector, colour, name in zip(
                (q[key + APART], k[key]), style.SERIES_COLOURS, (_("Query"), _("Key")), strict=False
            )
        ]
        edges = [-0.5, LENGTH - 0.5]
        panels = [
            Panel(bold(_("A fast pair")), dial, dial | {"scaleanchor": "x"}),
            Panel(bold(_("A slow pair")), dial, dial | {"scaleanchor": "x2"}),
            Panel(
                bold(f"q · k = {products[key + APART, key]:.2f}"),
                axis(_("Key's position"), range=edges),
                axis(_("Query's position"), range=edges[::-1]),
            ),
        ]
        return [*hands, dots(3, [key], [key + APART], "#000000")], legend_above(
            grid_of_panels(panels, 3, HEIGHT - 20, 0.09)
        )

    finding = _(
        "Query and key rotate together, so their angle stays the same. At a distance of {apart}, q · k is {first:.2f} "
        "with the key at position 0, and {here:.2f} at position {key}."
    )
    figure = swept([*fixed, heatmap(3, products, float(abs(products).max()))], moved, captions, sweep.value)
    return Picture(
        finding.format(
            apart=APART, first=products[APART, 0], here=products[sweep.value + APART, sweep.value], key=sweep.value
        ),
        _(
            "RoPE adds nothing to the input. It rotates each pair of dimensions of a query or key by an angle "
            "proportional to the position. So q · k depends on the distance, not on the positions themselves, which "
            "gives the diagonal stripes."
        ),
        Chart(figure, "rope", sweep=sweep),
        _(
            "RoPE needs no parameters and almost no computation. But distances that training never saw give angles "
            "that are new to the model."
        ),
        ("rope",),
    )


def sloped(link: Link) -> Picture:
    keys = torch.zeros(1, HEADS, LENGTH, 1)
    biases, back = alibi(keys[:, :, -1:], keys)[0, :, 0].flip(1), np.arange(LENGTH)
    weights, traces = biases.softmax(dim=1), []
    for head in (0, 1, 3, HEADS - 1):
        look = style.head_colour(head), _("Head {head}").format(head=head)
        traces += [
            line(1, back, biases[head].numpy(), *look, showlegend=True),
            line(2, back, weights[head].numpy(), *look),
        ]
    across = axis(_("Tokens back"))
    panels = [
        Panel(bold(_("Added to the score")), across),
        Panel(bold(_("Weights, if all keys fit alike")), across, axis(tickformat=".0%")),
    ]
    finding = _(
        "The head with the steepest slope gives {steep:.0%} of its weight to the nearest 4 of {count} tokens. The head "
        "with the flattest gives {flat:.0%}."
    )
    return Picture(
        finding.format(steep=float(weights[0, :4].sum()), flat=float(weights[-1, :4].sum()), count=LENGTH),
        _(
            "ALiBi adds no positional encoding to the vectors. Each head subtracts its own fixed slope times the "
            "distance from each score. So some heads attend nearby, and others far back."
        ),
        Chart({"data": traces, "layout": legend_above(grid_of_panels(panels, 2, HEIGHT, 0.1))}, "alibi"),
        _(
            "ALiBi has no parameters, and the same rule extends to longer texts. The cost is that distant tokens are "
            "always penalised."
        ),
        ("alibi",),
    )
