"""The link keys of this topic."""

from attnlab.i18n import _, language
from attnlab.subjects.hub.catalogue import REPEATED, TIRED
from attnlab.views.controls import WHOLE, Buttons, Controls, Menu, SentenceBox, Tabs, slide_buttons


def rankings() -> dict[str, str]:
    return {"most": _("Most weight"), "change": _("Largest change")}


def controls() -> Controls:
    tabs = {"pronoun": _("What is “it”?"), "induction": _("Induction heads"), "sink": _("The attention sink")}
    slides = {
        "works": _("A case that works"),
        "rate": _("How often"),
        "exception": _("The famous exception"),
        WHOLE: _("Try your own"),
    }
    readers = {"bert": "BERT", "gpt": "DistilGPT2", "chinese": _("BERT, in Chinese")}
    return {
        "habit": Tabs(choices=tabs),
        "reader": Menu(_("Model"), readers, "chinese" if language() == "zh" else "bert"),
        "slide": slide_buttons(slides),
        "tired": SentenceBox(_("First sentence"), of=("reader",)),
        "wide": SentenceBox(_("Second sentence"), of=("reader",)),
        "pronoun": Menu(_("From"), of=("tired", "wide")),
        "noun": Menu(_("To"), of=("tired", "wide")),
        "rank_by": Buttons(_("Rank the heads by"), rankings()),
        "repeats": SentenceBox(_("Sentence"), default=REPEATED),
        "sunk": SentenceBox(_("Sentence"), default=TIRED),
        "ranked": Menu(_("Heads, best first"), of=("habit", "pronoun", "noun", "rank_by", "repeats", "sunk")),
    }
