"""The tab that ranks every head by what its removal costs."""

import numpy as np

from attnlab.figures import style
from attnlab.figures.head_scores import head_panel, head_scores
from attnlab.figures.panels import Panel, Spec, axis, bold, legend_above, line, place_panels
from attnlab.i18n import _
from attnlab.recipes import quoted
from attnlab.subjects.abilities import Ability
from attnlab.subjects.finding import shipped_names
from attnlab.subjects.hub.files import hub_name
from attnlab.subjects.loading import in_pytorch
from attnlab.subjects.searcher import Searcher
from attnlab.topics.matters.importance import FILE, Importance, held_out_pairs
from attnlab.views.blocks import Action, Chart, Command, Finding, Notice, Row, Text, View
from attnlab.views.link import Link
from attnlab.views.run_words import state_badge
from attnlab.views.source import chosen_model

LIVE_SENTENCES = 50


def finding_of(found: Importance) -> str:
    at = found.spared()
    finding = _(
        "Removing the {count} least important of {heads} heads takes BLEU from {whole:.1f} to {left:.1f}. Removing as "
        "many at random takes it to {random:.1f}."
    )
    at_random = np.mean([each[at] for each in found.at_random])
    return finding.format(
        count=found.removed[at],
        heads=len(found.heads),
        whole=found.least_first[0],
        left=found.least_first[at],
        random=at_random,
    )


def view(link: Link) -> View:
    opened = chosen_model(link, Ability.TRANSLATE, Ability.ATTENTION)
    recorded, own = (opened.folder / FILE).exists(), Ability.OWN in opened.subject.abilities
    label = _("Measure it now, on {count} sentences").format(count=2 * LIVE_SENTENCES) if own else _("Measure it now")
    key = "importance", opened.version

    def measure() -> None:
        quicker = in_pytorch(opened.searcher)  # at many sentences with edits
        assert isinstance(quicker, Searcher)
        pairs = held_out_pairs(opened.searcher, opened.folder)
        with link.work.progress(_("Removing heads…")) as report:
            link.work.kept[key] = Importance.of(quicker, pairs, LIVE_SENTENCES, progress=report)

    may_measure = link.visitor and link.visitor.unlimited
    offer = [Action(label, measure, look="secondary" if recorded else "primary")] if may_measure else []
    if not (found := link.work.kept.get(key)) and not recorded:
        yield Notice(
            _("This model's heads have not been ranked yet. That takes about half a minute.")
            if own
            else _("This model's heads have not been ranked yet. That takes a few minutes.")
        )
        yield Row(offer)
        return
    badge, found = state_badge("finished" if found else "recorded"), found or Importance.read(opened.folder / FILE)
    yield Finding(finding_of(found))
    yield Chart(importance_figure(found), "importance_chart")
    method = _(
        "Heads are ranked on {count} held-out sentences. BLEU is measured on {count} others, with greedy decoding and "
        "no retraining."
    )
    if not own:
        method = _(
            "Heads are ranked on {count} example sentences. BLEU is measured on {count} others, with greedy decoding. "
            "The references are the model's outputs with all heads on, so BLEU starts at 100. So few sentences give "
            "only a rough ranking."
        )
    yield Row([*offer, Text(f"{badge} {method.format(count=found.sentences)}")])
    name = opened.subject.name
    model = name if name in shipped_names() or hub_name(name) else str(opened.folder)
    options = "--model", model, "--sentences", str(found.sentences), "--seed", str(found.seed)
    yield Command(quoted(["attnlab", "importance", *options]))


def importance_figure(found: Importance) -> Spec:
    kinds, limit = list(dict.fromkeys(kind for kind, _layer, _head in found.heads)), max(1e-6, *found.loss_rises)
    traces, panels = [], []
    for number, kind in enumerate(kinds, 1):
        own = [
            (address, rise) for address, rise in zip(found.heads, found.loss_rises, strict=True) if address[0] == kind
        ]
        rises = np.array([rise for _address, rise in own]).reshape(own[-1][0][1] + 1, -1)
        text: Spec = {"texttemplate": "%{z:.2f}", "textfont": {"size": 13}} if rises.shape[1] <= 4 else {}
        traces.append(head_scores(number, rises.clip(min=0), zmax=limit, **text))
        panels.append(
            head_panel(_("{kind}: rise in loss").format(kind=style.attention_names()[kind]), rises, number == 1)
        )
    last, wide = len(kinds) + 1, 0.62 / len(kinds)
    for index, scores in enumerate(found.at_random):
        traces.append(
            line(last, found.removed, scores, style.MUTED, _("in random order"), "dot", showlegend=index == 0)
        )
    traces.append(
        line(
            last,
            found.removed,
            found.least_first,
            style.SERIES_COLOURS[0],
            _("least important first"),
            showlegend=True,
            mode="lines+markers",
        )
    )
    panels.append(Panel(bold("BLEU"), axis(_("Heads removed")), axis(rangemode="tozero")))
    boxes = [(at * wide, (at + 1) * wide - 0.035, 0.0, 1.0) for at in range(len(kinds))]
    return {"data": traces, "layout": legend_above(place_panels(panels, [*boxes, (0.65, 1, 0, 1)], 420))}
