"""One folder for each page's subject: its controls, its arithmetic, its figures, and the view that joins them."""

import importlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from attnlab.course.lessons import Lesson
from attnlab.errors import LabError, suggestion
from attnlab.i18n import LANGUAGES, _, language, speaking
from attnlab.views.blocks import Block, Formula, Values, View
from attnlab.views.controls import Clicked, Controls, Tabs, check_settings
from attnlab.views.link import Link
from attnlab.views.models import Models
from attnlab.views.source import chosen_model
from attnlab.views.work import Work

_FOLDER = Path(__file__).parent


def _module(topic: str, name: str) -> Any:
    return importlib.import_module(f"{__name__}.{topic}.{name}")


@cache
def pages() -> list[str]:
    return sorted({path.parent.name for path in _FOLDER.glob("*/view.py")} - {"media"})


class Topic:
    """The topic of a page. With a model of pictures or speech, the topic `media` takes over the page Heads."""

    def __init__(self, page: str) -> None:
        if page not in pages():
            raise LabError(_("There is no page '{page}'.").format(page=page), suggestion(page, pages()))
        self._page = page

    def controls(self) -> Controls:
        controls = _module(self._page, "controls").controls()
        if self._page == "heads":
            media = _module("media", "controls").controls()
            controls |= media | {"view": Tabs(choices=controls["view"].choices | media["view"].choices)}
        return controls

    def question(self) -> str:
        return _module(self._page, "view").question()

    def view(self, link: Link) -> View:
        is_media = (
            self._page == "heads"
            and not link.get("trace")
            and chosen_model(link, any_source=True).subject.reads != "text"
        )
        return _module("media" if is_media else self._page, "view").view(link)

    def formula(self) -> Formula | None:
        return getattr(_module(self._page, "view"), "formula", lambda: None)()


def _of_every_page() -> Controls:
    """The keys that the app's frame reads."""
    return {"lang": Clicked(choices=LANGUAGES), **dict.fromkeys(("present", "figure", "lesson", "beat"), Clicked())}


def flattened(blocks: Iterable[Block]) -> list[Block]:
    """In reading order, each followed by the blocks inside it."""
    return [each for block in blocks for each in (block, *flattened(block.inner()))]


def build(page: str, settings: Values) -> list[Block]:
    """What an address shows, with no Streamlit. An unknown key, or a value that its control lacks, is a `LabError`."""
    topic = Topic(page)
    with speaking(str(settings.get("lang", language()))):
        check_settings(controls := topic.controls() | _of_every_page(), settings)
        return flattened(topic.view(Link(controls, settings, Models(), Work(), strict=True)))


def check_lesson(lesson: Lesson, name: str) -> None:
    """Raises at the first line that has an unknown key or value."""
    for step in (each for each in lesson.steps if each.page):
        for revealed, line in ((False, step.line), (True, step.line_of_changes)):
            page, settings = step.address(revealed)
            try:
                check_settings(Topic(page).controls() | _of_every_page(), settings)
            except LabError as error:
                raise LabError(
                    _("{name}, line {number}: {problem}").format(name=name, number=line, problem=error)
                ) from None
