"""Four attributions side by side, and the logit lens."""

import numpy as np

from attnlab.figures import style
from attnlab.figures.panels import Panel, Spec, axis, bars, bold, grid_of_panels, label_axis
from attnlab.figures.tables import table_html
from attnlab.i18n import _
from attnlab.topics.matters.attribution import Attribution


def method_names() -> dict[str, str]:
    return {
        "attention": _("Raw attention"),
        "norm": _("Attention × ‖v‖"),
        "rollout": _("Rollout"),
        "gradients": _("Integrated gradients"),
    }


def attribution_figure(found: Attribution) -> Spec:
    places, everything = np.arange(len(found.inputs)), np.array(list(found.shares.values()))
    across = axis(
        _("Share of the total"),
        range=[min(0, 1.05 * everything.min()), 1.05 * everything.max()],
        tickformat=".0%",
        nticks=4,
    )
    traces, panels = [], []
    for number, (method, name) in enumerate(method_names().items(), 1):
        trace = bars(number, found.shares[method], places, "", name, orientation="h")
        colours = [style.ACCENT if at == found.top(method) else style.SERIES_COLOURS[0] for at in places]
        traces.append(trace | {"marker": {"color": colours}})
        panels.append(
            Panel(bold(name), across, label_axis(found.inputs, autorange="reversed", showticklabels=number == 1))
        )
    return {"data": traces, "layout": grid_of_panels(panels, 4, 290, 0.03)}


def agreement_html(found: Attribution) -> str:
    names, agreement = method_names(), found.agreement()
    headings = ["", *(f"{names[first]} –<br>{names[second]}" for first, second in agreement)]
    return table_html(
        "prose small-heads", headings, [[_("Rank correlation"), *(f"{each:.2f}" for each in agreement.values())]]
    )
