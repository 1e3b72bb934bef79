"""The home page: one sentence, and a Play button."""

from dataclasses import dataclass

from attnlab.i18n import _, language
from attnlab.topics.play.journey import TooLong
from attnlab.topics.play.scenes import Tour
from attnlab.topics.play.tour import NEEDS, tour_html, tour_of
from attnlab.views.blocks import Caption, Document, Live, Notice, Pointer, Row, View
from attnlab.views.link import Link
from attnlab.views.sentence import notes


@dataclass(frozen=True)
class Player(Live):
    tour: Tour
    scene: str

    def still(self) -> View:
        yield Document(tour_html(self.tour))


def view(link: Link) -> View:
    opened = link.model(*NEEDS)
    text, _target = link.sentence(opened, own_target=False)
    try:
        tour = link.cached(
            "tour",
            (opened.version, text),
            lambda: tour_of(opened.subject, text, opened.examples),
            _("Running the model…"),
        )
    except TooLong as reason:
        yield Notice(str(reason))
        yield Row([Pointer(_("See every head"), "heads"), Pointer(_("Figure 1"), "figure_1")])
        return
    yield from notes(opened, text, tour.notes)
    yield Player(tour, link.choose("scene", dict.fromkeys(tour.scenes, ""), "start"))
    if language() != "en":
        yield Caption(_("This text is model-translated from English."))


def question() -> str:
    return _("What happens to a sentence inside a Transformer?")


def formula() -> None:
    return None
