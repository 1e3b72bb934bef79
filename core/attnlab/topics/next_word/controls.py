"""The link keys of this topic."""

from attnlab.i18n import _
from attnlab.subjects.hub.catalogue import NO_WRITERS
from attnlab.views.controls import Box, Clicked, Controls, ModelMenu, SentenceBox, Slider, Tabs

TEMPERATURES = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.2, 1.5, 2.0, 3.0)
TOP_KS, TOP_PS = (1, 2, 3, 4, 5, 7, 10, 20, 50, 0), (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1.0)
STARTS = {
    "known": "The Eiffel Tower stands in the city of",
    "half_known": "The Sagrada Familia stands in the city of",
    "invented": "The Quillmoor Spire stands in the city of",
}


def start_names() -> list[str]:
    return [_("A fact that it knows"), _("One that it half knows"), _("An invented thing")]


def controls() -> Controls:
    tabs = {
        "bars": _("One token at a time"),
        "tuned": _("From a base model to a chatbot"),
        "made_up": _("Why it makes things up"),
    }
    temperatures = {each: _("Temperature: {value}").format(value=each) for each in TEMPERATURES}
    boxes = zip(STARTS.items(), start_names(), strict=True)
    return {
        "chat": Tabs(choices=tabs),
        "writer": ModelMenu(_("Model"), default="small-gpt", without=("en-de", "en-zh", "multi30k-en-de", *NO_WRITERS)),
        "prompt": SentenceBox(_("The start of a text"), of=("writer",)),
        "added": Clicked(of=("prompt",)),
        "warmth": Slider(_("Temperature"), temperatures, 1.0),
        "keep_k": Slider("Top-k", {each: _("Top-k: {value}").format(value=each or _("all")) for each in TOP_KS}, 0),
        "keep_p": Slider("Top-p", {each: _("Top-p: {value}").format(value=each) for each in TOP_PS}, 1.0),
        "question": SentenceBox(_("Question"), default="Name three fruits."),
        **{key: Box(name, default=text, place="inline") for (key, text), name in boxes},
    }
