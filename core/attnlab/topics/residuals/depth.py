"""What a stack of untrained layers does to its tokens, with and without residual connections."""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from attnlab.analysis.vectors import cosines
from attnlab.config import ModelConfig
from attnlab.figures import style
from attnlab.figures.panels import Panel, Spec, axis, bold, colour_bar, dots, heatmap, line, place_panels, swept
from attnlab.i18n import _
from attnlab.model.in_numpy import NumpyTransformer, State
from attnlab.model.probe import Probe
from attnlab.topics.residuals.controls import LAYERS
from attnlab.trace import Array, Site
from attnlab.views.blocks import Caption, Chart, Finding, View
from attnlab.views.link import Link

TOKENS, SEED = 12, 0


@dataclass(frozen=True, eq=False)
class Depth:
    """Entry 0 is the input, and entry n is the output of n layers."""

    between_tokens: Array  # [depth, token, token] cosines
    to_own_input: Array  # [depth], the mean cosine between a token's vector and its own input

    def difference(self) -> Array:
        """[depth]: 1 − the mean cosine between different tokens."""
        return 1 - self.between_tokens[:, ~np.eye(TOKENS, dtype=bool)].mean(axis=1)


def _first_weights(config: ModelConfig) -> dict[str, Array]:
    """An encoder's, drawn as training draws them: Xavier's uniform matrices, and no bias."""
    random, d, d_ff = np.random.default_rng(SEED), config.d_model, config.d_ff
    weights = {"embedding.weight": random.normal(0, d**-0.5, (config.vocab_size, d))}
    shapes = {"self_attention": dict.fromkeys("qkvo", (d, d)), "feed_forward": {"1": (d_ff, d), "2": (d, d_ff)}}
    for layer, part in product(range(config.layers), shapes):
        name = f"encoder.{layer}.{part}"
        weights |= {f"{name}.norm.weight": np.ones(d), f"{name}.norm.bias": np.zeros(d)}
        for matrix, shape in shapes[part].items():
            weights[f"{name}.sublayer.w_{matrix}.weight"] = random.uniform(-1, 1, shape) * (6 / sum(shape)) ** 0.5
            weights[f"{name}.sublayer.w_{matrix}.bias"] = np.zeros(shape[0])
    return weights


@cache
def through_untrained_layers(connection: str) -> Depth:
    config = ModelConfig(100, LAYERS, d_model=128, d_ff=512, heads=4, dropout=0.0, connection=connection)
    sites = [Site("encoder", 0, "self", "input"), *(Site("encoder", n, "feed_forward", "norm") for n in range(LAYERS))]
    probe = Probe(sites)
    network, positions = NumpyTransformer(config, _first_weights(config)), np.arange(TOKENS)
    x = network.embed("encoder", 4 + positions[None], positions)
    network.stack("encoder", x, np.ones((1, 1, 1, TOKENS), bool), State(), probe)
    vectors = [probe.recorded[site][0].astype(float) for site in sites]
    return Depth(
        np.array([cosines(each, each) for each in vectors]),
        np.array([cosines(each, vectors[0]).diagonal().mean() for each in vectors]),
    )


def depth_figure(with_sum: Depth, without: Depth, layers: int) -> Spec:
    depths, fixed = list(range(LAYERS + 1)), []
    sides = [(with_sum, style.SERIES_COLOURS[0], _("With residuals")), (without, style.SERIES_COLOURS[1], _("Without"))]
    for side, colour, name in sides:
        fixed += [
            line(3, depths, side.difference(), colour, name),
            line(4, depths, side.to_own_input, colour, name),
        ]
    tokens = axis(_("Token"), zeroline=False), axis(_("Token"), autorange="reversed", zeroline=False)
    cosine = {"range": [-0.15, 1.08], "dtick": 0.5}
    panels = [
        *(Panel(f'<span style="color:{colour}">■</span> {bold(name)}', *tokens) for _side, colour, name in sides),
        Panel(
            bold(_("Difference between tokens")), {"dtick": 1}, {"type": "log", "exponentformat": "power", "dtick": 5}
        ),
        Panel(bold(_("Likeness to its own input")), axis(_("Layers passed"), dtick=1), cosine),
    ]
    layout = place_panels(
        panels, [(0, 0.29, 0.1, 1), (0.35, 0.64, 0.1, 1), (0.77, 1, 0.62, 1), (0.77, 1, 0, 0.38)], 400
    )

    def at(depth: int) -> tuple[list[Spec], Spec]:
        traces = []
        for panel, (side, colour, _name) in enumerate(sides, 1):
            bar = colour_bar(_("Cosine"), x=0.64) if panel == 2 else {}
            traces.append(heatmap(panel, side.between_tokens[depth], 1, **bar))
            traces += [
                dots(3, [depth], side.difference()[[depth]], colour),
                dots(4, [depth], side.to_own_input[[depth]], colour),
            ]
        return traces, layout

    return swept(fixed, at, depths, layers)


def view(link: Link) -> View:
    with link.work.computing():
        with_sum, without = map(through_untrained_layers, ("post-norm", "no-residual"))
    sweep = link.sweep("depth")
    finding = _(
        "After {depth} untrained layers, the mean cosine distance between tokens is {kept:.2g} with residuals, and "
        "{lost:.2g} without."
    )
    kept, lost = (each.difference()[sweep.value] for each in (with_sum, without))
    yield Finding(finding.format(depth=sweep.value, kept=kept, lost=lost))
    yield Chart(depth_figure(with_sum, without, sweep.value), "depth_chart", sweep=sweep)
    yield Caption(
        _(
            "{count} different tokens in an untrained encoder, with seed {seed}. Their difference, or cosine distance, "
            "is 1 − their mean cosine. Attention averages tokens, so they grow alike either way, but far faster "
            "without residuals. Then neither the input nor its gradient gets through, and the model cannot learn."
        ).format(count=TOKENS, seed=SEED)
    )
