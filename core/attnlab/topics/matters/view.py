"""From looking to testing: switch heads off, rank them, attribute a word, and read the layers."""

import numpy as np

from attnlab import counts
from attnlab.analysis.maps import AttentionMaps
from attnlab.analysis.predictions import token_probabilities
from attnlab.analysis.tokens import piece_labels
from attnlab.figures import style
from attnlab.i18n import _
from attnlab.subjects.abilities import Ability
from attnlab.subjects.subject import HeadAddress
from attnlab.topics.matters import lens
from attnlab.topics.matters.head_figures import probability_figure, switch_figure
from attnlab.topics.matters.lens import lens_html
from attnlab.views.blocks import Button, Caption, Chart, Columns, Finding, Formula, Html, Sidebar, Values, View
from attnlab.views.controls import numbers
from attnlab.views.heads import choose_attention
from attnlab.views.link import Link
from attnlab.views.sentence import changed_line, sentence
from attnlab.views.source import chosen_model

LENS_TOKENS = 16


def spelled(head: HeadAddress) -> str:
    return "-".join(map(str, head))


def switches(link: Link) -> View:
    opened = chosen_model(link, Ability.ATTENTION, Ability.WRITES, any_source=True)
    trace = yield from sentence(link, opened)
    model, maps = opened.subject, AttentionMaps.of(trace, kind := choose_attention(link, trace))
    heads = {spelled(head): head for head in model.all_heads()}
    names = {key: f"{style.attention_names()[head[0]]} {head[1]}·{head[2]}" for key, head in heads.items()}
    off = [heads[key] for key in link.get("heads_off", names)]
    yield Sidebar([Button(_("Switch all back on"), {"heads_off": ""}, disabled=not off)])

    def switch(index: int) -> Values:
        layer, column = divmod(index, maps.heads + 1)
        clicked = {(kind, layer, head) for head in range(maps.heads) if column in (head, maps.heads)}
        before = {heads[key] for key in (link.now("heads_off") or "").split(",") if key in heads}
        return {
            "heads_off": ",".join(map(spelled, sorted(before - clicked if clicked <= before else before | clicked)))
        }

    tokens, after, request = piece_labels(trace.next_tokens), None, (opened.version, trace.source, trace.target)
    before, own = link.work.cached(
        "whole", request, lambda: (token_probabilities(model, trace), model.output(trace.source))
    )
    if off:
        with link.work.computing():
            after, changed = token_probabilities(model.ablated(off), trace), model.ablated(off).output(trace.source)
        if own or changed:
            yield changed_line(_("With those off"), changed, own)
        hit = int((before - after).argmax())
        finding = _("Heads off: {count}. The probability of “{token}” falls most, from {before:.0%} to {after:.0%}.")
        if after[hit] >= before[hit]:
            finding = _(
                "Heads off: {count}. No token's probability falls: “{token}” goes from {before:.0%} to {after:.0%}."
            )
        effect = "" if not own else _("The output stays the same.") if changed == own else _("The output changes.")
        yield Finding(
            f"{finding.format(count=len(off), token=tokens[hit], before=before[hit], after=after[hit])} {effect}"
        )
    else:
        if own:  # or the first click would add this line, and push the heads from under the next click
            yield changed_line(_("With none off"), own, own)
        finding = _(
            "Every head is on. The bars are the probabilities that the model gives to the tokens of the output, "
            "typically {median:.0%}. Click a head to switch it off."
        )
        if len(before) == 1:
            finding = _(
                "Every head is on, and “{token}” has a probability of {median:.0%}. Click a head to switch it off."
            )
        yield Finding(finding.format(median=np.median(before), token=tokens[0]))
    grid = Chart(switch_figure(maps, [head[1:] for head in off if head[0] == kind]), "switches", switch)
    yield Columns([[grid], [Chart(probability_figure(tokens, before, after), "probabilities")]], [4, 5])


def logit_lens(link: Link) -> View:
    opened = chosen_model(link, Ability.LAYERS, Ability.WRITES)
    trace = yield from sentence(link, opened, lens.SITES)
    count = len(trace.next_tokens)
    start = link.get("lens_from", numbers(range(0, count, LENS_TOKENS))) if count > LENS_TOKENS else 0
    shown = slice(start, start + LENS_TOKENS)
    with link.work.computing():
        found = lens.Lens.of(opened.subject, trace, shown)
    finding = _("Number of the last layer's {count} that each layer already makes, from first to last: {counts}.")
    yield Finding(
        finding.format(
            count=counts.predictions(found.settled.shape[1]), counts=", ".join(map(str, found.settled.sum(axis=1)))
        )
    )
    yield Html(lens_html(found, piece_labels(trace.target_tokens or trace.source_tokens)[-count:][shown]))
    yield Caption(
        _(
            "Each cell is the token that the model would predict if it stopped at that layer. Bold cells match the "
            "final prediction, and blue shows that prediction's probability. Early layers often repeat the input "
            "token, since input and output share one embedding matrix."
        )
    )


def view(link: Link) -> View:
    if (tab := link.get("test")) in ("switch", "lens"):
        return switches(link) if tab == "switch" else logit_lens(link)
    link.models.require_pytorch()
    from attnlab.topics.matters import attribution_view, patching_view, ranking

    return {"importance": ranking, "attribution": attribution_view, "patching": patching_view}[tab].view(link)


def question() -> str:
    return _("Which heads and words really matter?")


def formula() -> Formula:
    return Formula(
        r"\mathrm{MultiHead} = \mathrm{Concat}(\xi_1\,\mathrm{head}_1, \dots, \xi_h\,\mathrm{head}_h)\,W^O "
        r"\qquad \xi_i \in \{0, 1\}",
        _(
            "A head that is switched off still computes its attention weights, but its output is set to zero. The "
            "model's parameters do not change."
        ),
        [
            "subjects.probed:Probed.ablated",
            "analysis.places:rollout",
            "topics.matters.attribution:integrated_gradients",
        ],
    )
