"""What a model must keep while it writes: fewer keys and values, or a state of fixed size."""

from dataclasses import replace

import numpy as np
import torch

from attnlab.analysis.cost import cache_bytes
from attnlab.analysis.tokens import piece_labels
from attnlab.config import ModelConfig
from attnlab.figures import style
from attnlab.figures.panels import (
    Panel,
    Spec,
    bars,
    bold,
    colour_bar,
    dots,
    heatmap,
    label_axis,
    legend_above,
    line,
    log_axis,
    packed,
    place_panels,
    swept,
)
from attnlab.i18n import _
from attnlab.model.variants.mamba import Mamba, implicit_attention
from attnlab.subjects.loading import in_pytorch
from attnlab.topics.since_2017.controls import GROUPS
from attnlab.topics.since_2017.picture import HEIGHT, Picture
from attnlab.trace import Site
from attnlab.views.blocks import Chart
from attnlab.views.link import Link

LLAMA = ModelConfig(layers=32, d_model=4096, heads=32, architecture="decoder-only")  # Llama 3 8B's shape
CONTEXT = 8192
LINE, CHANNELS = "To be or not", 12


def grouped(link: Link) -> Picture:
    sizes = {each: cache_bytes(replace(LLAMA, kv_heads=each), 1, CONTEXT) / 2 / 1e9 for each in GROUPS}  # in 16 bits
    sweep = link.sweep("groups")
    heads = np.arange(LLAMA.heads)
    panels = [
        Panel(
            bold(_("Who reads which keys")),
            {"visible": False},
            label_axis([_("Keys, values"), _("Queries")], range=[-0.2, 1.2]),
        ),
        Panel(bold(_("Cache (GB)")), label_axis(list(map(str, GROUPS)), _("K/V heads"))),
    ]
    layout = place_panels(panels, [(0, 0.62, 0, 1), (0.7, 1, 0, 1)], HEIGHT - 30)

    def with_groups(count: int) -> tuple[list[Spec], Spec]:
        shared = heads.reshape(count, -1).mean(axis=1)
        wires = [each for head in heads for each in (head, shared[head * count // LLAMA.heads], None)]
        colours = [style.SERIES_COLOURS[1] if each == count else style.MUTED for each in GROUPS]
        return [
            line(1, wires, [1, 0, None] * LLAMA.heads, style.MUTED + "88", hoverinfo="skip"),
            dots(1, heads, np.ones(LLAMA.heads), style.SERIES_COLOURS[0], size=9, hoverinfo="skip"),
            dots(1, shared, np.zeros(count), style.SERIES_COLOURS[1], size=11, hoverinfo="skip"),
            bars(2, np.arange(len(GROUPS)), list(sizes.values()), "", marker={"color": colours}),
        ], layout

    finding = _(
        "With {count} key–value heads for its 32 query heads, Llama 3 8B's cache for {tokens:,} tokens is {size:.2f} "
        "GB. With 32 it would be {whole:.2f} GB."
    )
    return Picture(
        finding.format(count=sweep.value, tokens=CONTEXT, size=sizes[sweep.value], whole=sizes[LLAMA.heads]),
        _(
            "To write a token, a model reads the stored keys and values of all earlier ones: its cache. Here each head "
            "keeps its own query, but a group of heads shares one set of keys and values."
        ),
        Chart(swept([], with_groups, GROUPS, sweep.value), "grouped", sweep=sweep),
        _(
            "Each conversation needs less memory, and each step reads less. But heads in a group must share their keys "
            "and values. Llama 3 8B itself has 8 key–value heads, and stores each number in 16 bits."
        ),
        ("grouped",),
    )


def state_space(link: Link) -> Picture:
    model = link.models.open("recorded/mamba").own
    network, config = in_pytorch(model).network, model.config
    assert isinstance(network, Mamba)
    sites = [Site("decoder", config.layers - 1, "self", name) for name in ("scale", "k", "q")]
    with link.work.computing():
        trace = model.trace(LINE, record=sites)
    step, b, c = (torch.tensor(trace[each])[None] for each in sites)
    weights = implicit_attention(step, network.layers[-1].a.cpu(), b, c)[0, :CHANNELS].numpy()
    captions = {at: _("Channel {number} of {count}").format(number=at, count=config.d_ff) for at in range(CHANNELS)}
    sweep, lengths = link.sweep("channel", captions), [10**power for power in range(5)]
    rival = ModelConfig(layers=config.layers, d_model=config.d_model, heads=1, architecture="decoder-only")
    fixed = [
        line(
            1,
            lengths,
            [cache_bytes(each, 1, length) / 1e3 for length in lengths],
            style.arm_colour(arm),
            name,
            showlegend=True,
        )
        for each, arm, name in ((rival, "attention", _("Attention's cache")), (config, "mamba", _("Mamba's state")))
    ]
    letters = [each.lstrip("·") for each in piece_labels(trace.target_tokens)]
    panels = [
        Panel(bold(_("Memory (kB)")), log_axis(_("Tokens read"), exponentformat="SI"), log_axis(exponentformat="SI")),
        Panel(
            bold(_("One channel's implicit attention")),
            label_axis(letters, _("Earlier letter"), tickangle=0),
            label_axis(letters, autorange="reversed"),
        ),
    ]
    layout = legend_above(place_panels(panels, [(0, 0.36, 0, 1), (0.46, 1, 0, 1)], HEIGHT + 10))

    def of_channel(at: int) -> tuple[list[Spec], Spec]:
        shown = np.where(np.tri(len(letters)), weights[at], np.nan)
        return [heatmap(2, packed(shown), float(abs(weights[at]).max()) or 1.0, **colour_bar())], layout

    state, each_token = cache_bytes(config, 1, 1), cache_bytes(rival, 1, 1)
    finding = _(
        "This Mamba's state is {state:.1f} kB at any length. The cache of a Transformer of the same width and depth is "
        "larger after {tokens} tokens."
    )
    return Picture(
        finding.format(state=state / 1e3, tokens=state // each_token),
        _(
            "Mamba has no attention. Each token decides how much of a fixed-size state to forget and overwrite. The "
            "output is still a weighted sum over earlier tokens, but the weights can be negative, and differ in each "
            "channel."
        ),
        Chart(swept(fixed, of_channel, captions, sweep.value), "mamba", sweep=sweep),
        _(
            "Each step costs the same at any length, but what the state forgets cannot be recovered. The map shows the "
            "last layer of a tiny recorded model."
        ),
        ("mamba",),
        ("fused", "mamba"),
    )
