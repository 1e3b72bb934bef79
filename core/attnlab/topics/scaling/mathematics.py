"""The slides on random queries and keys."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from attnlab.i18n import _
from attnlab.topics.scaling import compute, figures
from attnlab.views.blocks import Caption, Chart, Finding, Sweep, Text, View
from attnlab.views.controls import WHOLE
from attnlab.views.link import Link

Widths = Mapping[int, figures.Sides]


def view(link: Link) -> View:
    with link.work.computing():
        by_width = compute.saturation_by_width()
    sweep, slides = link.sweep("d_k"), {"rows": _rows, "spread": _spread, "gradient": _gradient, WHOLE: _all_at_once}
    yield from link.slides({name: partial(view, by_width, sweep) for name, view in slides.items()})
    method = _("{rows:,} random queries with {keys} keys each, drawn from N(0, 1) with seed {seed}.")
    yield Caption(method.format(rows=compute.ROWS, keys=compute.KEYS, seed=compute.SEED))


def _top_key(by_width: Widths, d_k: int) -> Finding:
    scaled, unscaled = by_width[d_k]
    finding = _(
        "At d_k = {d_k:,} the largest attention weight averages {scaled:.0%} when the scores are divided by √d_k, and "
        "{unscaled:.0%} when they are not."
    )
    return Finding(finding.format(d_k=d_k, scaled=scaled.largest_weight, unscaled=unscaled.largest_weight))


def _rows(by_width: Widths, sweep: Sweep[int]) -> View:
    yield _top_key(by_width, sweep.value)
    yield Chart(figures.rows_figure(by_width, sweep.value), "softmax_rows", sweep=sweep)
    yield Text(
        _("d_k is the number of dimensions of a query or a key. Drag the slider, and watch the right-hand chart.")
    )


def _spread(by_width: Widths, sweep: Sweep[int]) -> View:
    scaled, unscaled = (side.scores.std() for side in by_width[sweep.value])
    finding = _(
        "A score is a sum of {d_k:,} products, so its standard deviation is {unscaled:.1f}, about √d_k. Dividing by "
        "√d_k brings it to {scaled:.1f}."
    )
    yield Finding(finding.format(d_k=sweep.value, scaled=scaled, unscaled=unscaled))
    yield Chart(figures.spread_figure(by_width, sweep.value), "spread", sweep=sweep)
    yield Text(
        _(
            "Both charts have the same axis. After the softmax, a score that is higher by 5 gets e⁵ ≈ 148 times the "
            "weight."
        )
    )


def _gradient(by_width: Widths, sweep: Sweep[int]) -> View:
    scaled, unscaled = (side.dead_share for side in by_width[sweep.value])
    finding = _(
        "Without dividing by √d_k, {unscaled:.0%} of the softmax rows pass almost no gradient back to their query. "
        "With it, {scaled:.0%}."
    )
    yield Finding(finding.format(scaled=scaled, unscaled=unscaled))
    yield Chart(figures.gradient_figure(by_width, sweep.value), "gradient", sweep=sweep)
    note = _(
        "A model learns only through its gradients. A row is one query's softmax, and we call it dead if the gradient "
        "norm at that query is below {limit}."
    )
    yield Text(note.format(limit=compute.DEAD))


def _all_at_once(by_width: Widths, sweep: Sweep[int]) -> View:
    scaled, unscaled = by_width[sweep.value]
    yield _top_key(by_width, sweep.value)
    yield Chart(figures.scaling_figure(by_width, sweep.value), "saturation", sweep=sweep)
    gradients = _(
        "**Dead rows (gradient norm below {limit}): {dead:.0%} without ÷ √d_k, {alive:.0%} with it.** The median norm "
        "is {median:.2g} without and {scaled_median:.2g} with. The means, {mean:.2g} and {scaled_mean:.2g}, hide dead "
        "rows, since a few large norms (up to {spike:.2g}) dominate a mean."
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
        "Dotted curves are the predicted normal distributions, and the blue band marks the range of the left "
        "histogram's axis. In the Jacobian panel, the line is measured by nudging each score, and the dots come from "
        "the formula. They differ by at most {error:.0e}."
    )
    error = max(side.jacobian_error for sides in by_width.values() for side in sides)
    yield Caption(method.format(error=error))
