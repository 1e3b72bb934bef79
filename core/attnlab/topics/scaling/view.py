"""Why divide by √d_k: in mathematics, in a trained model, and in training."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from attnlab.analysis.interventions import with_temperature
from attnlab.course.addresses import WHOLE
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.model.attention import explicit_attention
from attnlab.subjects.abilities import Ability
from attnlab.topics.scaling import compute, figures
from attnlab.views.blocks import Caption, Chart, Finding, Formula, Sweep, Text, View
from attnlab.views.edited import beside_the_original
from attnlab.views.link import Link
from attnlab.views.race import Racetrack
from attnlab.views.sentence import sentence

TEMPERATURES = (0.5, 1, 2, 3, 5, 10, 15, 25, 50, 100)


Widths = Mapping[int, figures.Sides]


def mathematics(link: Link) -> View:
    with link.computing():
        by_width = compute.saturation_by_width()
    sweep = link.sweep(_("Width of q and k"), "d_k", {each: f"d_k = {each:,}" for each in by_width}, 512)
    slides = {
        "rows": (_("The weights"), _rows),
        "spread": (_("The cause"), _spread),
        "gradient": (_("The cost"), _gradient),
        WHOLE: (_("All at once"), _all_at_once),
    }
    yield from link.slides({name: (label, partial(view, by_width, sweep)) for name, (label, view) in slides.items()})
    method = _("{rows:,} random queries with {keys} keys each, drawn from N(0, 1) with seed {seed}.")
    yield Caption(method.format(rows=compute.ROWS, keys=compute.KEYS, seed=compute.SEED))


def _top_key(by_width: Widths, d_k: int) -> Finding:
    scaled, unscaled = by_width[d_k]
    finding = _(
        "At d_k = {d_k:,} the top key takes on average {scaled:.0%} of the attention with the factor, and "
        "{unscaled:.0%} without."
    )
    return Finding(finding.format(d_k=d_k, scaled=scaled.largest_weight, unscaled=unscaled.largest_weight))


def _rows(by_width: Widths, sweep: Sweep[int]) -> View:
    yield _top_key(by_width, sweep.value)
    yield Chart(figures.rows_figure(by_width, sweep.value), "softmax_rows", sweep=sweep)
    yield Text(_("d_k is how many numbers a query and a key hold. Drag it, and watch the right side."))


def _spread(by_width: Widths, sweep: Sweep[int]) -> View:
    scaled, unscaled = (side.scores.std() for side in by_width[sweep.value])
    finding = _(
        "A score adds up {d_k:,} products, so scores spread by {unscaled:.1f}, about √d_k. Dividing brings that back "
        "to {scaled:.1f}."
    )
    yield Finding(finding.format(d_k=sweep.value, scaled=scaled, unscaled=unscaled))
    yield Chart(figures.spread_figure(by_width, sweep.value), "spread", sweep=sweep)
    yield Text(_("Both sides have the same axis. A score that leads by 5 already gets 148 times the weight."))


def _gradient(by_width: Widths, sweep: Sweep[int]) -> View:
    scaled, unscaled = (side.dead_share for side in by_width[sweep.value])
    finding = _(
        "Without the factor, {unscaled:.0%} of the softmax rows pass back almost no gradient. With it, {scaled:.0%}."
    )
    yield Finding(finding.format(scaled=scaled, unscaled=unscaled))
    yield Chart(figures.gradient_figure(by_width, sweep.value), "gradient", sweep=sweep)
    note = _("A model learns only through its gradients. We call a row dead if its gradient is below {limit}.")
    yield Text(note.format(limit=compute.DEAD))


def _all_at_once(by_width: Widths, sweep: Sweep[int]) -> View:
    scaled, unscaled = by_width[sweep.value]
    yield _top_key(by_width, sweep.value)
    yield Chart(figures.scaling_figure(by_width, sweep.value), "saturation", sweep=sweep)
    gradients = _(
        "**Rows with a dead gradient (below {limit}): {dead:.0%} without the factor, {alive:.0%} with it.** Over "
        "all rows, the median gradient is {median:.2g} against {scaled_median:.2g}, but the mean is {mean:.2g} "
        "against {scaled_mean:.2g}: it follows the few largest, up to {spike:.2g}."
    )
    yield Text(
        gradients.format(
            dead=unscaled.dead_share,
            alive=scaled.dead_share,
            limit=compute.DEAD,
            spike=unscaled.gradient.max(),
            mean=unscaled.gradient.mean(),
            scaled_mean=scaled.gradient.mean(),
            median=np.median(unscaled.gradient),
            scaled_median=np.median(scaled.gradient),
        )
    )
    method = _(
        "Dotted bells are the "
        "prediction, and the blue band is the whole axis of the left histogram. The Jacobian's line comes from "
        "autograd and its dots from the formula; they differ by at most {error:.0e}."
    )
    error = max(side.jacobian_error for sides in by_width.values() for side in sides)
    yield Caption(method.format(error=error))


def in_a_model(link: Link) -> View:
    opened = link.model(Ability.PAPER, Ability.SCALE)
    trace = yield from sentence(link, opened)
    model, temperature = opened.own, link.number("temperature", 1)
    if type(temperature) not in (int, float) or not 0.001 <= temperature <= 1e6:
        raise LabError(_("The temperature must be a number from 0.001 to 1,000,000, such as 2.5."))
    trained = round(model.config.key_width**0.5, 4)
    captions = {each: _("÷ {value:g}").format(value=each) for each in sorted({*TEMPERATURES, trained, temperature})}
    captions |= {1: _("÷ 1: no factor"), trained: _("÷ {value:.2f}: √d_k").format(value=trained)}
    sweep = Sweep(_("Temperature"), "temperature", captions, temperature)
    yield from beside_the_original(
        link, model, trace, {each: with_temperature(model, each) for each in captions}, sweep
    )


def race(_link: Link) -> View:
    remark = _(
        "Here one head has d_k = 128. Without the factor, attention starts saturated and stays so. Its gradients "
        "do not look small, since a norm, like a mean, follows the largest. **The effect fades** with narrower "
        "heads: choose 4 or 8 heads in the sidebar, and run it live. The paper reports no such run."
    )
    yield Racetrack("scaling", {"scaled": _("with ÷ √d_k"), "unscaled": _("without")}, remark)


def view(link: Link) -> View:
    tabs = {
        "mathematics": (_("The mathematics"), mathematics),
        "model": (_("In a trained model"), in_a_model),
        "race": (_("The race"), race),
    }
    return link.tabs("level", tabs)


def question() -> str:
    return _("Why divide by √d_k?")


def formula() -> Formula:
    return Formula(
        r"\mathrm{Var}(q \cdot k) = d_k \qquad \frac{\partial w_i}{\partial s_j} = w_i(\delta_{ij} - w_j)",
        _(
            "q·k sums d_k products of variance 1, so its spread is √d_k. Scores that far apart give one key all the "
            "weight, and there the softmax is flat: a change in a score changes nothing, so nothing is learned."
        ),
        [explicit_attention, compute.softmax_jacobian, compute.measure],
        twin=explicit_attention,
    )
