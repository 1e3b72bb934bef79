"""The tab on patching, with examples."""

from dataclasses import asdict, dataclass

import numpy as np

from attnlab.figures import style
from attnlab.i18n import _
from attnlab.subjects.abilities import Ability
from attnlab.subjects.hub.catalogue import GPT_2
from attnlab.subjects.loading import in_pytorch
from attnlab.topics.matters.patching import Patching
from attnlab.topics.matters.patching_figure import effect_figure
from attnlab.views.blocks import Caption, Chart, Columns, Finding, Notice, Section, View, Widget
from attnlab.views.heads import attention_choices
from attnlab.views.link import Link
from attnlab.views.markdown import plain

STUDENT_TOKENS = 32


@dataclass(frozen=True)
class Example:
    clean: str
    corrupted: str
    answer: str
    foil: str


_CAPITAL = "The capital of {} is the city of"
_GIVING = "When Mary and John went to the store, {} gave a drink to"
# Each with its model, and the parts that it is patched by at first.
EXAMPLES = {
    "article": ("en-de", "head", Example("The dog is sleeping.", "The cat is sleeping.", "Der", "Die")),
    "fact": (GPT_2, "state", Example(_CAPITAL.format("Italy"), _CAPITAL.format("Spain"), "Rome", "Madrid")),
    "object": (GPT_2, "head", Example(_GIVING.format("John"), _GIVING.format("Mary"), "Mary", "John")),
}


def finding_of(found: Patching, kind: str | None) -> str:
    def part(index: np.intp) -> dict[str, object]:
        layer, column = divmod(int(index), found.effect.shape[1])
        at_token = _("Layer {layer} at “{token}”").format(layer=layer, token=found.columns[column])
        return {
            "part": style.head_title(layer, column, kind or "") if found.by == "head" else at_token,
            "share": found.effect[layer, column],
        }

    if found.by == "state":  # the first and the last layer restore everything, so the news is where it moves
        carrier = found.effect.argmax(axis=1)
        if len(moved := np.flatnonzero(carrier != carrier[0])):
            finding = _(
                "Up to layer {layer}, patching “{first}” restores the answer best. In the next layer it is “{then}”: "
                "attention has moved the information there."
            )
            return finding.format(
                first=found.columns[carrier[0]], layer=moved[0] - 1, then=found.columns[carrier[moved[0]]]
            )
    finding = _("{part} alone restores {share:.0%} of the logit difference between answer and foil.").format(
        **part(found.effect.argmax())
    )
    if found.effect.min() < -0.1:
        finding += " " + _("{part} has the opposite effect: {share:.0%}.").format(
            **part(found.effect.argmin())
        ).replace("-", "−")
    return finding


def view(link: Link) -> View:
    model_name, usual_way, example = EXAMPLES[link.get("patch_example")]
    opened = link.models.open(link.get("patch_model", default=model_name))
    model = opened.subject
    clean, corrupted, answer, foil = (link.get(key, default=default) for key, default in asdict(example).items())
    by, prefix, kind = link.get("by", default=usual_way), "", None
    if Ability.TRANSLATE in model.abilities and model.heads:
        kinds = [each for each in model.heads if by == "head" or each != "cross"]
        kind = link.get("patch_kind", attention_choices(kinds), kinds[-1 if by == "head" else 0])
        prefix = link.get("prefix")
    yield Section([Columns([[Widget(key)] for key in asdict(example)], [3, 3, 1, 1], gap="xsmall")], "sentence-patched")
    if link.visitor and not link.visitor.unlimited:
        model.prompted(clean, prefix, STUDENT_TOKENS)
    found = link.work.shared(
        ("patching", opened.version, clean, corrupted, answer, foil, by, prefix, kind),
        lambda progress: Patching.of(
            in_pytorch(opened.subject), (clean, corrupted), answer, foil, by, prefix, kind, progress
        ),
        _("Patching each part in turn…"),
    )
    yield Notice(found.notes[0], "warning") if found.notes else Finding(finding_of(found, kind))
    yield Chart(effect_figure(found.effect, found.columns, found.by), "patching_chart")
    method = _(
        "The logit of “{answer}” leads that of “{foil}” by {clean:.1f} on the clean text, and by {corrupted:.1f} on "
        "the corrupted one. For each cell, the model runs on the corrupted text, with one part's output copied from "
        "the clean run. This shows which parts carry this one difference, not everything that a part does."
    )
    pieces = {name: getattr(found, name).replace("▁", "␣") for name in ("answer", "foil")}
    yield Caption(plain(method.format(clean=found.clean_difference, corrupted=found.corrupted_difference, **pieces)))
