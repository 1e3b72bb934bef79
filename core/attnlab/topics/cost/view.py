"""Why the paper dropped recurrence, and what attention costs."""

from collections.abc import Mapping
from functools import partial
from html import escape

import torch

from attnlab import counts
from attnlab.analysis.cost import cache_bytes, forward_flops
from attnlab.analysis.tokens import split_words
from attnlab.config import ModelConfig, RunConfig
from attnlab.devices import alone_on, available_devices, free_bytes, pick_device
from attnlab.errors import LabError
from attnlab.experiments import layer_costs
from attnlab.experiments.cost_record import CostRecord
from attnlab.experiments.layer_costs import Growth
from attnlab.figures.style import layer_names, three_digits
from attnlab.figures.tables import table_html
from attnlab.i18n import _
from attnlab.model.counting import parameters_by_part
from attnlab.recipes import load_recipe
from attnlab.topics.cost import paths
from attnlab.topics.cost.controls import LENGTHS, QUICK, SIDES, SIZES
from attnlab.topics.cost.counted import Counted
from attnlab.topics.cost.famous import TOKENS_FOR_EACH_PARAMETER, Famous, famous_models
from attnlab.topics.cost.figures import growth_figure, parts_figure, paths_figure, route_figure
from attnlab.views.blocks import Action, Caption, Chart, Columns, Finding, Formula, Html, Sidebar, Text, View, Widget
from attnlab.views.controls import numbered
from attnlab.views.link import Link
from attnlab.views.markdown import plain
from attnlab.views.parts import choose_parts
from attnlab.views.run_words import state_badge
from attnlab.views.work import Report, Work

MOST_TOKENS = 1_000_000


def path_lengths(link: Link) -> View:
    words = [each.strip() for each in split_words(link.get("path_text"))]
    yield Widget("path_text")
    if not 2 <= len(words) <= paths.MOST_TOKENS:
        raise LabError(_("Type 2 to {most} words.").format(most=paths.MOST_TOKENS))
    inset = int(len(words) > 3)
    start, end = sorted(
        (link.get("near", numbered(words), inset), link.get("far", numbered(words), len(words) - 1 - inset))
    )
    if start == end:
        raise LabError(_("Choose two different tokens."))
    is_route = link.slide() == "route"
    yield Widget("slide")
    if is_route:
        finding = _(
            "News of “{first}” reaches “{second}” after {steps} in a recurrent model, and in one with attention."
        )
        yield Finding(finding.format(first=words[start], second=words[end], steps=counts.steps(end - start)))
        yield Chart(route_figure(words, start, end), "route")
        return
    with link.work.computing():
        gradients = {kind: paths.gradient_by_distance(kind, len(words)) for kind in paths.KINDS}
    finding = _(
        "Information from “{first}” reaches “{second}” in {steps} of recurrence, {layers} of convolution, or one layer "
        "of attention."
    )
    layers = paths.path_length("convolutional", end - start)
    yield Finding(
        finding.format(
            first=words[start], second=words[end], steps=counts.steps(end - start), layers=counts.layers(layers)
        )
    )
    yield Chart(paths_figure(words, start, end, gradients), "paths")
    note = _(
        "The gradient norm that reaches the earlier token is {recurrent:.1e} through an LSTM, {convolutional:.1e} "
        "through convolutions of width 3, and {attention:.1e} through attention. The layers are untrained (seed "
        "{seed}); an LSTM can learn to keep more. Table 1's shorter path for convolutions assumes dilated ones, which "
        "skip tokens."
    )
    yield Caption(note.format(seed=paths.SEED, **{kind: each[end - start - 1] for kind, each in gradients.items()}))


def measure(work: Work, device: torch.device, longest: int, report: Report) -> dict[str, Growth]:
    found, lengths = {}, [each for each in LENGTHS if each <= longest]
    for done, kind in enumerate(layer_costs.KINDS):
        with work.computing(), alone_on(device):
            found[kind] = layer_costs.growth(
                kind, lengths, device, free_bytes(device), partial(report, done / len(layer_costs.KINDS))
            )
    return found


def table_1(link: Link) -> View:
    if link.get("timed") == "recorded":
        record = CostRecord.shipped()
        yield from growth_view(record.growths)
        yield Caption(f"{state_badge('recorded')} `{record.command}` · {plain(record.hardware)}")
        return
    yield Caption(_("Other programs that are running will distort these timings."))
    device = link.get("cost_device", {name: name for name in available_devices()}, pick_device().type)
    unlimited = not link.visitor or link.visitor.unlimited
    longest = link.get("longest") if unlimited else QUICK
    request = "table 1", device, longest
    if unlimited:
        yield Sidebar([Action(_("Measure again"), partial(link.work.discard, request))])
    doing = _("Measuring on this machine…")
    yield from growth_view(link.work.shared(request, partial(measure, link.work, pick_device(device), longest), doing))


