"""The norm of Add & Norm, on one token of a trained model."""

import numpy as np

from attnlab.analysis.tokens import piece_labels
from attnlab.config import EOS
from attnlab.i18n import _
from attnlab.subjects.abilities import Ability
from attnlab.topics.residuals import norms
from attnlab.topics.residuals.figures import norms_figure, stages_figure
from attnlab.trace import Trace
from attnlab.views.blocks import Caption, Chart, Finding, View
from attnlab.views.controls import numbered, numbers
from attnlab.views.link import Link
from attnlab.views.sentence import sentence
from attnlab.views.source import chosen_model


def choose_token(link: Link, trace: Trace) -> tuple[int, int, str]:
    labels = piece_labels(trace.source_tokens)
    token = link.get("piece", numbered(labels), min(1, len(labels) - 2))
    return link.get("norm_layer", numbers(range(trace.layers))), token, labels[token]


def add_and_norm(link: Link) -> View:
    opened = chosen_model(link, Ability.PAPER)
    trace = yield from sentence(link, opened, norms.SITES, own_target=False)
    layer, token, label = choose_token(link, trace)
    kind = link.get("sublayer")
    stages = norms.stages(trace, layer, kind, token, opened.own.config.connection)
    if "x" in stages:
        finding = _("For “{token}”, the sub-layer adds a vector whose norm is {ratio:.2f} times that of its input.")
        yield Finding(finding.format(token=label, ratio=np.linalg.norm(stages["output"]) / np.linalg.norm(stages["x"])))
    else:
        yield Finding(_("This model has no residuals, so the sub-layer's output replaces its input."))
    yield Chart(stages_figure(stages), "stages")
    yield Caption(
        _(
            "The norm scales a vector to a spread (standard deviation) of 1, and then multiplies it by a learned gain. "
            "So the result's spread is not exactly 1."
        )
    )


def two_norms(link: Link) -> View:
    opened = chosen_model(link, Ability.PAPER)
    trace = yield from sentence(link, opened, own_target=False)
    model, (layer, token, label) = opened.own, choose_token(link, trace)
    others = (each.source for each in opened.examples if each.source != trace.source)
    partner = link.get("batch_mate", default=next(others, trace.source))
    other = [*model.encode(partner, _("The text"), link.models.most_tokens), EOS]
    request = opened.version, trace.source, partner, layer, token
    found = link.work.cached("norms", request, lambda: norms.TwoNorms.of(model, trace.source_ids, other, layer, token))
    captions = {each: _("Padding: +{count}").format(count=each) for each in found.paddings}
    sweep = link.sweep("padding", captions, found.paddings[len(captions) // 2])
    at = found.paddings.index(sweep.value)
    by_layer, by_batch = (norms.moved(each)[at] for each in (found.layer_norm, found.batch_norm))
    finding = _(
        "In a padded batch, the vector of “{token}” differs from its unbatched value by {layer:.0%} under LayerNorm, "
        "and by {batch:.0%} under BatchNorm."
    )
    yield Finding(finding.format(token=label, layer=by_layer, batch=by_batch))
    yield Chart(norms_figure(found, sweep.value), "two_norms", sweep=sweep)
    yield Caption(
        _(
            "A dot is one dimension. LayerNorm normalises each token's vector alone. BatchNorm normalises each "
            "dimension over all tokens in the batch, so the other sentence and the padding change the result."
        )
    )
