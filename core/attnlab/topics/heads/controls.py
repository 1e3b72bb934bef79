"""The link keys of this topic."""

from attnlab.figures import style
from attnlab.i18n import _
from attnlab.trace import ATTENTIONS
from attnlab.views.controls import Buttons, Clicked, Controls, Menu, ModelMenu, SentenceBox, Switch, Tabs
from attnlab.views.corpus_reading import ReadingKeys, reading_controls
from attnlab.views.head_grid import grid_controls
from attnlab.views.heads import attention_choices
from attnlab.views.source import source_controls

SAME = "same"

KEYS = ReadingKeys("sentences", *(f"sentences_{name}" for name in ReadingKeys._fields[1:]))


def controls() -> Controls:
    tabs = {
        "grid": _("All heads"),
        "inside": _("Inside a head"),
        "compare": _("Side by side"),
        "corpus": _("Many sentences"),
        "bertviz": "BertViz",
    }
    of_a_token, of_the_other = ("text", "trace", "attention"), ("other_attention",)
    return {
        **source_controls(),
        "trace": Clicked(),
        **grid_controls(),
        "words": Switch(
            _("Merge pieces into words"), place="inline", help=_("Chinese marks no words, so its pieces stay apart.")
        ),
        "view": Tabs(choices=tabs),
        "from_token": Menu(_("Find the head that looks from"), place="inline", of=of_a_token, always=False),
        "to_token": Menu(_("To"), place="inline", of=of_a_token, always=False),
        "ranked": Menu(_("Heads, best first"), of=("from_token", "to_token")),
        "other_model": ModelMenu(_("Model on the right"), default=SAME, first={SAME: _("The same model")}),
        "other_text": SentenceBox(_("Second sentence"), of=("model", "other_model")),
        "other_attention": Buttons(_("Attention"), attention_choices(ATTENTIONS), of=("attention", "other_model")),
        "other_layer": Menu(_("Layer"), place="half", of=of_the_other),
        "other_head": Menu(_("Head"), place="half", of=of_the_other),
        **reading_controls(KEYS),
        "links": Clicked(of=("sentences",)),
        "trait": Menu(
            _("Trait"), style.trait_names(), place="inline", labelled=False, always=False, width=280, of=("attention",)
        ),
        "bertviz": Buttons(
            _("BertViz view"), {"head": _("Head view"), "model": _("Model view")}, place="inline", labelled=False
        ),
    }
