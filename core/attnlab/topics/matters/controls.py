"""The link keys of this topic."""

from attnlab.i18n import _
from attnlab.trace import ATTENTIONS
from attnlab.views.controls import Box, Buttons, Controls, Menu, ModelMenu, Several, Tabs
from attnlab.views.heads import attention_choices, attention_control
from attnlab.views.source import media_control, source_controls


def controls() -> Controls:
    tabs = {
        "switch": _("Switch heads off"),
        "importance": _("Rank every head"),
        "attribution": _("Why this word?"),
        "patching": _("Patching"),
        "lens": _("The logit lens"),
    }
    examples = {"article": _("Der or die? (offline)"), "fact": _("A fact"), "object": _("Who gets the drink?")}
    texts = {"clean": _("Clean text"), "corrupted": _("Corrupted text"), "answer": _("Answer"), "foil": _("Foil")}
    ways = {
        "head": _("Each head"),
        "state": _("Each layer's vector, by position"),
        "feed_forward": _("Each feed-forward block, by position"),
    }
    of_the_example = ("patch_example",)
    return {
        "test": Tabs(choices=tabs),
        **source_controls(),
        **media_control(),
        **attention_control(),
        "heads_off": Several(_("Heads off (layer·head)"), of=("model",)),
        "output": Menu(_("Output token"), of=("text",)),
        "attended": Menu(_("Layer of the attention"), of=("model",)),
        "patch_example": Menu(_("Example"), examples),
        "patch_model": ModelMenu(_("Model"), of=of_the_example),
        **{key: Box(label, place="inline", of=of_the_example) for key, label in texts.items()},
        "by": Menu(_("Patch"), ways, of=of_the_example),
        "patch_kind": Buttons(_("In"), attention_choices(ATTENTIONS), of=("patch_model", "by")),
        "prefix": Box(_("The translation so far"), of=of_the_example),
        "lens_from": Menu(_("From token"), of=("text",)),
    }
