"""Attention in less time or memory, on the q, k and v of a real head."""

import numpy as np
import torch
from torch import Tensor

from attnlab.figures import style
from attnlab.figures.panels import Panel, Spec, axis, bold, grid_of_panels, heatmap, packed, swept
from attnlab.i18n import _
from attnlab.model.attention import DotProduct
from attnlab.model.probe import Probe
from attnlab.model.variants.efficient import Linformer, Tile, buckets_of, tiled_attention
from attnlab.model.variants.patterns import sliding_window, strided
from attnlab.model.variants.scoring import LinearAttention
from attnlab.topics.since_2017.picture import HEIGHT, Picture
from attnlab.trace import Site
from attnlab.views.blocks import Chart, Widget
from attnlab.views.link import Link

MODEL = "en-de"
SENTENCE = (
    "The old man who lives in the small house by the river said that he had not seen the children since they left "
    "for school on Monday morning."
)
TILE, WINDOW, MIXTURES, BUCKETS = 8, 4, 8, 4
_BARE: Spec = {"showticklabels": False, "showgrid": False, "zeroline": False}


def encoder_heads(link: Link) -> list[Tensor]:
    """q, k and v, each as [layer, head, token, width]."""
    model = link.models.open(MODEL).subject
    with link.work.computing():
        trace = model.trace(SENTENCE, "a", record=["q", "k", "v"])
    layers = range(model.heads["encoder"][0])
    return [torch.tensor(np.stack([trace[Site("encoder", at, "self", name)] for at in layers])) for name in "qkv"]


def _chosen_head(link: Link, q: Tensor) -> tuple[int, int]:
    heads = [(layer, head) for layer in range(q.size(0)) for head in range(q.size(1))]
    return heads[link.get("real_head", {at: style.head_title(*each) for at, each in enumerate(heads)}, q.size(1))]


@torch.no_grad()
def approximations(q: Tensor, k: Tensor, v: Tensor) -> dict[str, Tensor]:
    """The weight that each way gives to each value: its output, for values that are one-hot."""
    length, dot = q.size(2), DotProduct(q.size(-1) ** -0.5)
    everything, one_hot = torch.ones(1, 1, 1, length, dtype=torch.bool), torch.eye(length).expand(*v.shape[:2], -1, -1)
    same_bucket = buckets_of(q, BUCKETS)[..., None] == buckets_of(k, BUCKETS)[..., None, :]
    ways = {
        "full": (dot, everything),
        "window": (dot, sliding_window(everything, length, WINDOW)),
        "strided": (dot, strided(everything, length, WINDOW)),
        "linformer": (Linformer(length, MIXTURES), everything),
        "hashed": (dot, same_bucket | torch.eye(length, dtype=torch.bool)),
        "linear": (LinearAttention(), everything),
    }
    return {name: kernel(q, k, one_hot, mask, Probe(["weights"])) for name, (kernel, mask) in ways.items()}


