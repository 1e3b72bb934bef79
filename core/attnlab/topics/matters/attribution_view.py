"""The tab that attributes one output token to the inputs."""

from functools import partial

from attnlab.analysis.tokens import piece_labels
from attnlab.config import MAX_TRACE_TOKENS
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.subjects.abilities import Ability
from attnlab.subjects.subject import Subject
from attnlab.topics.matters import attribution
from attnlab.topics.matters.attribution import Attribution
from attnlab.topics.matters.attribution_figures import agreement_html, attribution_figure
from attnlab.trace import Trace
from attnlab.views.blocks import Action, Caption, Chart, Finding, Html, Notice, Sidebar, Values, View
from attnlab.views.controls import numbered, numbers
from attnlab.views.link import Link
from attnlab.views.models import OpenModel
from attnlab.views.sentence import sentence
from attnlab.views.source import chosen_model


def find_dispute(link: Link, opened: OpenModel, trace: Trace, layer: int) -> Values:
    """The word on which attention and the gradients agree least, in this sentence or else in an example."""
    model, tried = opened.subject, trace
    with link.work.progress(_("Trying each word…")) as report:
        for text in dict.fromkeys([trace.source, *(each.source for each in opened.examples)]):
            if text != trace.source:
                tried = model.trace(text, record=attribution.SITES, max_tokens=MAX_TRACE_TOKENS)
            words, found = [at for at, token in enumerate(tried.next_tokens) if token.strip("▁").isalnum()][-12:], {}
            for done, at in enumerate(words):
                report(done / len(words))
                if (each := Attribution.of(model, tried, at, layer)).disputed:
                    found[at] = each.agreement()["attention", "gradients"]
            if found:
                there: Values = {"output": min(found, key=found.__getitem__)}
                return there if tried is trace else {**there, "text": text}
    raise LabError(_("They name the same input for every word tried."))


def telling_position(model: Subject, trace: Trace) -> int:
    gaps = [at for at, (read, then) in enumerate(zip(trace.source_ids, trace.next_ids, strict=False)) if read != then]
    if Ability.FILL in model.abilities and gaps:
        return gaps[0]
    return len(trace.next_tokens) - 1 if Ability.CONTINUE in model.abilities else len(trace.next_tokens) // 3


def view(link: Link) -> View:
    opened = chosen_model(link, Ability.LAYERS, Ability.WRITES)
    trace = yield from sentence(link, opened, attribution.SITES)
    model, tokens = opened.subject, piece_labels(trace.next_tokens)
    layers = model.heads[trace.kinds[-1]][0]
    position = link.get("output", numbered(tokens), telling_position(model, trace))
    layer = link.get("attended", numbers(range(layers)), layers - 1)
    search = partial(find_dispute, link, opened, trace, layer)
    yield Sidebar([Action(_("Find a word where they disagree"), search, aside=True)])
    request, doing = (opened.version, trace.source, trace.target, position, layer), _("Integrating the gradients…")
    found = link.work.cached("attribution", request, lambda: Attribution.of(model, trace, position, layer), doing)
    looked, caused = (found.inputs[found.top(each)] for each in ("attention", "gradients"))
    finding = _("For “{token}”, raw attention and integrated gradients both point to “{looked}”.")
    if found.top("attention") != found.top("gradients"):
        finding = _("For “{token}”, raw attention points to “{looked}”, but integrated gradients point to “{caused}”.")
    yield Finding(finding.format(token=tokens[position], looked=looked, caused=caused))
    yield Chart(attribution_figure(found), "attribution_chart")
    yield Html(agreement_html(found))
    integral = found.integral
    check = _(
        "Completeness check: integrated over {steps} steps from the mean embedding, the attributions sum to "
        "{total:.2f} nats. That should equal the change in log-probability, {change:.2f}."
    )
    yield Caption(check.format(steps=integral.steps, total=integral.values.sum(), change=integral.change))
    if integral.error > attribution.TOLERANCE:
        warning = _(
            "The sum and the change differ by {error:.0%}, so do not trust the integrated gradients for this token."
        )
        yield Notice(warning.format(error=integral.error), "warning")
