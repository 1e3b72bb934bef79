"""Why each sub-layer's input is added to its output."""

from attnlab.analysis.interventions import without_residuals
from attnlab.i18n import _
from attnlab.subjects.abilities import Ability
from attnlab.topics.residuals import depth
from attnlab.topics.residuals.norm_views import add_and_norm, two_norms
from attnlab.views.blocks import Formula, View
from attnlab.views.edited import beside_the_original
from attnlab.views.link import Link
from attnlab.views.race import racetrack
from attnlab.views.sentence import sentence
from attnlab.views.source import chosen_model


def in_a_model(link: Link) -> View:
    opened = chosen_model(link, Ability.PAPER)
    trace = yield from sentence(link, opened)
    names = {
        "encoder": _("No residuals in encoder layer {layer}"),
        "decoder": _("No residuals in decoder layer {layer}"),
    }
    places = {f"{stack}-{layer}": (stack, layer) for stack in names for layer in range(trace.layers)}
    captions = {key: names[stack].format(layer=layer) for key, (stack, layer) in places.items()}
    edited = {key: without_residuals(opened.own, *place) for key, place in places.items()}
    sweep = link.sweep("cut", captions, list(captions)[-1])
    yield from beside_the_original(link, opened.own, trace, edited, sweep)


def race(link: Link) -> View:
    remark = _(
        "Without residual connections, the input and the gradient must pass through every untrained sub-layer. **The "
        "effect fades** in a shallow model: set Layers to 1 in the sidebar, and run it live. The paper reports no such "
        "run."
    )
    yield from racetrack(link, "residuals", {"with": _("with residuals"), "without": _("without")}, remark)


def view(link: Link) -> View:
    return link.tabs(
        "level",
        {"mathematics": depth.view, "model": in_a_model, "race": race, "residual": add_and_norm, "norms": two_norms},
    )


def question() -> str:
    return _("Why add the input back?")


def formula() -> Formula:
    return Formula(
        r"\mathrm{LayerNorm}\big(x + \mathrm{Sublayer}(x)\big) \qquad "
        r"\mathrm{LayerNorm}(z) = \gamma \, \frac{z - \mathrm{mean}(z)}{\mathrm{std}(z)} + \beta",
        _(
            "Attention averages over tokens, so each untrained layer makes their vectors more alike. Adding the input "
            "x back (the residual connection) slows this down, and lets the gradient bypass the sub-layer."
        ),
        ["model.connections:AddAndNorm.forward", "model.connections:NoResidual.forward"],
    )