def growth_view(growths: Mapping[str, Growth]) -> View:
    explicit, fused, recurrent = (growths[kind] for kind in ("explicit", "fused", "recurrent"))
    finding = _(
        "For n tokens, attention's time grows as n^{attention:.1f} and recurrence's as n^{recurrence:.1f}. Attention's "
        "memory grows as n^{explicit:.1f}, or n^{fused:.1f} with a fused kernel."
    )
    slopes = {
        "attention": fused.slope(fused.seconds),
        "recurrence": recurrent.slope(recurrent.seconds),
        "explicit": explicit.slope(explicit.memory),
        "fused": fused.slope(fused.memory),
    }
    if None not in slopes.values():
        yield Finding(finding.format(**slopes))
    yield Chart(growth_figure(growths), "growth")
    rows = [[_("Work, by Table 1"), "n²·d", "n²·d", "r·n·d", "–", "n·d²", "k·n·d²", "–", "–", "–"]]
    for name, values in ((_("Fitted slope of time"), "seconds"), (_("Fitted slope of memory"), "memory")):
        fitted = (each.slope(getattr(each, values)) for each in growths.values())
        rows.append([name, *("–" if slope is None else f"{slope:.2f}" for slope in fitted)])
    yield Html(table_html("prose", ["", *map(escape, layer_names().values())], rows))
    for kind, found in growths.items():
        if found.skipped:
            length, cause, amount = found.skipped
            note = _("{layer}: skipped from {length:,} tokens on, where one pass would take about {amount:.0f} s.")
            if cause == "memory":
                note, amount = (
                    _("{layer}: skipped from {length:,} tokens on, where it would need about {amount:.1f} GB."),
                    amount / 1e9,
                )
            yield Caption(note.format(layer=layer_names()[kind], length=length, amount=amount))
    note = _(
        "One forward pass on one sequence, with width d = {width} and window r = {window}; on a CPU, one core. Slopes "
        "are fitted to the three longest inputs. Memory counts tensors, not a kernel's scratch space. Linformer "
        "projects the keys down to {mixtures}. Mamba's scan is a Python loop here, while its authors use a GPU kernel."
    )
    yield Caption(
        note.format(width=layer_costs.WIDTH, window=2 * layer_costs.WINDOW - 1, mixtures=layer_costs.MIXTURES)
    )


def _configured(link: Link) -> tuple[ModelConfig, int, int, Famous | None]:
    """And the two lengths, and the model that it stands for. It reads every key before it refuses one."""
    preset = link.get("preset")
    famous = famous_models().get(preset)
    recipe = RunConfig(famous.model) if famous else load_recipe(preset)
    parts = choose_parts(link, recipe.model, "sum.")
    sizes = {f"model.{name}": link.get(f"sum.{name}", default=getattr(recipe.model, name)) for name in SIZES}
    source, target = lengths = [link.get(f"sum.{side}") for side in SIDES]
    if not all(type(each) is int and 1 <= each <= MOST_TOKENS for each in lengths):
        raise LabError(_("The lengths must be whole numbers from 1 to {most:,}.").format(most=MOST_TOKENS))
    rival = {} if parts["model.architecture"] in ("encoder-decoder", "decoder-only") else {"model.kv_heads": None}
    table = {"model.max_positions": max(recipe.model.max_positions, source + target)}
    config = recipe.changed(sizes | parts | rival | table).model
    return config, source, target, famous if famous and config.departures() == famous.model.departures() else None


def calculator(link: Link) -> View:
    boxes = Columns([[Widget(f"sum.{name}")] for name in (*SIZES, *SIDES)], gap="xsmall")
    try:
        config, source, target, famous = _configured(link)
    finally:
        yield boxes  # also before a refusal, so that the mistake can be mended
    parameters, flops = parameters_by_part(config), forward_flops(config, source, target)
    ours = sum(parameters.values())
    if famous and (own := famous.own_parts(config)) > 0:  # with a tiny vocabulary, Llama's would be below zero
        parameters["own"] = own
    size, work, held = sum(parameters.values()), sum(flops.values()), cache_bytes(config, source, target)
    finding = _(
        "{parameters:,} parameters, {flops} billion FLOPs for one pass, and a key–value cache of {cache:,.2f} MB."
    )
    text = finding.format(parameters=size, flops=three_digits(work / 1e9), cache=held / 1e6)
    yield Finding(text)
    yield Chart(parts_figure(parameters, flops), "parts")
    advice = _("Chinchilla's rule of {each} tokens for each parameter would train it on {tokens} billion tokens.")
    lines = [advice.format(each=TOKENS_FOR_EACH_PARAMETER, tokens=three_digits(TOKENS_FOR_EACH_PARAMETER * size / 1e9))]
    if famous:
        lines += [_("Published for {name}: {count}.").format(name=famous.name, count=famous.published), famous.note]
    yield Text(" ".join(lines))
    if counted := link.work.cached("counted", (config, source, target), lambda: Counted.of(config, source, target)):
        rows = [
            [
                _("Parameters, without its own parts") if size != ours else _("Parameters"),
                f"{ours:,}",
                f"{counted.parameters:,}",
            ],
            ["FLOPs", f"{work:,}", f"{counted.flops:,}"],
        ]
        yield Html(table_html("", ["", _("By arithmetic"), _("From the real network, by PyTorch")], rows))
    else:
        yield Caption(
            _("This model is too large to build here, so the figures are not checked against a real network.")
        )
    yield Caption(
        _(
            "FLOPs count matrix products, including masked scores, but not Mamba's scan. A training step takes about "
            "three times as many. The cache is for one output sequence, in float32. In a model that is not a "
            "Transformer, d_ff sets the layer width."
        )
    )


def view(link: Link) -> View:
    return link.tabs("cost", {"paths": path_lengths, "table1": table_1, "calculator": calculator})


def question() -> str:
    return _("Why drop recurrence, and at what cost?")


def formula() -> Formula:
    return Formula(
        r"\text{attention: } O(n^2 d) \qquad \text{recurrence: } O(n d^2) \qquad \text{convolution: } O(k n d^2)",
        _(
            "Attention connects any two tokens in one step, and computes all positions in parallel. The cost is a "
            "score for every pair of tokens: n² scores for n tokens."
        ),
        ["topics.cost.paths:gradient_by_distance", "experiments.layer_costs:layer", "analysis.cost:forward_flops"],
    )
