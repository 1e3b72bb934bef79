"""The link keys of this topic."""

from attnlab.i18n import _
from attnlab.views.controls import Controls, Menu, Slider, Stepper, Tabs, numbers
from attnlab.views.race import race_controls
from attnlab.views.source import source_controls

WARMUPS = (500, 750, 1000, 1500, 2000, 3000, 4000, 6000, 8000, 12_000, 16_000, 24_000, 32_000)
SMOOTHINGS = tuple(each / 100 for each in range(0, 51, 2))


def controls() -> Controls:
    tabs = {
        "schedule": _("The schedule"),
        "race": _("The warmup race"),
        "smoothing": _("Label smoothing"),
        "model": _("Smoothing in a trained model"),
    }
    warmups = {each: _("Warmup {steps:,}").format(steps=each) for each in WARMUPS}
    return {
        "level": Tabs(choices=tabs),
        "schedule_d_model": Stepper("d_model", numbers((64, 128, 256, 512, 1024, 2048)), 512),
        "rates_of": Menu(_("The real run")),
        "warmup": Slider(_("Warmup steps"), warmups, 4000),
        "smoothing": Slider(_("Label smoothing"), {each: f"ε = {each:.2f}" for each in SMOOTHINGS}, 0.1),
        **source_controls(),
        **race_controls("warmup"),
    }
