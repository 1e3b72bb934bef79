"""The link keys of this topic."""

from attnlab.i18n import _
from attnlab.views.controls import WHOLE, Box, Controls, Tabs, slide_buttons
from attnlab.views.source import source_controls

BANKS = {
    "sense_1": "We sat on the bank of the river.",
    "sense_2": "I work at a bank in town.",
    "sense_3": "He fished from the bank of the lake.",
}


def sense_names() -> list[str]:
    return [_("First sentence"), _("Another sense"), _("The same sense")]


def controls() -> Controls:
    tabs = {"pieces": _("Tokens and neighbours"), "context": _("One word, two senses")}
    slides = {
        "works": _("A case that works"),
        "rate": _("How often"),
        "exception": _("The worst case"),
        WHOLE: _("Try your own"),
    }
    boxes = zip(BANKS.items(), sense_names(), strict=True)
    return {
        "stage": Tabs(choices=tabs),
        **source_controls(),
        "slide": slide_buttons(slides),
        "sense": Box(_("The word"), default="bank"),
        **{key: Box(name, default=text, place="inline") for (key, text), name in boxes},
    }
