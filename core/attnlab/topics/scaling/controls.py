"""The link keys of this topic."""

from attnlab.i18n import _
from attnlab.views.controls import WHOLE, Controls, NumberBox, Slider, Tabs, slide_buttons
from attnlab.views.edited import edited_controls
from attnlab.views.race import race_controls

WIDTHS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024)


def controls() -> Controls:
    tabs = {"mathematics": _("The mathematics"), "model": _("In a trained model"), "race": _("The race")}
    slides = {"rows": _("The weights"), "spread": _("The cause"), "gradient": _("The cost"), WHOLE: _("All at once")}
    return {
        "level": Tabs(choices=tabs),
        "slide": slide_buttons(slides),
        "d_k": Slider(_("Width of q and k"), {each: f"d_k = {each:,}" for each in WIDTHS}, 512),
        "temperature": NumberBox(_("Divide q·k by any temperature"), default=1),
        **edited_controls(),
        **race_controls("scaling"),
    }
