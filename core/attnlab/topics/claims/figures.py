"""The studies' records as pictures. A line is the mean over seeds, in a band from the lowest to the highest."""

from collections.abc import Callable, Mapping, Sequence
from statistics import fmean

import numpy as np

from attnlab.analysis.slopes import power_law
from attnlab.experiments.claims import Claim
from attnlab.experiments.records import Results, along, over_seeds
from attnlab.experiments.studies import TRAINED_CHARACTERS
from attnlab.experiments.verdicts import Finding
from attnlab.figures import style
from attnlab.figures.panels import (
    Panel,
    Spec,
    axis,
    band,
    bars,
    bold,
    dots,
    grid_of_panels,
    label_axis,
    legend_above,
    line,
    log_axis,
    upright,
)
from attnlab.i18n import _
from attnlab.views.verdicts import verdict_names

HEIGHT = 290
Records = Callable[[str], Results]  # by experiment


def arm_name(arm: str) -> str:
    return {
        "base": _("base: 4 heads, sinusoids"),
        "transformer": "Transformer",
        "lstm-attention": _("LSTM with attention"),
        "gru-attention": _("GRU with attention"),
        "gru": _("GRU without attention"),
        "convolutional": _("Convolutional"),
        "unscaled": _("Without ÷ √d_k"),
        "scaled": _("With ÷ √d_k"),
        "unmasked": _("Without the mask"),
        "masked": _("With the mask"),
        "without": _("Without"),
        "with": _("With"),
        "no-warmup": _("Post-norm, no warmup"),
        "warmup": _("With warmup"),
        "beyond": _("Beyond the trained length"),
        "within": _("Within it"),
        "top_weight": _("Top weight"),
        "attention": _("Full attention"),
        "linear": _("Linear attention"),
        "grouped": _("Grouped queries"),
        "balanced": _("Balanced experts"),
        "f1": "Transformer",
        "right_branching_f1": _("Right-branching"),
        "modern": _("Transformer with today's parts"),
    }.get(arm) or style.part_names().get(arm, arm)


def _curve(
    panel: int, arm: str, points: Mapping[float, Sequence[float]] | Mapping[int, list[float]], named: bool = True
) -> list[Spec]:
    x, colour = list(points), style.arm_colour(arm)
    means = [fmean(each) for each in points.values()]
    # These often lie under another arm, so they are drawn wide enough to show.
    wide = (
        {"line": {"color": colour, "width": 8}, "marker": {"size": 14}}
        if arm in ("scaled-dot", "gru-attention")
        else {}
    )
    spread = band(panel, x, [min(each) for each in points.values()], [max(each) for each in points.values()], colour)
    return [spread, line(panel, x, means, colour, arm_name(arm), mode="lines+markers", showlegend=named) | wide]


def _figure(traces: list[Spec], panels: Sequence[Panel]) -> Spec:
    return {"data": traces, "layout": legend_above(grid_of_panels(panels, len(panels), HEIGHT))}


def _arms(results: Results) -> list[str]:
    return [arm for arm in next(iter(results.values()), {}) if arm != "fit"]


def _share(title: str = "") -> Spec:
    return axis(title, range=[-0.04, 1.04], tickformat=".0%")


def _by_seed(panel: int, columns: Sequence[Sequence[float]], colours: Sequence[str]) -> list[Spec]:
    seeds = [
        dots(panel, at + np.linspace(-0.1, 0.1, len(each)), each, colours[at], size=9)
        for at, each in enumerate(columns)
    ]
    return seeds + [
        line(panel, [at - 0.25, at + 0.25], [fmean(each)] * 2, colours[at]) for at, each in enumerate(columns) if each
    ]


def table_3_figure(records: Records) -> Spec:
    arms = {arm: results for row in "abcde" for results in [records(f"table3-{row}")] for arm in _arms(results)}
    labels, traces = [arm if arm == "base" else arm_name(arm) for arm in arms], []
    colours = [style.SERIES_COLOURS[arm != "base"] for arm in arms]
    bases = []
    for panel, metric in enumerate(("bleu", "perplexity"), 1):
        scores = [over_seeds(results, arm, metric) for arm, results in arms.items()]
        traces += [each | {"x": each["y"], "y": each["x"]} for each in _by_seed(panel, scores, colours)]  # as rows
        bases += [upright(panel, fmean(each), colours[0]) for each in scores[:1]]
    rows = label_axis(labels, range=[len(labels) - 0.5, -0.5]) | {"showgrid": True}
    titles = _("Test BLEU, seed by seed"), _("Perplexity for each token")
    layout = grid_of_panels([Panel(bold(title), y=rows) for title in titles], 2, HEIGHT, across=0.16)
    return {"data": traces, "layout": layout | {"shapes": bases}}


