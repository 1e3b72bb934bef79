"""From looking to testing: switch heads off, rank them, attribute a word, and read the layers."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from attnlab.analysis.maps import AttentionMaps
from attnlab.analysis.places import rollout
from attnlab.analysis.predictions import token_probabilities
from attnlab.analysis.tokens import piece_labels
from attnlab.config import MAX_TRACE_TOKENS
from attnlab.figures import style
from attnlab.i18n import _
from attnlab.subjects.abilities import Ability
from attnlab.subjects.subject import HeadAddress, Subject
from attnlab.topics.matters import attribution, lens
from attnlab.topics.matters.attribution import Attribution
from attnlab.topics.matters.attribution_figures import agreement_html, attribution_figure, lens_html
from attnlab.topics.matters.head_figures import probability_figure, switch_figure
from attnlab.topics.matters.patching_view import patching
from attnlab.topics.matters.ranking import ranking
from attnlab.trace import Trace
from attnlab.views.blocks import (
    Button,
    Caption,
    Chart,
    Columns,
    Finding,
    Formula,
    Html,
    Live,
    Notice,
    Settings,
    Sidebar,
    View,
)
from attnlab.views.heads import choose_attention
from attnlab.views.link import Link
from attnlab.views.models import OpenModel
from attnlab.views.sentence import changed_line, sentence

LENS_TOKENS = 16


def spelled(head: HeadAddress) -> str:
    return "-".join(map(str, head))


def switches(link: Link) -> View:
    opened = link.model(Ability.ATTENTION, Ability.WRITES, any_source=True)
    trace = yield from sentence(link, opened)
    model, maps = opened.subject, AttentionMaps.of(trace, kind := choose_attention(link, trace))
    heads = {spelled(head): head for head in model.all_heads()}
    names = {key: f"{style.attention_names()[head[0]]} {head[1]}·{head[2]}" for key, head in heads.items()}
    off = [heads[key] for key in link.several("heads_off", names)]
    yield Sidebar([Button(_("Switch all back on"), {"heads_off": ""}, disabled=not off)])

    def switch(index: int) -> Settings:
        layer, column = divmod(index, maps.heads + 1)
        clicked = {(kind, layer, head) for head in range(maps.heads) if column in (head, maps.heads)}
        before = {heads[key] for key in (link.now("heads_off") or "").split(",") if key in heads}
        return {
            "heads_off": ",".join(map(spelled, sorted(before - clicked if clicked <= before else before | clicked)))
        }

    tokens, after, request = piece_labels(trace.next_tokens), None, (opened.version, trace.source, trace.target)
    before, own = link.cached("whole", request, lambda: (token_probabilities(model, trace), model.output(trace.source)))
    if off:
        with link.computing():
            after, changed = token_probabilities(model.ablated(off), trace), model.ablated(off).output(trace.source)
        if own or changed:
            yield changed_line(_("With those off"), changed, own)
        hit = int((before - after).argmax())
        finding = _("Heads off: {count}. The hardest hit token is “{token}”, from {before:.0%} to {after:.0%}.")
        if after[hit] >= before[hit]:
            finding = _("Heads off: {count}. Nothing loses by it: “{token}” goes from {before:.0%} to {after:.0%}.")
        effect = "" if not own else _("The output stays the same.") if changed == own else _("The output changes.")
        yield Finding(
            f"{finding.format(count=len(off), token=tokens[hit], before=before[hit], after=after[hit])} {effect}"
        )
    else:
        if own:  # or the first click would add this line, and push the heads from under the next click
            yield changed_line(_("With none off"), own, own)
        finding = _("Every head is on, and the median token gets {median:.0%}. Click a head to switch it off.")
        if len(before) == 1:
            finding = _("Every head is on, and “{token}” gets {median:.0%}. Click a head to switch it off.")
        yield Finding(finding.format(median=np.median(before), token=tokens[0]))
    grid = Chart(switch_figure(maps, [head[1:] for head in off if head[0] == kind]), "switches", switch)
    yield Columns([[grid], [Chart(probability_figure(tokens, before, after), "probabilities")]], [4, 5])


@dataclass(frozen=True)
class DisputeSearch(Live):
    """An offer to find a word on which attention and the gradients disagree."""

    opened: OpenModel
    trace: Trace
    layer: int

    def run(self, progress: Callable[[float], None]) -> Settings | None:
        """In this sentence, or else in the first example that has one: the word where the two agree least."""
        model, tried = self.opened.subject, self.trace
        for text in dict.fromkeys([tried.source, *(each.source for each in self.opened.examples)]):
            if text != self.trace.source:
                tried = model.trace(text, record=attribution.SITES, max_tokens=MAX_TRACE_TOKENS)
            words, found = [at for at, token in enumerate(tried.next_tokens) if token.strip("▁").isalnum()][-12:], {}
            for done, at in enumerate(words):
                progress(done / len(words))
                if (each := Attribution.of(model, tried, at, self.layer)).disputed:
                    found[at] = each.agreement()["attention", "gradients"]
            if found:
                there: Settings = {"text": text, "output": min(found, key=found.__getitem__)}
                return there if tried is self.trace else {**there, "target": ""}
        return None


def telling_position(model: Subject, trace: Trace) -> int:
    gaps = [at for at, (read, then) in enumerate(zip(trace.source_ids, trace.next_ids, strict=False)) if read != then]
    if Ability.FILL in model.abilities and gaps:
        return gaps[0]
    return len(trace.next_tokens) - 1 if Ability.CONTINUE in model.abilities else len(trace.next_tokens) // 3


def why_this_word(link: Link) -> View:
    opened = link.model(Ability.LAYERS, Ability.WRITES)
    trace = yield from sentence(link, opened, attribution.SITES)
    model, tokens = opened.subject, piece_labels(trace.next_tokens)
    layers = model.heads[trace.kinds[-1]][0]
    position = link.place("output", tokens, telling_position(model, trace))
    layer = link.among("attended", range(layers), layers - 1)
    yield Sidebar([DisputeSearch(opened, trace, layer)])
    request, doing = (opened.version, trace.source, trace.target, position, layer), _("Integrating the gradients…")
    found = link.cached("attribution", request, lambda: Attribution.of(model, trace, position, layer), doing)
    looked, caused = (found.inputs[found.top(each)] for each in ("attention", "gradients"))
    finding = _("For “{token}”, raw attention and integrated gradients both point to “{looked}”.")
    if found.top("attention") != found.top("gradients"):
        finding = _("For “{token}”, raw attention points to “{looked}”, but integrated gradients point to “{caused}”.")
    yield Finding(finding.format(token=tokens[position], looked=looked, caused=caused))
    yield Chart(attribution_figure(found), "attribution_chart")
    yield Html(agreement_html(found))
    integral = found.integral
    check = _(
        "Completeness: over {steps} steps from the mean embedding, the gradients sum to {total:.2f} nats, and the "
        "log-probability changes by {change:.2f}."
    )
    yield Caption(check.format(steps=integral.steps, total=integral.values.sum(), change=integral.change))
    if integral.error > attribution.TOLERANCE:
        warning = _("Those two differ by {error:.0%}, so do not trust the last panel for this token.")
        yield Notice(warning.format(error=integral.error), "warning")


def logit_lens(link: Link) -> View:
    opened = link.model(Ability.LAYERS, Ability.WRITES)
    trace = yield from sentence(link, opened, lens.SITES)
    count = len(trace.next_tokens)
    start = link.among("lens_from", range(0, count, LENS_TOKENS), 0) if count > LENS_TOKENS else 0
    shown = slice(start, start + LENS_TOKENS)
    with link.computing():
        found = lens.Lens.of(opened.subject, trace, shown)
    finding = _("Of the last layer's {count} choices, each layer from the first up already makes: {counts}.")
    yield Finding(finding.format(count=found.settled.shape[1], counts=", ".join(map(str, found.settled.sum(axis=1)))))
    yield Html(lens_html(found, piece_labels(trace.target_tokens or trace.source_tokens)[-count:][shown]))
    yield Caption(
        _(
            "Each cell is what the output layer would say if the model stopped there. Bold is the last layer's choice, "
            "and blue its probability. Early layers often repeat what they read, since one table serves input and "
            "output."
        )
    )


def view(link: Link) -> View:
    tabs = {
        "switch": (_("Switch heads off"), switches),
        "importance": (_("Rank every head"), ranking),
        "attribution": (_("Why this word?"), why_this_word),
        "patching": (_("Patching"), patching),
        "lens": (_("The logit lens"), logit_lens),
    }
    return link.tabs("test", tabs)


def question() -> str:
    return _("Which heads and words really matter?")


def formula() -> Formula:
    return Formula(
        r"\mathrm{MultiHead} = \mathrm{Concat}(\xi_1\,\mathrm{head}_1, \dots, \xi_h\,\mathrm{head}_h)\,W^O "
        r"\qquad \xi_i \in \{0, 1\}",
        _("A head that is off still attends, but its output is zero. The weights of the model stay as they are."),
        [Subject.ablated, rollout, attribution.integrated_gradients],
    )
