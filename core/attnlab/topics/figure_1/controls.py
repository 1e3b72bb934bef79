"""The link keys of this topic."""

from attnlab.i18n import _
from attnlab.views.controls import Controls, Menu, Slider
from attnlab.views.source import source_controls


def controls() -> Controls:
    return {
        **source_controls(),
        "block": Menu(_("Block")),
        "layer": Menu(_("Layer"), of=("model",)),
        "fallen": Slider(_("From the paper to this model"), of=("model",)),
    }
