"""What the feed-forward blocks hold: which neurons fire, for what, and to what effect."""

from dataclasses import dataclass

import numpy as np

from attnlab.analysis.tokens import piece_labels
from attnlab.equations import largest, softmax
from attnlab.errors import LabError
from attnlab.figures.sentences import percent
from attnlab.i18n import _
from attnlab.subjects.abilities import Ability
from attnlab.topics.feed_forward import compute, figures
from attnlab.topics.feed_forward.controls import FACTORS
from attnlab.trace import Site, Trace
from attnlab.views.blocks import Caption, Chart, Columns, Finding, Formula, Html, Notice, Text, View
from attnlab.views.controls import numbered, numbers
from attnlab.views.heads import attention_choices
from attnlab.views.link import Link
from attnlab.views.markdown import plain
from attnlab.views.models import Declined, OpenModel
from attnlab.views.sentence import changed_line, sentence
from attnlab.views.source import chosen_model

STRONGEST, CONTEXTS, CANDIDATES = 12, 7, 8


@dataclass(frozen=True)
class Chosen:
    opened: OpenModel
    trace: Trace
    site: Site
    position: int
    neuron: int
    strongest: list[int]

    @property
    def said(self) -> dict[str, object]:
        token = piece_labels(compute.tokens_of(self.trace, self.site.stack))[self.position]
        return {"token": token, "layer": self.site.layer, "neuron": self.neuron}

    @property
    def row(self) -> int | None:
        """Of the logits, counted from the end. None where this token predicts nothing."""
        from_end = self.position - len(self.trace[self.site])
        predicts = self.site.stack == "decoder" or not self.trace.target_tokens
        return from_end if predicts and -from_end <= len(self.trace.next_ids) else None


def choose(link: Link, opened: OpenModel, trace: Trace) -> Chosen:
    model = opened.subject
    stacks = [stack for stack in ("encoder", "decoder") if compute.hidden_site(stack, 0) in trace.arrays]
    if not stacks or (Ability.OWN in model.abilities and opened.own.config.feed_forward == "experts"):
        raise Declined(
            _("{name} has no plain feed-forward block whose neurons the lab can read.").format(name=model.name)
        )
    stack = link.get("stack", attention_choices(stacks), stacks[-1]) if len(stacks) > 1 else stacks[0]
    layers, tokens = model.heads[stack][0], piece_labels(compute.tokens_of(trace, stack))
    site = compute.hidden_site(stack, link.get("ff_layer", numbers(range(layers)), layers - 1))
    position = link.get(
        "ff_token",
        numbered(tokens),
        len(tokens) - 1 if Ability.CONTINUE in model.abilities else min(1, len(tokens) - 1),
    )
    strongest = np.argsort(-trace[site][position], kind="stable")[:STRONGEST].tolist()
    count = trace[site].shape[1]
    if type(neuron := link.get("neuron")) is not int or not 0 <= neuron < count:
        if neuron is not None:
            raise LabError(_("The neuron must be a whole number from 0 to {last:,}.").format(last=count - 1))
        neuron = strongest[0]
    return Chosen(opened, trace, site, position, neuron, strongest)


def firing(_link: Link, chosen: Chosen) -> View:
    activations = chosen.trace[chosen.site][chosen.position]
    finding = _(
        "For “{token}”, {active:,} of the {count:,} neurons in layer {layer} exceed a tenth of the largest activation. "
        "The rest are nearly inactive."
    )
    active = int((np.abs(activations) > np.abs(activations).max() / 10).sum())
    yield Finding(finding.format(active=active, count=len(activations), **chosen.said))
    figure = figures.firing_figure(activations, chosen.strongest, chosen.neuron)
    yield Chart(figure, "firing", lambda index: {"neuron": str(chosen.strongest[index])})
    model = chosen.opened.subject
    about = _(
        "Each neuron responds to a pattern in the token's vector. It then adds its own output vector, scaled by its "
        "activation."
    )
    if parts := model.parts:
        held = sum(parts.parameters[compute.hidden_site(each, 0)] * model.heads[each][0] for each in parts.stacks)
        about += " " + _("These blocks hold {share:.0%} of this model's parameters.").format(share=held / parts.total)
    yield Text(about)


