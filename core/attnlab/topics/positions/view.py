"""How a Transformer knows the order of its tokens."""

import math

from attnlab.analysis.interventions import without_positions
from attnlab.analysis.vectors import cosines
from attnlab.figures.sentences import sentence_html, sentences_html
from attnlab.i18n import _
from attnlab.subjects.abilities import Ability
from attnlab.topics.positions.compute import TwoOrders, encoding, frequencies, shift_errors
from attnlab.topics.positions.figures import encoding_figure, order_figure, shift_figure
from attnlab.views.blocks import Block, Caption, Chart, Columns, Finding, Formula, Html, Notice, View, Widget
from attnlab.views.edited import not_the_same_as_training
from attnlab.views.link import Link
from attnlab.views.race import racetrack
from attnlab.views.sentence import notes
from attnlab.views.source import chosen_model

MOST_TOKENS = 60


def waves(link: Link) -> View:
    d_model, length, base = map(link.get, ("d_model", "length", "base"))
    sweep = link.sweep("position", {p: _("Position {p}").format(p=p) for p in range(length)})
    fastest, slowest = 2 * math.pi / frequencies(d_model, base)[[0, -1]]
    finding = _(
        "Each of the {pairs} pairs of dimensions is a point that circles as the position grows. One turn takes from "
        "{fastest:.1f} to {slowest:,.0f} positions."
    )
    yield Finding(finding.format(pairs=d_model // 2, fastest=fastest, slowest=slowest))
    yield Chart(encoding_figure(length, d_model, base, sweep.value), "encoding", sweep=sweep)


def shift(link: Link) -> View:
    d_model, length, base = map(link.get, ("d_model", "length", "base"))
    shifts = range(1, min(length, 33))
    sweep = link.sweep("shift", {k: _("Shift k = {k}").format(k=k) for k in shifts})
    k, table = sweep.value, encoding(length, d_model, base)
    finding = _(
        "Encodings {k} positions apart always have cosine {cosine:.2f}. One rotation matrix maps every PE[p] to PE[p + "
        "{k}], with an error of at most {error:.0e}."
    )
    error = shift_errors(k, length, d_model, base).max()
    yield Finding(finding.format(k=k, cosine=cosines(table, table)[0, k], error=error))
    yield Chart(shift_figure(length, d_model, base, shifts, k), "shift_chart", sweep=sweep)
    yield Caption(
        _(
            "The rotation M does not depend on the position p, so a head can learn to attend k positions back with one "
            "linear map. The error is float32 rounding."
        )
    )


def in_a_model(link: Link) -> View:
    opened = chosen_model(link, Ability.PAPER, Ability.ADDED_POSITIONS)
    model, pair = opened.own, opened.two_orders()
    off = link.get("off")
    sentences = link.get("first", default=pair[0]), link.get("second", default=pair[1])
    yield Columns([[Widget("first")], [Widget("second")]])
    blind = without_positions(model, ("encoder",) if off == "encoder" else ("encoder", "decoder"))
    with link.work.computing():
        seeing, unseeing = (TwoOrders.of(each, *sentences, MOST_TOKENS) for each in (model, blind))
    finding = _(
        "With positions the translations {first}. Without, they {second}, and each token of sentence 1 has a match in "
        "sentence 2 at cosine {twin:.2f} or more."
    )
    first, second = (
        _("are the same") if len(set(each.translations)) == 1 else _("differ") for each in (seeing, unseeing)
    )
    yield Finding(finding.format(first=first, second=second, twin=unseeing.loosest_match))
    yield not_the_same_as_training()
    example = opened.example(pair[0]) if sentences == pair else None  # glosses fit only their own sentence

    def side(orders: TwoOrders, title: str, key: str) -> list[Block]:
        (one, two), glosses = orders.translations, example.glosses if example else None
        lines = sentence_html("1", one, glosses, against=two), sentence_html("2", two, glosses, against=one)
        return [Chart(order_figure(orders, title), key), *(Html(sentences_html([line])) for line in lines)]

    yield Columns([side(seeing, _("Positions on"), "order_on"), side(unseeing, _("Positions off"), "order_off")])
    if not seeing.same_pieces:
        yield Notice(
            _(
                "These sentences have different tokens, and not only a different order, so their translations can "
                "differ even without positions."
            )
        )
    for number, (text, found) in enumerate(zip(sentences, seeing.notes, strict=True)):
        yield from notes(
            link, opened, text, (note for note in found if not number or note not in seeing.notes[0]), str(number)
        )


def race(link: Link) -> View:
    remark = _(
        "Without positional encoding, the encoder cannot tell the order of the digits: the model can learn which "
        "digits to write, but not in which order. The paper reports no such run."
    )
    yield from racetrack(link, "positions", {"sinusoidal": _("with sinusoids"), "none": _("without positions")}, remark)


def view(link: Link) -> View:
    return link.tabs("level", {"encoding": waves, "shift": shift, "model": in_a_model, "race": race})


def question() -> str:
    return _("How does it know the order of the words?")


def formula() -> Formula:
    return Formula(
        r"PE_{p,\,2i} = \sin\frac{p}{10000^{2i/d_\text{model}}} \qquad PE_{p,\,2i+1} = "
        r"\cos\frac{p}{10000^{2i/d_\text{model}}}",
        _(
            "Self-attention without a mask ignores order: reorder its inputs, and its outputs are only reordered in "
            "the same way. Adding this encoding to each embedding is what lets the encoder use word order."
        ),
        ["model.positions:sinusoids", "topics.positions.compute:shift_matrix"],
    )
