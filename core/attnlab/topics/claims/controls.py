"""The link keys of this topic."""

from dataclasses import replace

from attnlab.experiments.studies import STUDIES
from attnlab.i18n import _
from attnlab.views.controls import Buttons, Clicked, Controls, SentenceBox, Tabs, slide_buttons


def studies() -> dict[str, dict[str, str]]:
    """By tab."""
    return {
        "all": {"all": _("All claims")},
        "paper": {"table3": _("Table 3"), "contest": _("Table 2: the rivals"), "table4": _("Table 4")},
        "beyond": {
            "length": _("Long inputs"),
            "scoring": _("Scoring"),
            "alignment": _("Alignment"),
            "extrapolation": _("Beyond the trained length"),
            "size": _("Size and context"),
            "parts": _("Later parts"),
            "recall": _("Recall"),
        },
    }


def controls() -> Controls:
    tabs = {"all": _("All claims"), "paper": _("The paper's tables"), "beyond": _("Beyond the paper")}
    every = {name: label for each in studies().values() for name, label in each.items()}
    return {
        "scope": Tabs(choices=tabs),
        "claims": Buttons(_("Experiment"), every, place="inline", labelled=False, always=True, of=("scope",)),
        "slide": replace(slide_buttons(), of=("claims",)),
        "parse_text": SentenceBox(_("Sentence")),
        **{f"study-{name}": Clicked() for name in STUDIES},  # the ids of a rerun's runs, with slashes between
    }