def meaning(link: Link, chosen: Chosen) -> View:
    opened, site, neuron = chosen.opened, chosen.site, chosen.neuron
    texts, doing = opened.small_corpus(), _("Running the model on many sentences…")
    peaks = link.work.shared(
        ("peaks", opened.version), lambda progress: compute.Peaks.of(opened.subject, texts, progress), doing
    )
    model = opened.subject
    with link.work.computing():
        contexts = peaks.contexts(model, site, neuron, CONTEXTS)
        writes = chosen.row is not None and Ability.WRITES in model.abilities
        changes = compute.promoted(model, chosen.trace, site, neuron, chosen.row or -1) if writes else None
    tops = dict.fromkeys(piece_labels(tokens)[values.argmax()] for tokens, values in contexts)
    finding = _("Neuron {neuron} of layer {layer} fires most at: {pieces}.")
    yield Finding(finding.format(pieces=", ".join(f"“{each}”" for each in tops), **chosen.said))
    if changes is None:
        words: Html | Notice = Notice(
            _("At this token, the neuron's output does not feed a prediction directly, so it promotes no word.")
        )
    else:
        order = np.argsort(-changes[: model.vocabulary_size]).tolist()
        words = Html(figures.promoted_html(*(list(map(model.token, each[:CONTEXTS])) for each in (order, order[::-1]))))
    yield Columns([[Html(figures.contexts_html(contexts))], [words]], [5, 2], gap="medium")
    yield Text(
        _(
            "**Most neurons have no single meaning.** One neuron responds to unrelated things, and one concept is "
            "spread over many neurons."
        )
    )
    method = _(
        "Only {count} sentences were searched, so a pattern may be chance. “Promotes” is the neuron's direct effect on "
        "the logits, without the later layers."
    )
    yield Caption(method.format(count=len(texts)))


def turning(link: Link, chosen: Chosen) -> View:
    model, trace = chosen.opened.subject, chosen.trace
    if Ability.WRITES not in model.abilities:
        raise Declined(
            _("{name} was saved without its output layer, so it predicts no tokens.").format(name=model.name)
        )
    sweep = link.sweep("factor")
    edited = {each: compute.turned(model, chosen.site, chosen.neuron, each) for each in FACTORS}
    with link.work.computing():
        rows = slice(None) if chosen.row is None else slice(chosen.row, chosen.row + 1 or None)
        chances = {each: softmax(other.logits(trace)[0, rows]) for each, other in edited.items()}
        own, changed = (each.output(trace.source) for each in (model, edited[sweep.value]))
    moved = np.abs(chances[FACTORS[-1]] - chances[1]).sum(axis=1).argmax()  # with one row, that row
    ids = largest(np.max([each[moved] for each in chances.values()], axis=0), CANDIDATES)
    shown = {each: all_rows[moved, ids] for each, all_rows in chances.items()}
    pieces, hit = (
        [model.token(each).replace("▁", "␣") for each in ids],
        int(np.abs(shown[sweep.value] - shown[1]).argmax()),
    )
    if own or changed:
        yield changed_line(sweep.captions[sweep.value], changed, own)
    finding = _(
        "With neuron {neuron}'s activation × {factor}, the probability of “{piece}” goes from {before} to {after}."
    )
    effect = "" if not own else _("The output stays the same.") if changed == own else _("The output changes.")
    if sweep.value == 1:
        finding, effect = _("With neuron {neuron} as trained, the probability of “{piece}” is {before}."), ""
    numbers = {"before": percent(shown[1][hit]), "after": percent(shown[sweep.value][hit])}
    yield Finding(f"{finding.format(factor=sweep.value, piece=pieces[hit], **numbers, **chosen.said)} {effect}".strip())
    title = (
        _("What is predicted at “{token}”").format(**chosen.said) if chosen.row else _("The prediction that moves most")
    )
    yield Chart(figures.turning_figure(pieces, shown, sweep.value, title), "turning", sweep=sweep)
    yield Caption(
        plain(
            _(
                "The factor applies at every token. Switching one neuron off seldom matters, but scaling it far beyond "
                "its usual range can ruin the output."
            )
        )
    )


def view(link: Link) -> View:
    opened = chosen_model(link, Ability.LAYERS)
    trace = yield from sentence(link, opened, ["hidden"], own_target=False)
    chosen = choose(link, opened, trace)
    yield from {"firing": firing, "meaning": meaning, "turning": turning}[link.get("neurons")](link, chosen)


def question() -> str:
    return _("What does the feed-forward block hold?")


def formula() -> Formula:
    return Formula(
        r"\mathrm{FFN}(x) = \sum_i \max(0,\ x \cdot w_{1,i} + b_{1,i})\; w_{2,i} + b_2",
        _(
            "This is the paper's Equation 2, as a sum over neurons. Neuron i's activation comes from the dot product "
            "of x with its input weights, and scales its output weights."
        ),
        ["model.blocks:FeedForward.forward", "topics.feed_forward.compute:promoted"],
    )
