"""The link keys of this topic."""

from attnlab.i18n import _
from attnlab.topics.cost.famous import famous_models
from attnlab.views.controls import (
    WHOLE,
    Buttons,
    Controls,
    Menu,
    NumberBox,
    SentenceBox,
    Stepper,
    Tabs,
    numbers,
    slide_buttons,
)
from attnlab.views.parts import part_controls

SENTENCE = "The keys that the man by the old red door was holding all day are lost"
LENGTHS = tuple(2**power for power in range(6, 18))
QUICK = 2048
SIZES, SIDES = ("layers", "d_model", "d_ff", "heads", "kv_heads", "d_k", "vocab_size"), ("source", "target")


def controls() -> Controls:
    tabs = {"paths": _("Why drop recurrence"), "table1": _("Table 1, measured"), "calculator": _("Calculator")}
    presets = {name: name for name in ("base", "big", "en-de", "modern", "shakespeare")}
    sizes = zip(
        SIZES, (_("Layers"), "d_model", "d_ff", _("Heads"), _("K/V heads"), "d_k", _("Vocabulary")), strict=True
    )
    return {
        "cost": Tabs(choices=tabs),
        "slide": slide_buttons({"route": _("The route"), WHOLE: _("With convolution and gradients")}),
        "path_text": SentenceBox(_("Sentence"), default=SENTENCE),
        "near": Menu(_("From"), of=("path_text",)),
        "far": Menu(_("To"), of=("path_text",)),
        "timed": Buttons(_("Measurement"), {"recorded": _("Recorded"), "here": _("Measure it here")}, always=True),
        "cost_device": Menu(_("Device")),
        "longest": Stepper(_("Longest input"), numbers(each for each in LENGTHS if each >= QUICK)),
        "preset": Menu(_("Start from"), presets | {key: each.name for key, each in famous_models().items()}),
        **part_controls("sum.", of=("preset",)),
        **{
            f"sum.{name}": NumberBox(label, place="inline", of=("preset",), options={f"model.{name}": label})
            for name, label in sizes
        },
        "sum.source": NumberBox(_("Source tokens"), default=30, place="inline"),
        "sum.target": NumberBox(_("Target tokens"), default=30, place="inline"),
    }
