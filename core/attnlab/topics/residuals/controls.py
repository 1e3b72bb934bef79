"""The link keys of this topic."""

from attnlab.i18n import _
from attnlab.views.controls import Box, Buttons, Controls, Menu, Slider, Tabs
from attnlab.views.edited import edited_controls
from attnlab.views.race import race_controls

LAYERS = 6  # of the untrained encoder


def controls() -> Controls:
    tabs = {
        "mathematics": _("The mathematics"),
        "model": _("In a trained model"),
        "race": _("The race"),
        "residual": _("Residual and norm"),
        "norms": _("LayerNorm or BatchNorm"),
    }
    depths = {each: _("Layers: {count}").format(count=each) for each in range(LAYERS + 1)}
    return {
        "level": Tabs(choices=tabs),
        "depth": Slider(_("Layers passed"), depths, 2),
        **edited_controls(),
        "cut": Slider(_("Layer without residuals")),
        "piece": Menu(_("Token"), of=("text",)),
        "norm_layer": Menu(_("Encoder layer")),
        "sublayer": Buttons(_("Sub-layer"), {"self": _("Attention"), "feed_forward": _("Feed-forward")}),
        "batch_mate": Box(_("The batch's other sentence")),
        "padding": Slider(_("Extra padding")),
        **race_controls("residuals"),
    }
