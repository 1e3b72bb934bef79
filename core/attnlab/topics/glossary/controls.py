"""The link keys of this topic."""

from attnlab.i18n import _
from attnlab.views.controls import Box, Controls


def controls() -> Controls:
    return {"term": Box(_("Find a word"), place="inline", labelled=False, hint=_("Find a word"))}
