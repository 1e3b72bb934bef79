"""Why divide by √d_k: in mathematics, in a trained model, and in training."""

from attnlab.analysis.interventions import with_temperature
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.subjects.abilities import Ability
from attnlab.topics.scaling import mathematics
from attnlab.views.blocks import Formula, Sweep, View
from attnlab.views.edited import beside_the_original
from attnlab.views.link import Link
from attnlab.views.race import racetrack
from attnlab.views.sentence import sentence
from attnlab.views.source import chosen_model

TEMPERATURES = (0.5, 1, 2, 3, 5, 10, 15, 25, 50, 100)


def in_a_model(link: Link) -> View:
    opened = chosen_model(link, Ability.PAPER, Ability.SCALE)
    trace = yield from sentence(link, opened)
    model, temperature = opened.own, link.get("temperature")
    if type(temperature) not in (int, float) or not 0.001 <= temperature <= 1e6:
        raise LabError(_("The temperature must be a number from 0.001 to 1,000,000, such as 2.5."))
    trained = round(model.config.key_width**0.5, 4)
    captions = {each: _("÷ {value:g}").format(value=each) for each in sorted({*TEMPERATURES, trained, temperature})}
    captions |= {1: _("÷ 1: no factor"), trained: _("÷ {value:.2f}: √d_k").format(value=trained)}
    sweep = Sweep(_("Temperature"), "temperature", captions, temperature)
    yield from beside_the_original(
        link, model, trace, {each: with_temperature(model, each) for each in captions}, sweep
    )


def race(link: Link) -> View:
    remark = _(
        "Here one head has d_k = 128. Without ÷ √d_k, the softmax starts saturated and stays so: one key gets nearly "
        "all the weight. The gradient norm of W_Q and W_K still does not look small, since a few very large gradients "
        "dominate it. **The effect fades** with a smaller d_k: choose 4 or 8 heads in the sidebar, and run it live. "
        "The paper reports no such run."
    )
    yield from racetrack(link, "scaling", {"scaled": _("with ÷ √d_k"), "unscaled": _("without")}, remark)


def view(link: Link) -> View:
    return link.tabs("level", {"mathematics": mathematics.view, "model": in_a_model, "race": race})


def question() -> str:
    return _("Why divide by √d_k?")


def formula() -> Formula:
    return Formula(
        r"\mathrm{Var}(q \cdot k) = d_k \qquad \frac{\partial w_i}{\partial s_j} = w_i(\delta_{ij} - w_j)",
        _(
            "q·k is a sum of d_k products of variance 1, so its standard deviation is √d_k. Scores that far apart give "
            "one key nearly all the weight. The softmax is then saturated: changing a score hardly changes the "
            "weights, so the gradient is almost zero."
        ),
        [
            "model.attention:explicit_attention",
            "topics.scaling.compute:softmax_jacobian",
            "topics.scaling.compute:measure",
        ],
        twin="model.attention:explicit_attention",
    )