def contest_figure(records: Records) -> Spec:
    arms = dict.fromkeys(_arms(records("contest")), records("contest")) | (
        {"modern": records("modern")} if records("modern") else {}
    )
    traces = []
    for arm, results in arms.items():
        scores = along(results, arm, "validation_bleu")
        for panel, (cost, unit) in enumerate((("seconds", 1), ("flops", 1e12)), 1):
            if (arm, cost) == ("modern", "seconds"):
                continue  # another study's record, so perhaps another processor's seconds
            points = {fmean(spent) / unit: scores[step] for step, spent in along(results, arm, cost).items()}
            traces += _curve(panel, arm, points, cost == "flops")
    traces += _by_seed(
        3, [over_seeds(results, arm, "bleu") for arm, results in arms.items()], list(map(style.arm_colour, arms))
    )
    panels = [
        Panel(bold(_("Validation BLEU")), axis(title), axis(rangemode="tozero"))
        for title in (_("Seconds of one core"), _("Training FLOPs (trillions)"))
    ]
    return _figure(traces, [*panels, Panel(bold(_("Test BLEU at the end, seed by seed")), {"visible": False})])


def length_figure(records: Records) -> Spec:
    results = records("length")
    traces = [trace for arm in _arms(results) for trace in _curve(1, arm, along(results, arm, "exact_match"))]
    return _figure(traces, [Panel(bold(_("Exact match on new inputs")), axis(_("Digits to copy")), _share())])


def scoring_figure(records: Records) -> Spec:
    results, traces = records("scoring"), []
    arms = [arm.split("@") for arm in _arms(results)]
    for scoring in dict(arms):
        for panel, metric in enumerate(("exact_match", "loss"), 1):
            points = {
                int(width): over_seeds(results, f"{name}@{width}", metric) for name, width in arms if name == scoring
            }
            traces += _curve(panel, scoring, points, panel == 1)
    across = log_axis("d_k", tickvals=sorted({int(width) for _name, width in arms}))
    return _figure(
        traces, [Panel(bold(_("Exact match on new inputs")), across, _share()), Panel(bold(_("Loss")), across)]
    )


def extrapolation_figure(records: Records) -> Spec:
    results = records("extrapolation")
    traces = [trace for arm in _arms(results) for trace in _curve(1, arm, along(results, arm, "loss"))]
    figure = _figure(
        traces,
        [
            Panel(
                bold(_("Loss on held-out text; training stopped at the dotted line")),
                axis(_("Position, in characters")),
            )
        ],
    )
    return {**figure, "layout": figure["layout"] | {"shapes": [upright(1, TRAINED_CHARACTERS)]}}


def size_figure(records: Records) -> Spec:
    results, thinning, colour = records("power-law"), records("thinning"), style.SERIES_COLOURS[0]
    sizes, losses = (
        [value for arm in _arms(results) for value in over_seeds(results, arm, name)]
        for name in ("layer_parameters", "loss")
    )
    fit, ends = power_law(sizes, losses), np.array([min(sizes), max(sizes)])
    traces = [
        dots(1, sizes, losses, colour, size=8),
        line(1, ends, fit.factor * ends**fit.exponent, style.ACCENT, dash="dash"),
    ]
    for panel, metric in enumerate(("top_weight", "effective_keys"), 2):
        traces += _curve(panel, "transformer", along(thinning, _arms(thinning)[0], metric), named=False)
    keys = log_axis(_("Keys in sight"), tickvals=list(along(thinning, _arms(thinning)[0], "top_weight")))
    panels = [
        Panel(
            bold(_("Loss: exponent {exponent:.3f}").format(exponent=fit.exponent)),
            log_axis(_("Parameters in the layers"), exponentformat="SI"),
            log_axis(dtick=None),
        ),
        Panel(bold(_("A head's top weight")), keys, _share()),
        Panel(bold(_("Keys in use: 2 to the entropy")), keys, axis(rangemode="tozero")),
    ]
    return {"data": traces, "layout": grid_of_panels(panels, 3, HEIGHT)}


def parts_figure(records: Records) -> Spec:
    results = records("parts")
    arms, colours = _arms(results), style.SERIES_COLOURS
    traces = _by_seed(1, [over_seeds(results, arm, "loss") for arm in arms], [colours[arm != "relu"] for arm in arms])
    names = [_("Base") if arm == "relu" else arm_name(arm) for arm in arms]
    panel = Panel(bold(_("Loss on held-out text, seed by seed: lower is better")), label_axis(names))
    return {"data": traces, "layout": grid_of_panels([panel], 1, HEIGHT)}


