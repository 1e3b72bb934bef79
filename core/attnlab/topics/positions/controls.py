"""The link keys of this topic."""

from attnlab.i18n import _
from attnlab.views.controls import Buttons, Controls, SentenceBox, Slider, Stepper, Tabs, numbers
from attnlab.views.race import race_controls
from attnlab.views.source import model_control


def controls() -> Controls:
    tabs = {
        "encoding": _("The encoding"),
        "shift": _("Similarity and shift"),
        "model": _("In a trained model"),
        "race": _("The race"),
    }
    return {
        "level": Tabs(choices=tabs),
        "d_model": Stepper("d_model", numbers((8, 16, 32, 64, 128, 256, 512)), 64),
        "length": Stepper(_("Length"), numbers((10, 20, 50, 100, 200)), 50),
        "base": Stepper(_("Base"), numbers((10, 100, 1000, 10_000, 100_000)), 10_000),
        "position": Slider(_("Position"), default=7),
        "shift": Slider(_("Shift"), default=3),
        **model_control(),
        "off": Buttons(_("Switch positions off in"), {"encoder": _("The encoder"), "both": _("Both stacks")}),
        "first": SentenceBox(_("First sentence"), of=("model",)),
        "second": SentenceBox(_("Second sentence"), of=("model",)),
        **race_controls("positions"),
    }
