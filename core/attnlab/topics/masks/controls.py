"""The link keys of this topic."""

from attnlab.i18n import _
from attnlab.views.controls import Box, Buttons, Controls, Menu, Tabs
from attnlab.views.race import race_controls
from attnlab.views.source import source_controls


def controls() -> Controls:
    tabs = {
        "batch": _("Masks on a batch"),
        "forcing": _("Teacher forcing"),
        "future": _("Change a later word"),
        "race": _("The race"),
    }
    masks = {"padding": _("Padding"), "causal": _("Causal"), "combined": _("Combined")}
    return {
        "level": Tabs(choices=tabs),
        **source_controls(),
        "partner": Box(_("The batch's other sentence"), of=("text",)),
        "mask_layer": Menu(_("Layer"), place="half"),
        "mask_head": Menu(_("Head"), place="half"),
        "mask": Buttons(_("Mask"), masks, "combined", place="inline", labelled=False),
        "row": Buttons(_("Row of the batch"), place="inline", labelled=False),
        "word": Menu(_("Change the word"), of=("text",)),
        "replacement": Box(_("Into"), of=("model",), always=True),
        **race_controls("causal-mask"),
    }
