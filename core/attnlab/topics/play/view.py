"""The home page: one sentence, and a Play button."""

from attnlab.i18n import _, language
from attnlab.topics.play.journey import TooLong
from attnlab.topics.play.learning import RECORD
from attnlab.topics.play.tour import NEEDS, tour_html, tour_of
from attnlab.views.blocks import Caption, File, Notice, Player, Pointer, Row, Sidebar, View
from attnlab.views.link import Link
from attnlab.views.sentence import notes
from attnlab.views.source import chosen_model, source_box


def view(link: Link) -> View:
    opened = chosen_model(link, *NEEDS)
    text, _target = yield from source_box(link, opened, own_target=False)
    record = None if link.models.has_pytorch() else opened.folder / RECORD
    try:
        tour = link.work.cached(
            "tour",
            (opened.version, text),
            lambda: tour_of(opened.subject, text, opened.examples, record),
            _("Running the model…"),
        )
    except TooLong as reason:
        yield Notice(reason.message)
        yield Row([Pointer(_("See every head"), "heads"), Pointer(_("Figure 1"), "figure_1")])
        return
    yield from notes(link, opened, text, tour.notes)
    deeper = {name: scene.deeper for name, scene in tour.scenes.items()}
    yield Player(tour.as_json(), link.get("scene", dict.fromkeys(deeper, "")), deeper)
    hint = _("One HTML file that plays in any browser, offline.")
    saved = File(_("Download"), "tour.html", lambda: tour_html(tour).encode(), key="save_tour", help=hint, wide=True)
    keys = Caption(
        _(
            "Point at any word. On a page of its own, Space plays and pauses, and the arrow keys or a clicker go scene "
            "by scene."
        )
    )
    yield Sidebar([saved, Pointer(_("Explore Figure 1"), "figure_1"), keys])
    if language() != "en":
        yield Caption(_("This text is model-translated from English."))


def question() -> str:
    return _("What happens to a sentence inside a Transformer?")