def sparse(link: Link) -> Picture:
    q, k, v = encoder_heads(link)
    head, weights = _chosen_head(link, q), approximations(q, k, v)
    names, exact = style.part_names() | {"linformer": "Linformer", "hashed": "Reformer"}, weights["full"] @ v
    errors = {name: (each @ v - exact).norm(dim=(2, 3)) / exact.norm(dim=(2, 3)) for name, each in weights.items()}
    titles = [
        bold(names[name]) + (_(": {error:.0%} off").format(error=float(each[head])) if name != "full" else "")
        for name, each in errors.items()
    ]
    panels = [
        Panel(
            title,
            axis(_("Key") if at > 2 else "", **_BARE),
            axis(_("Query") if at % 3 == 0 else "", autorange="reversed", **_BARE),
        )
        for at, title in enumerate(titles)
    ]
    data = [
        heatmap(at, np.where(each[head] > 0, each[head], np.nan), zmax=0.3)
        for at, each in enumerate(weights.values(), 1)
    ]
    means = {name: float(each.mean()) for name, each in errors.items() if name != "full"}
    best = min(means, key=means.__getitem__)
    finding = _(
        "No approximation matches full attention in this trained model. Over its {count} encoder heads, the best, "
        "“{name}”, has a mean output error of {error:.0%}. The maps show one head."
    )
    return Picture(
        finding.format(count=errors[best].numel(), name=names[best], error=means[best]),
        _(
            "A blank cell is a query–key pair that is skipped. Windows and strides choose pairs by position, and "
            "Reformer by hashing similar vectors together. Linformer projects the keys down to a few. Linear attention "
            "drops the softmax, so it can sum over the keys first."
        ),
        Chart({"data": data, "layout": grid_of_panels(panels, 3, HEIGHT + 10, 0.03, 0.13)}, "sparse"),
        _(
            "All five avoid the n² cost. This head of en-de was trained with full attention; a model trained with an "
            "approximation adapts to it. Yellow is a weight of 30% or more."
        ),
        ("window", "linear"),
        ("fused", "windowed", "linformer", "hashed", "linear"),
        [Widget("real_head")],
    )


def _outline(tile: Tile, length: int) -> Spec:
    (y0, y1), (x0, x1) = ((each.start - 0.5, min(each.stop, length) - 0.5) for each in (tile.queries, tile.keys))
    return {"type": "rect", "x0": x0, "x1": x1, "y0": y0, "y1": y1, "line": {"color": style.ACCENT, "width": 3}}


def flash(link: Link) -> Picture:
    q, k, v = (each[1, 0] for each in encoder_heads(link))
    scores, tiles = q @ k.T / q.size(1) ** 0.5, list(tiled_attention(q, k, v, TILE))
    exact = scores.softmax(dim=1) @ v
    captions = {at: _("Tile {number} of {count}").format(number=at + 1, count=len(tiles)) for at in range(len(tiles))}
    sweep, limit = link.sweep("tile", captions, len(tiles) // 2), float(exact.abs().max())
    down = axis(range=[len(q) - 0.5, -0.5], **_BARE)

    def at_tile(number: int) -> tuple[list[Spec], Spec]:
        tile, held = tiles[number], np.full(scores.shape, np.nan)
        for earlier in tiles[:number]:
            held[earlier.queries, earlier.keys] = 0
        held[tile.queries, tile.keys] = scores[tile.queries, tile.keys]
        panels = [
            Panel(bold(_("Scores in memory")), axis(_("Key"), **_BARE), down | axis(_("Query"))),
            Panel(bold(_("Output so far")), axis(_("Dimension"), **_BARE), down),
            Panel(bold(_("Equation 1's output")), axis(_("Dimension"), **_BARE), down),
        ]
        traces = [heatmap(1, packed(held), float(scores.abs().max())), heatmap(2, packed(tile.output), limit)]
        return traces, grid_of_panels(panels, 3, HEIGHT - 30, 0.03) | {"shapes": [_outline(tile, len(q))]}

    finding = _(
        "FlashAttention stores only {held} of the {all:,} scores at a time, yet its output equals Equation 1's, up to "
        "a rounding error of {gap:.7f}."
    )
    return Picture(
        finding.format(held=TILE**2, all=scores.numel(), gap=max(1e-7, float((tiles[-1].output - exact).abs().max()))),
        _(
            "The score matrix is computed tile by tile, and each tile is discarded after use. Each query keeps only "
            "its largest score, its softmax denominator and its output so far, and rescales them when a larger score "
            "arrives."
        ),
        Chart(swept([heatmap(3, packed(exact), limit)], at_tile, captions, sweep.value), "flash", sweep=sweep),
        _(
            "Memory grows with the length n and no longer with n², and a tile fits a GPU's fastest memory. The FLOPs "
            "still grow with n². This is a real head of en-de."
        ),
        timed=("explicit", "fused"),
    )
