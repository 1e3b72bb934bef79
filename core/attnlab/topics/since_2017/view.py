"""What later work changed in Figure 1, and why."""

from collections.abc import Callable
from statistics import fmean

from attnlab.experiments.claims import claims
from attnlab.experiments.cost_record import CostRecord
from attnlab.figures.style import layer_names
from attnlab.i18n import _
from attnlab.topics.since_2017 import cheaper, layers, memory, positions
from attnlab.topics.since_2017.picture import Picture
from attnlab.topics.since_2017.timeline import DECODER_ONLY_YEAR, adoption, changes, timeline_figure
from attnlab.views.blocks import Block, Caption, Chart, Columns, Finding, Formula, Pointer, Row, Text, Values, View
from attnlab.views.link import Link
from attnlab.views.markdown import plain
from attnlab.views.run_words import state_badge
from attnlab.views.verdicts import finding_of, spelled_value, verdict_sentence

PICTURES: dict[str, Callable[[Link], Picture]] = {
    "prenorm": layers.prenorm,
    "swiglu": layers.swiglu,
    "experts": layers.experts,
    "rope": positions.rotary,
    "alibi": positions.sloped,
    "sparse": cheaper.sparse,
    "flash": cheaper.flash,
    "grouped": memory.grouped,
    "mamba": memory.state_space,
}


def _with_range(seeds: list[float], metric: str) -> str:
    """The seeds' overlap is why a wide gap can be too close to call."""
    low, mean, high = (spelled_value(each(seeds), metric) for each in (min, fmean, max))
    return mean + (f" [{low.rstrip('%')}–{high}]" if low != high else "")


def _verdicts(picture: Picture) -> View:
    lines, pointers = [], {}
    for group, listed in claims().items():
        for claim in (each for each in listed if each.test.first[0] in picture.arms and finding_of(each).first):
            found = finding_of(claim)
            first, second = (_with_range(each, claim.test.first[1]) for each in (found.first, found.second))
            figures = _("{first} and {second}").format(first=first, second=second)
            lines.append(f"**{plain(verdict_sentence(claim.statement, found.verdict))}** {figures} ({claim.compared})")
            pointers["claims"] = Pointer(
                _("See the experiment"), "claims", {"claims": "all" if group == "races" else group}
            )
    if picture.timed:
        growths = {layer_names()[kind]: CostRecord.shipped().growths[kind] for kind in picture.timed}
        length = min(each.lengths[-1] for each in growths.values())
        costs = [
            f"{name} {1000 * each.seconds[at]:,.0f} ms, {each.memory[at] / 1e6:,.0f} MB"
            for name, each in growths.items()
            for at in [each.lengths.index(length)]
        ]
        lines.append("**" + _("One layer on {length:,} tokens:").format(length=length) + "** " + "; ".join(costs))
        pointers["cost"] = Pointer(_("See the timings"), "cost", {"cost": "table1"})
    yield Text(state_badge("recorded") + " " + "  \n".join(lines))
    yield Row(list(pointers.values()))


def _before_any_change(year: int) -> View:
    if year < DECODER_ONLY_YEAR:
        yield Text(
            _(
                "Drag the year, and each later change lights up beside the block that it alters. Click one to see how "
                "it works."
            )
        )
    else:
        yield Text(
            _(
                "A model that only continues a text has no source to read. So it needs no encoder, and no cross "
                "attention."
            )
        )
        yield Pointer(_("Watch them fall away"), "figure_1", {"model": "small-gpt"})


def view(link: Link) -> View:
    every, sweep = changes(), link.sweep("year")
    so_far = {key: each.name for key, each in every.items() if each.year <= sweep.value}
    newest = max(so_far, key=lambda key: every[key].year, default=None)
    chosen = link.get("change", so_far, newest) if newest else None

    def clicked(index: int) -> Values:
        key = list(every)[index]
        return {"change": key, "year": max(every[key].year, int(link.now("year") or sweep.value))}

    timeline = Chart(timeline_figure(sweep.value, chosen), "timeline", clicked, sweep)
    if chosen:
        picture = PICTURES[chosen](link)
        yield Finding(picture.finding)
        beside: list[Block] = [
            Text(picture.idea),
            picture.chart,
            *picture.more,
            Caption(picture.price),
            *_verdicts(picture),
        ]
    else:
        early = (
            _("In 2017, this is the paper's decoder."),
            _("In 2018, GPT keeps only the decoder, and drops cross attention."),
        )
        yield Finding(early[sweep.value >= DECODER_ONLY_YEAR])
        beside = list(_before_any_change(sweep.value))
    said = f"**{adoption(chosen, sweep.value)}** " if chosen else ""
    note = Caption(said + _("Click an idea. Each is dated by its paper. Models adopted it later, or never."))
    yield Columns([[timeline, note], beside], [7, 13], "medium")


def question() -> str:
    return _("What has changed since 2017?")


def formula() -> Formula:
    return Formula(
        r"\text{pre-norm: } x + f(\mathrm{norm}(x)) \qquad \text{RoPE: } (R_m q)\cdot(R_n k) = q\cdot R_{n-m}k \qquad "
        r"\text{Mamba: } h_t = e^{\Delta_t A} h_{t-1} + \Delta_t B_t x_t",
        _("Every picture is computed by this code. Untrained layers and example vectors use seed 0."),
        [
            "model.connections:PreNorm.forward",
            "model.variants.feed_forward:Gated.forward",
            "model.variants.feed_forward:Experts.forward",
            "model.variants.feed_forward:imbalance",
            "model.variants.positions:rope",
            "model.variants.positions:alibi",
            "model.variants.efficient:tiled_attention",
            "model.variants.efficient:Linformer.forward",
            "model.variants.efficient:Hashed.forward",
            "model.variants.mamba:scan",
            "model.variants.mamba:implicit_attention",
        ],
    )
