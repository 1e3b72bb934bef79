"""The link keys of this topic."""

from attnlab.i18n import _
from attnlab.views.controls import Buttons, Clicked, Controls, Switch, Tabs
from attnlab.views.source import media_control


def controls() -> Controls:
    tabs = {
        "picture": _("On the picture"),
        "far": _("How far"),
        "places": _("Positions"),
        "time": _("Along time"),
        "aligning": _("Which heads align"),
        "listening": _("The encoder"),
    }
    listeners = {"aligning": _("The heads that align"), "open": _("The head in the sidebar")}
    return {
        **media_control(),
        "view": Tabs(choices=tabs),
        "patch": Clicked(of=("media",)),
        "rollout": Switch(_("Rollout: all layers up to this one"), place="inline"),
        "place": Clicked(of=("model",)),
        "spoken": Clicked(of=("media",)),
        "listener": Buttons(_("Heads"), listeners, place="inline", labelled=False),
    }
