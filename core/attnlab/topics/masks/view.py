"""Padding, the causal mask, and why training is one parallel pass."""

from textwrap import shorten

from attnlab import counts
from attnlab.analysis.predictions import Predictions
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.subjects.abilities import Ability
from attnlab.topics.masks.compute import FutureChange, masked_batch
from attnlab.topics.masks.figures import forcing_html, future_figure, generation_html, mask_figure, share_text
from attnlab.views.blocks import Caption, Chart, Columns, Finding, Formula, Html, Notice, Row, Text, View, Widget
from attnlab.views.controls import numbered, numbers
from attnlab.views.link import Link
from attnlab.views.markdown import plain
from attnlab.views.race import racetrack
from attnlab.views.sentence import changed_line, sentence
from attnlab.views.source import chosen_model


def batch(link: Link) -> View:
    opened = chosen_model(link, Ability.PAPER)
    trace = yield from sentence(link, opened)
    model, config = opened.own, opened.own.config
    longer = [each.source for each in opened.examples if len(each.source) > 1.3 * len(trace.source)]
    partner = link.get("partner", default=min(longer, key=len, default=trace.source.split()[0]))
    layer = link.get("mask_layer", numbers(range(config.layers)), config.layers // 2)
    head = link.get("mask_head", numbers(range(config.heads)))
    with link.work.computing():
        traces = [trace, model.trace(partner, max_tokens=link.models.most_tokens)]
    mask = link.get("mask")
    rows = {
        at: _("Row {number}: {text}").format(number=at, text=plain(shorten(each.source, 36, placeholder="…")))
        for at, each in enumerate(traces)
    }
    which = link.get("row", rows)
    yield Row([Widget("mask"), Widget("row")])
    with link.work.computing():
        row = masked_batch(model, traces, mask, layer, head)[which]
    finding = _(
        "Row {number} of the batch has {padding} of padding. The mask hides {hidden} of {cells} cells, whose weights "
        "sum to {leak:g}."
    )
    hidden = row.weights[~row.mask]
    yield Finding(
        finding.format(
            number=which, padding=counts.tokens(row.padding), hidden=hidden.size, cells=row.mask.size, leak=hidden.sum()
        )
    )
    yield Chart(mask_figure(row), "mask_chart")
    yield Caption(
        _("The encoder's self-attention: no query may read padding.")
        if mask == "padding"
        else _(
            "This is the decoder's self-attention. Padding comes last, so the causal mask already hides it from every "
            "real token. Adding the padding mask changes only the padding tokens' own rows, which the loss ignores."
        )
    )


def forcing(link: Link) -> View:
    opened = chosen_model(link, Ability.PAPER)
    trace = yield from sentence(link, opened)
    model, example = opened.own, opened.example(trace.source)
    target = example.reference if example and not (link.now("target") or "").strip() else trace.target
    with link.work.computing():
        forced = Predictions.of(model.trace(trace.source, target, record=["logits"]))
        generated = Predictions.of(model.trace(trace.source, record=["logits"], beam=1))
    finding = _(
        "Training predicts all {count} positions in one forward pass, at a mean loss of {loss:.2f}. Generation needs "
        "{passes} passes, one for each token."
    )
    yield Finding(finding.format(count=len(forced.reads), loss=forced.losses.mean(), passes=len(generated.reads)))
    left = [
        Text(_("**Teacher forcing:** it reads the target, shifted right")),
        Html(forcing_html(forced, forced.guesses(model))),
    ]
    right = [Text(_("**Generation:** it reads what it has just written")), Html(generation_html(generated))]
    yield Columns([left, right], [5, 4], "large")
    yield Caption(
        _(
            "Type a wrong word into “Your own target”: on the left the decoder continues from your word, and on the "
            "right from its own output. By default the target is the reference, or else the model's translation. The "
            "loss is −ln p(expected). Generation here is greedy, so it can differ from the translation above, which "
            "uses a beam of 4."
        )
    )


def future(link: Link) -> View:
    opened = chosen_model(link, Ability.PAPER)
    trace = yield from sentence(link, opened)
    if len(words := opened.words(trace.target)) < 2:
        raise LabError(_("The target has no later word to change. Type a longer sentence."))
    place = link.get("word", numbered([word.strip() for word in words]), max(1, len(words) - 2))
    replacement = link.get("replacement", default=opened.other_word(words))
    changed = "".join([*words[:place], replacement, " " if words[place].endswith(" ") else "", *words[place + 1 :]])
    with link.work.computing():
        change = FutureChange.of(opened.own, trace.source, trace.target, changed, link.models.most_tokens)
    yield changed_line(_("Changed target"), changed, trace.target, given=True)
    masked, unmasked = (share_text(each[: change.first_changed].max()) for each in (change.masked, change.unmasked))
    finding = _(
        "Predictions before the changed word move by {masked} with the causal mask, and by up to {unmasked} without it."
    )
    yield Finding(finding.format(masked=masked, unmasked=unmasked))
    yield Chart(future_figure(change), "future")
    yield Caption(
        _(
            "The changed word is right of the dotted line. Each bar is the share of probability that moved to other "
            "tokens, on a log scale. This model was trained with the mask; “The race” trains one without it."
        )
    )
    if note := opened.own.unseen_note(replacement):
        yield Notice(note)


def race(link: Link) -> View:
    remark = _(
        "Compare the loss with the exact match. Without the mask, each position can copy its answer from the next "
        "input token, so the training loss still falls. In generation that token does not exist yet, so the model "
        "fails."
    )
    yield from racetrack(link, "causal-mask", {"masked": _("with the mask"), "unmasked": _("without")}, remark)


def view(link: Link) -> View:
    return link.tabs("level", {"batch": batch, "forcing": forcing, "future": future, "race": race})


def question() -> str:
    return _("What may each token see?")


def formula() -> Formula:
    return Formula(
        r"w_{ij} = \mathrm{softmax}_j\big(s_{ij} + m_{ij}\big) \qquad m_{ij} = \begin{cases} 0 & \text{if } i "
        r"\text{ may see } j \\ -\infty & \text{otherwise}\end{cases}",
        _(
            "The mask sets a hidden key's score to −∞ before the softmax, so its weight is exactly 0 and the other "
            "weights still sum to 1."
        ),
        ["model.masks:padding_mask", "model.masks:causal_mask"],
    )
