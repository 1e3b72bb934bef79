"""The link keys of this topic."""

from attnlab.i18n import _
from attnlab.views.controls import Clicked, Controls, Menu


def controls() -> Controls:
    return {
        "compare": Clicked(),  # run ids with slashes between, since no id can hold a slash
        "from": Menu(_("Page"), place="inline", labelled=False),
    }
