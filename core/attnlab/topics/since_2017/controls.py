"""The link keys of this topic."""

from attnlab.i18n import _
from attnlab.topics.since_2017.timeline import LAST_YEAR, YEARS, changes
from attnlab.views.controls import Box, Clicked, Controls, Menu, Slider, captioned

GROUPS = (32, 16, 8, 4, 2, 1)


def controls() -> Controls:
    gates = {each / 2: _("Second projection: {value}").format(value=f"{each / 2:+.1f}") for each in range(-3, 4)}
    return {
        "year": Slider(_("Year"), captioned(YEARS, str), LAST_YEAR),
        "change": Clicked(choices={key: each.name for key, each in changes().items()}),
        "gated": Slider(_("Second projection"), gates, -1.0),
        "moved": Slider(_("Move both"), default=8),
        "groups": Slider(_("K/V heads"), {each: _("K/V heads: {count}").format(count=each) for each in GROUPS}, 8),
        "tile": Slider(_("Tile")),
        "real_head": Menu(_("Head"), place="inline", labelled=False, always=False, width=220),
        "line": Box(_("A line of text"), default="My lord, the king is come", place="inline", labelled=False),
        "channel": Slider(_("Channel")),
    }
