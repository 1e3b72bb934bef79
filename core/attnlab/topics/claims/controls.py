"""The link keys of this topic."""

from attnlab.experiments.studies import STUDIES
from attnlab.i18n import _
from attnlab.views.controls import Clicked, Controls, SentenceBox, Tabs, slide_buttons


def controls() -> Controls:
    tabs = {
        "all": _("All claims"),
        "table3": _("Table 3"),
        "contest": _("Table 2: the rivals"),
        "table4": _("Table 4"),
        "length": _("Long inputs"),
        "recall": _("Recall"),
        "scoring": _("Scoring"),
        "extrapolation": _("Beyond the trained length"),
        "size": _("Size and context"),
        "parts": _("Later parts"),
        "alignment": _("Alignment"),
    }
    return {
        "claims": Tabs(choices=tabs),
        "slide": slide_buttons(),
        "parse_text": SentenceBox(_("Sentence")),
        **{f"study-{name}": Clicked() for name in STUDIES},  # the ids of a rerun's runs, with slashes between
    }
