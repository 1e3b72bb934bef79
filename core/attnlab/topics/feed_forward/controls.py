"""The link keys of this topic."""

from attnlab.i18n import _
from attnlab.views.controls import Buttons, Controls, Menu, NumberBox, Slider, Tabs
from attnlab.views.heads import attention_choices
from attnlab.views.source import source_controls

FACTORS = (0, 1, 2, 3, 5, 10, 20, 50)


def controls() -> Controls:
    tabs = {"firing": _("Which neurons fire"), "meaning": _("One neuron"), "turning": _("Switch it off, or turn it up")}
    factors = {each: f"× {each}" for each in FACTORS} | {0: _("× 0: off"), 1: _("× 1: as trained")}
    return {
        **source_controls(),
        "stack": Buttons(_("Stack"), attention_choices(("encoder", "decoder")), of=("model",)),
        "ff_layer": Menu(_("Layer"), of=("stack",)),
        "ff_token": Menu(_("Token"), of=("text", "stack")),
        "neuron": NumberBox(
            _("Neuron"), of=("ff_layer", "ff_token"), help=_("Leave it empty for this token's strongest.")
        ),
        "neurons": Tabs(choices=tabs),
        "factor": Slider(_("The neuron's activation"), factors, 10),
    }
