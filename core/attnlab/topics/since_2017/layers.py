"""Changes to the norm and to the feed-forward block."""

from functools import cache

import numpy as np
import torch
from torch.nn import functional

from attnlab.analysis.tokens import piece_labels
from attnlab.config import ACTIVE_EXPERTS, ModelConfig
from attnlab.figures import style
from attnlab.figures.panels import (
    Panel,
    axis,
    bars,
    bold,
    colour_bar,
    grid_of_panels,
    heatmap,
    label_axis,
    legend_above,
    line,
    log_axis,
    swept,
)
from attnlab.i18n import _
from attnlab.model.probe import Probe
from attnlab.model.transformer import Transformer
from attnlab.topics.since_2017.picture import HEIGHT, Picture
from attnlab.trace import Array, Site
from attnlab.views.blocks import Chart, Widget
from attnlab.views.link import Link

LAYERS, SEED = 12, 0
ROUTER = Site("decoder", 1, "feed_forward", "hidden")


@cache
def gradient_round_the_sublayers(connection: str) -> Array:
    """[layers passed]: its size, as a share of its size at the top, with every way through a sub-layer cut."""
    config = ModelConfig(5, LAYERS, d_model=64, d_ff=256, heads=4, dropout=0.0, connection=connection)
    cut = Probe(edits={Site("", None, kind, "output"): torch.Tensor.detach for kind in ("self", "feed_forward")})
    x, pull = torch.randn(2, 1, 12, 64, generator=torch.Generator().manual_seed(SEED))
    with torch.enable_grad():
        states = [x.requires_grad_()]
        for layer in Transformer(config, SEED).encoder:
            states.append(layer(states[-1], torch.ones(1, 1, 1, 12, dtype=torch.bool), cut))
        gradients = torch.autograd.grad(states[-1], states, pull)
    return np.array([float(each.norm() / pull.norm()) for each in gradients[::-1]])


def prenorm(link: Link) -> Picture:
    with link.work.computing():
        kept = {each: gradient_round_the_sublayers(each) for each in ("post-norm", "pre-norm")}
    x = 1 + torch.randn(6, generator=torch.Generator().manual_seed(SEED))
    normed = {"layer": functional.layer_norm(x, [6]), "rms": functional.rms_norm(x, [6])}
    names, colours = style.part_names(), style.SERIES_COLOURS
    traces = [
        line(1, np.arange(LAYERS + 1), each, colours[at], names[name], showlegend=True)
        for at, (name, each) in enumerate(kept.items())
    ]
    traces.append(bars(2, np.arange(6), x.numpy(), style.MUTED, _("Input"), showlegend=True))
    traces += [
        bars(2, np.arange(6), each.numpy(), colours[at], names[name], showlegend=True)
        for at, (name, each) in enumerate(normed.items(), 2)
    ]
    panels = [
        Panel(
            bold(_("Gradient on the direct path")), axis(_("Layers passed, going down")), log_axis(tickformat=".2~%")
        ),
        Panel(bold(_("One vector, normed both ways")), axis(_("Dimension"))),
    ]
    finding = _(
        "Through {layers} untrained layers, the direct (residual) path keeps {post:.2%} of the gradient with the "
        "paper's post-norm, and {pre:.0%} with pre-norm."
    )
    return Picture(
        finding.format(layers=LAYERS, post=kept["post-norm"][-1], pre=kept["pre-norm"][-1]),
        _(
            "The paper normalises after each residual sum, so the residual path passes through every norm. Pre-norm "
            "normalises only the sub-layer's input, and leaves the residual path unchanged. RMSNorm rescales without "
            "subtracting the mean."
        ),
        Chart({"data": traces, "layout": legend_above(grid_of_panels(panels, 2, HEIGHT, 0.1))}, "prenorm"),
        _(
            "Pre-norm makes early training of deep models more stable, and needs one more norm after the last layer. "
            "The chart omits the gradient through the sub-layers."
        ),
        ("pre-norm", "rms"),
    )


def swiglu(link: Link) -> Picture:
    a = torch.linspace(-3, 3, 61)
    sweep = link.sweep("gated")
    down, across = axis(range=[-4.5, 4.5]), axis(_("First projection, a"))
    panels = [Panel(bold("ReLU: max(0, a)"), across, down), Panel(bold("SwiGLU: swish(a) × b"), across, down)]
    layout, relu = grid_of_panels(panels, 2, HEIGHT - 30), line(1, a.numpy(), a.relu().numpy(), style.SERIES_COLOURS[0])
    figure = swept(
        [relu],
        lambda b: ([line(2, a.numpy(), (functional.silu(a) * b).numpy(), style.SERIES_COLOURS[1])], layout),
        sweep.captions,
        sweep.value,
    )
    finding = _(
        "At a = 2, a ReLU neuron always outputs 2. A SwiGLU neuron outputs {value:.2f} when b is {b}: the gate "
        "swish(a) scales b."
    )
    return Picture(
        finding.format(value=float(functional.silu(torch.tensor(2.0))) * sweep.value, b=f"{sweep.value:g}"),
        _(
            "A neuron computes two linear projections of the token's vector, a and b, and outputs swish(a) × b. So a "
            "is a gate that controls how much of b passes. Swish is a smooth ReLU."
        ),
        Chart(figure, "swiglu", sweep=sweep),
        _(
            "SwiGLU has three weight matrices, not two, so models use two thirds as many neurons to keep the same "
            "parameter count."
        ),
        ("swiglu",),
    )


def experts(link: Link) -> Picture:
    text, names = link.get("line"), {"experts": _("Without balancing"), "experts-balanced": _("With balancing")}
    with link.work.computing():
        traces = [
            link.models.open(f"recorded/{name}").subject.trace(text, record=[ROUTER], max_tokens=40) for name in names
        ]
    shares = [each[ROUTER].T for each in traces]
    loads = [(each > 0).mean(axis=1) / ACTIVE_EXPERTS for each in shares]
    letters = label_axis([each.lstrip("·") for each in piece_labels(traces[0].target_tokens)], tickangle=0)
    panels = [
        Panel(
            bold(name),
            letters,
            label_axis(
                [_("Expert {number}: {share:.0%}").format(number=at, share=share) for at, share in enumerate(load)],
                autorange="reversed",
            ),
        )
        for name, load in zip(names.values(), loads, strict=True)
    ]
    data = [heatmap(1, shares[0], **colour_bar(_("Share of the token"))), heatmap(2, shares[1])]
    finding = _(
        "Each letter is routed to 2 of 4 experts. On this text the busiest expert gets {plain:.0%} of the load, or "
        "{balanced:.0%} with the balancing loss. An even load is 25%."
    )
    return Picture(
        finding.format(plain=loads[0].max(), balanced=loads[1].max()),
        _(
            "A layer has several feed-forward blocks, the experts, and a small router picks two for each token. An "
            "expert that is picked improves and is picked more, so an extra loss term rewards an even load."
        ),
        Chart({"data": data, "layout": grid_of_panels(panels, 1, HEIGHT + 10, down=0.27)}, "experts"),
        _(
            "Experts add parameters without adding FLOPs per token, but all must fit in memory. The charts show the "
            "last layer of two tiny recorded models."
        ),
        ("balanced",),
        more=[Widget("line")],
    )
