"""Why each sub-layer's input is added to its output."""

from attnlab.analysis.interventions import without_residuals
from attnlab.i18n import _
from attnlab.model.connections import AddAndNorm, NoResidual
from attnlab.subjects.abilities import Ability
from attnlab.topics.residuals import depth
from attnlab.topics.residuals.figures import depth_figure
from attnlab.topics.residuals.norm_views import add_and_norm, two_norms
from attnlab.views.blocks import Caption, Chart, Finding, Formula, View
from attnlab.views.edited import beside_the_original
from attnlab.views.link import Link
from attnlab.views.race import Racetrack
from attnlab.views.sentence import sentence


def mathematics(link: Link) -> View:
    with link.computing():
        with_sum, without = map(depth.through_untrained_layers, ("post-norm", "no-residual"))
    captions = {each: _("Layers: {count}").format(count=each) for each in range(depth.LAYERS + 1)}
    sweep = link.sweep(_("Layers passed"), "depth", captions, 2)
    finding = _(
        "After {depth} untrained layers, tokens still differ by {kept:.2g} with residuals, and by {lost:.2g} without."
    )
    kept, lost = (each.difference()[sweep.value] for each in (with_sum, without))
    yield Finding(finding.format(depth=sweep.value, kept=kept, lost=lost))
    yield Chart(depth_figure(with_sum, without, sweep.value), "depth_chart", sweep=sweep)
    yield Caption(
        _(
            "{count} different tokens in an untrained encoder, with seed {seed}. The difference is 1 − their mean "
            "cosine. Attention averages, so it shrinks either way, but far faster without the sum: then neither the "
            "input nor its gradient gets through to learn from."
        ).format(count=depth.TOKENS, seed=depth.SEED)
    )


def in_a_model(link: Link) -> View:
    opened = link.model(Ability.PAPER)
    trace = yield from sentence(link, opened)
    names = {
        "encoder": _("No residuals in encoder layer {layer}"),
        "decoder": _("No residuals in decoder layer {layer}"),
    }
    places = {f"{stack}-{layer}": (stack, layer) for stack in names for layer in range(trace.layers)}
    captions = {key: names[stack].format(layer=layer) for key, (stack, layer) in places.items()}
    edited = {key: without_residuals(opened.own, *place) for key, place in places.items()}
    sweep = link.sweep(_("Layer without residuals"), "cut", captions, list(captions)[-1])
    yield from beside_the_original(link, opened.own, trace, edited, sweep)


def race(_link: Link) -> View:
    remark = _(
        "Without the sum, the input and the gradient must pass through every untrained sub-layer. **The effect "
        "fades** in a shallow model: choose one layer in the sidebar, and run it live. The paper reports no such "
        "run."
    )
    yield Racetrack("residuals", {"with": _("with residuals"), "without": _("without")}, remark)


def view(link: Link) -> View:
    tabs = {
        "mathematics": (_("The mathematics"), mathematics),
        "model": (_("In a trained model"), in_a_model),
        "race": (_("The race"), race),
        "residual": (_("Residual and norm"), add_and_norm),
        "norms": (_("LayerNorm or BatchNorm"), two_norms),
    }
    return link.tabs("level", tabs)


def question() -> str:
    return _("Why add the input back?")


def formula() -> Formula:
    return Formula(
        r"\mathrm{LayerNorm}\big(x + \mathrm{Sublayer}(x)\big) \qquad "
        r"\mathrm{LayerNorm}(z) = \gamma \, \frac{z - \mathrm{mean}(z)}{\mathrm{std}(z)} + \beta",
        _(
            "Attention averages over tokens, so each untrained layer makes them more alike. The sum slows that down, "
            "and gives the gradient a way round the sub-layer."
        ),
        [AddAndNorm.forward, NoResidual.forward],
    )
