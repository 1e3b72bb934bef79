"""The link keys of this topic."""

from attnlab.i18n import _
from attnlab.views.controls import Box, Clicked, Controls, Menu, Slider, Stepper, Switch, Tabs, numbers
from attnlab.views.source import source_controls

DRAWS = 1000


def controls() -> Controls:
    tabs = {
        "tree": _("The beam search"),
        "sampling": _("Greedy and sampling"),
        "forcing": _("Force a word"),
        "cache": _("The key–value cache"),
    }
    return {
        "way": Tabs(choices=tabs),
        **source_controls(),
        "beam": Stepper(_("Beam"), numbers(range(1, 9)), 4),
        "alpha": Stepper(_("Length penalty α"), of=("model",)),
        "turn": Slider(_("Step of the search"), of=("text",)),
        "heat": Stepper(_("Temperature"), numbers((0.0, 0.3, 0.5, 0.8, 1.0, 1.2, 1.5, 2.0)), 1.0),
        "top_k": Stepper(_("Top-k (0: no limit)"), numbers((0, 1, 2, 3, 5, 10, 20, 50))),
        "top_p": Stepper(_("Top-p"), numbers((0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 1.0)), 1.0),
        "draw": Clicked(choices=dict.fromkeys(range(DRAWS), "")),
        "asked": Switch(_("Ask in the chat template"), default=True),
        "forced_at": Menu(_("In place of"), place="inline", of=("text",)),
        "forced": Box(_("Force the word"), place="inline", of=("forced_at",)),
        "written": Stepper(_("Length of the output"), numbers((16, 32, 64, 128, 256)), 64),
    }