def recall_figure(records: Records) -> Spec:
    results = records("recall")
    traces = [  # no means, since a seed either finds the trick or does not
        line(1, list(points), scores, style.arm_colour(arm), arm_name(arm), mode="lines+markers", showlegend=not seed)
        for arm in _arms(results)
        for points in [along(results, arm, "recalled")]
        for seed, scores in enumerate(zip(*points.values(), strict=True))
    ]
    across = axis(_("Pairs to remember"), tickvals=list(along(results, "attention", "recalled")))
    return _figure(
        traces, [Panel(bold(_("The right digit on new lists, with a line for each seed")), across, _share())]
    )


def parsing_figure(records: Records) -> Spec:
    scores = {arm: over_seeds(records("table4"), arm, "f1") for arm in _arms(records("table4"))}
    scores["right_branching_f1"] = over_seeds(records("table4"), "transformer", "right_branching_f1")
    return scores_figure(scores, _("Labelled bracket F1 on held-out articles: higher is better"))


def _scored_bars(
    names: Sequence[str], seeds: Sequence[Sequence[float]], texts: Sequence[str], colours: Sequence[str], title: str
) -> Spec:
    """A bar for each mean, with a dot for each seed."""
    places, top = list(range(len(names))), max(max(each) for each in seeds) or 1
    means = bars(1, [fmean(each) for each in seeds], places, "", orientation="h", width=0.6, hoverinfo="skip")
    traces = [means | {"marker": {"color": list(colours), "opacity": 0.55}}]
    traces += [
        dots(1, each, at + np.linspace(-0.15, 0.15, len(each)), colours[at], size=10) for at, each in enumerate(seeds)
    ]
    ends = [max(each) + 0.02 * top for each in seeds]
    traces.append(
        line(
            1,
            ends,
            places,
            "",
            mode="text",
            text=list(map(bold, texts)),
            textposition="middle right",
            textfont={"size": 20},
        )
    )
    across = axis(_("A bar is the mean, and a dot is one seed"), range=[0, 1.17 * top], showticklabels=False)
    panel = Panel(bold(style.plotly_text(title)), across, label_axis(names, autorange="reversed"))
    return {"data": traces, "layout": grid_of_panels([panel], 1, HEIGHT)}


def claim_figure(claim: Claim, found: Finding, texts: Sequence[str], conditions: str) -> Spec:
    sides = [each if isinstance(each, tuple) else (_("Our bar"), "") for each in (claim.test.first, claim.test.second)]
    names = [metric if sides[0][0] == sides[1][0] else arm for arm, metric in sides]
    names = [
        arm_name(name) + (f" ({size})" if size else "") for name, _at, size in (each.partition("@") for each in names)
    ]
    colours = style.SERIES_COLOURS[:2][:: -1 if claim.test.relation == "below" else 1]  # the favourite is blue
    return _scored_bars(names, [found.first, found.second], texts, colours, f"{conditions} · {claim.compared}")


def scores_figure(scores: Mapping[str, Sequence[float]], title: str) -> Spec:
    texts = [f"{fmean(each):.1f}" for each in scores.values()]
    return _scored_bars(
        list(map(arm_name, scores)), list(scores.values()), texts, list(map(style.arm_colour, scores)), title
    )


def chains_figure(lengths: Sequence[int], chains: Mapping[str, Sequence[int]]) -> Spec:
    traces = [
        line(1, lengths, counts, style.arm_colour(arm), arm_name(arm), mode="lines+markers", showlegend=True)
        for arm, counts in chains.items()
    ]
    across = axis(_("Tokens in the sentence"), tickvals=list(lengths))
    return _figure(
        traces, [Panel(bold(_("Matrix products that must wait for one another")), across, axis(rangemode="tozero"))]
    )


FIGURES: dict[str, Callable[[Records], Spec]] = {
    "table3": table_3_figure,
    "contest": contest_figure,
    "length": length_figure,
    "scoring": scoring_figure,
    "extrapolation": extrapolation_figure,
    "size": size_figure,
    "table4": parsing_figure,
    "parts": parts_figure,
    "recall": recall_figure,
}


def tally_figure(verdicts: Sequence[str]) -> Spec:
    colours = dict(zip(verdict_names(), ("#009e73", "#d55e00", "#e69f00", "#cc79a7", style.MUTED), strict=True))
    traces = [
        bars(1, [count], [0], colours[verdict], f"{name}: {count}", orientation="h", showlegend=True, hoverinfo="name")
        for verdict, name in verdict_names().items()
        if (count := verdicts.count(verdict))
    ]
    layout = legend_above(
        grid_of_panels([Panel("", {"visible": False, "range": [0, len(verdicts)]}, {"visible": False})], 1, 70)
    )
    return {
        "data": traces,
        "layout": layout
        | {
            "barmode": "stack",
            "margin": {"l": 0, "r": 0, "t": 34, "b": 0},
            "legend": layout["legend"] | {"traceorder": "normal"},
        },
    }
