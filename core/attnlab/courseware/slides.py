"""A lesson as a PowerPoint deck, whose text stays editable."""

import io
import math
from collections.abc import Callable, Sequence
from string import ascii_uppercase
from typing import Any

from PIL import Image
from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Pt

from attnlab.course.lessons import Item, Lesson, Step
from attnlab.course.lessons.items import bulleted, content_of
from attnlab.courseware.figures import Figure, figure_of
from attnlab.errors import LabError
from attnlab.exports.pictures import formula_picture
from attnlab.figures.style import text_width
from attnlab.i18n import _
from attnlab.views.addresses import in_the_app, on_a_site
from attnlab.views.models import Models
from attnlab.views.work import Work

WIDTH, HEIGHT, MARGIN, TOP, BOTTOM = 960, 540, 36, 66, 508  # points
_TITLE_SLIDE, _WITH_TEXT, _TITLE_ONLY = 0, 1, 5  # the template's layouts
_GREEN, _GREY = RGBColor(0, 0x6B, 0x4E), RGBColor(0x55, 0x55, 0x55)
Address = Callable[[int, Step, bool], str]  # of the live view of a beat


def _place(shape: Any, top: float, height: float) -> None:
    shape.left, shape.top, shape.width, shape.height = Pt(MARGIN), Pt(top), Pt(WIDTH - 2 * MARGIN), Pt(height)


def _height_of(text: str, size: float, columns: int = 1) -> float:
    """An estimate, since only the program that opens the deck knows its fonts."""
    across = ((WIDTH - 2 * MARGIN) / columns - 15) / (0.56 * size)
    return sum(math.ceil(text_width(line) / across) or 1 for line in text.split("\n")) * size * 1.2 + size / 2


def _new_deck() -> Any:
    deck: Any = Presentation()
    stretch = Pt(WIDTH) / deck.slide_width
    deck.slide_width, deck.slide_height = Pt(WIDTH), Pt(HEIGHT)
    for layout in (*deck.slide_layouts, deck.slide_master):  # the template is 4:3
        for shape in layout.placeholders:
            box = round(shape.left * stretch), shape.top, round(shape.width * stretch), shape.height
            shape.left, shape.top, shape.width, shape.height = box
    return deck


def _head(slide: Any, title: str) -> None:
    slide.shapes.title.text = title
    _place(slide.shapes.title, 16, 48)
    line = slide.shapes.title.text_frame.paragraphs[0]
    line.alignment, line.font.size, line.font.bold = PP_ALIGN.LEFT, Pt(28 if text_width(title) < 58 else 18), True


class _Slide:
    """Filled from the top down."""

    def __init__(self, deck: Any, title: str) -> None:
        self._slide, self._top = deck.slides.add_slide(deck.slide_layouts[_TITLE_ONLY]), float(TOP)
        _head(self._slide, title)

    def room(self) -> tuple[float, float]:
        """What is left for a chart."""
        return WIDTH - 2 * MARGIN, max(220, BOTTOM - self._top)

    def _box(self, top: float, height: float, column: int = 0, columns: int = 1) -> Any:
        width = (WIDTH - 2 * MARGIN) / columns
        box = self._slide.shapes.add_textbox(Pt(MARGIN + column * width), Pt(top), Pt(width), Pt(height))
        box.text_frame.word_wrap, box.text_frame.vertical_anchor = True, MSO_ANCHOR.TOP
        return box.text_frame

    def text(self, text: str, size: float, colour: RGBColor | None = None) -> None:
        if text:
            frame = self._box(self._top, height := _height_of(text, size))
            frame.text, self._top = text, self._top + height
            for run in (run for line in frame.paragraphs for run in line.runs):
                run.font.size = Pt(size)
                if colour:
                    run.font.color.rgb = colour

    def choices(self, step: Step, revealed: bool, size: float) -> None:
        right = step.right if revealed else ()
        labels = [f"{ascii_uppercase[at]}) {each}{' ✓' * (at in right)}" for at, each in enumerate(step.choices)]
        for first in range(0, len(labels), columns := min(3, len(labels))):
            height = max(_height_of(each + "  ", size, columns) for each in labels[first : first + columns])
            for at, label in enumerate(labels[first : first + columns], first):
                run = self._box(self._top, height, at - first, columns).paragraphs[0].add_run()
                run.text, run.font.size, run.font.bold = label, Pt(size), at in right
                if at in right:
                    run.font.color.rgb = _GREEN
            self._top += height

    def picture(self, content: bytes, description: str, tallest: float = HEIGHT) -> None:
        with Image.open(io.BytesIO(content)) as image:
            if image.format == "WEBP":  # which python-pptx does not take
                image.save(converted := io.BytesIO(), "PNG")
                content = converted.getvalue()
            scale = min((WIDTH - 2 * MARGIN) / image.width, max(20, min(tallest, BOTTOM - self._top)) / image.height)
            width, height = image.width * scale, image.height * scale
        shape = self._slide.shapes.add_picture(
            io.BytesIO(content), Pt((WIDTH - width) / 2), Pt(self._top), Pt(width), Pt(height)
        )
        shape._element.nvPicPr.cNvPr.set(
            "descr", "".join(filter(str.isprintable, description))
        )  # python-pptx has no name for alt text
        self._top += height + 6

    def table(self, rows: Sequence[Sequence[str]]) -> None:
        rows = rows[: max(2, int((BOTTOM - self._top) / 24))]
        box = Pt(MARGIN), Pt(self._top), Pt(WIDTH - 2 * MARGIN), Pt(24 * len(rows))
        table = self._slide.shapes.add_table(len(rows), len(rows[0]), *box).table
        for cell, text in zip(table.iter_cells(), (each for row in rows for each in row), strict=True):
            cell.text = text
            cell.text_frame.paragraphs[0].font.size = Pt(13)

    def items(self, items: Sequence[Item], size: float, picture_height: float) -> None:
        for item in items:
            if item.kind == "picture":
                self.picture(content_of(item.value), item.description, picture_height)
            elif item.kind == "formula" and (drawn := formula_picture(item.value)):
                self.picture(drawn[0], item.value, drawn[1] * size)
            else:
                is_bullet, words = bulleted(item.value)
                self.text("•  " * is_bullet + words, size)

    def finish(self, notes: Sequence[str], address: str = "") -> None:
        if any(notes):
            self._slide.notes_slide.notes_text_frame.text = "\n\n".join(filter(None, notes))
        if address:
            line = self._box(BOTTOM, 26).paragraphs[0]
            run, line.alignment = line.add_run(), PP_ALIGN.RIGHT
            run.text, run.font.size, run.hyperlink.address = _("Open the live view"), Pt(14), address


def _fitting(step: Step, revealed: bool) -> tuple[float, float]:
    """The size of the type, and the height of each of the step's own pictures."""
    items, room = step.shown(revealed), (BOTTOM - TOP) * (0.45 if step.page else 1)
    texts = [
        *(each.value for each in items if each.kind == "text"),
        step.question,
        *step.choices[::3],
    ]
    pictures, formulas = (sum(each.kind == kind for each in items) for kind in ("picture", "formula"))

    def left(size: float) -> float:
        return room - sum(_height_of(each, size) for each in texts if each) - 2.6 * size * formulas

    size = next(
        (each for each in range(18 if step.page else 24, 10, -1) if left(each) >= room / 2 * bool(pictures)), 10
    )
    return size, left(size) / max(1, pictures) - 6


def _add_beat(deck: Any, step: Step, revealed: bool, figure: Figure, address: str) -> None:
    slide, (size, picture_height) = _Slide(deck, step.title), _fitting(step, revealed)
    slide.items(step.shown(revealed), size, picture_height)
    slide.text(step.question, size)
    if step.choices:
        slide.choices(step, revealed, size)
    if revealed and not (step.choices and (figure.png or figure.table)):
        slide.text(step.explanation, size, _GREEN)
    slide.text(figure.givens, 14, _GREY)
    slide.text(figure.finding, 15, _GREY)
    if figure.png:
        slide.picture(figure.png(room=slide.room()), figure.finding or step.title)
    elif figure.table:
        slide.table(figure.table)
    slide.finish([step.explanation, step.notes], address)


def deck_of(lesson: Lesson, address: Address, models: Models, tell: Callable[[str], object]) -> bytes:
    """A slide for each step, and another for each answer."""
    deck, work = _new_deck(), Work()
    deck.core_properties.title, deck.core_properties.author = lesson.title[:255], "Attention Lab"
    deck.core_properties.last_modified_by = deck.core_properties.comments = ""
    first = deck.slides.add_slide(deck.slide_layouts[_TITLE_SLIDE])
    first.shapes.title.text, first.placeholders[1].text = lesson.title, lesson.summary
    first.placeholders[1].text_frame.paragraphs[0].font.size = Pt(22)
    for beat in lesson.beats[:-1]:
        step, revealed = lesson.steps[beat // 2], beat % 2 == 1
        try:
            figure = figure_of(step, revealed, models, work) if step.page else Figure()
        except LabError as reason:
            figure = Figure(finding=_("This slide has no figure. {reason}").format(reason=reason))
            if not revealed:
                tell(f"{step.title}: {figure.finding}")
        _add_beat(deck, step, revealed, figure, address(beat, step, revealed) if step.page else "")
    if lesson.exercises:
        last = deck.slides.add_slide(deck.slide_layouts[_WITH_TEXT])
        _head(last, _("Now try these yourself."))
        last.placeholders[1].text = "\n".join(lesson.exercises)
        for line in last.placeholders[1].text_frame.paragraphs:
            line.font.size = Pt(22 if len(lesson.exercises) < 6 else 14)
    deck.save(content := io.BytesIO())
    return content.getvalue()


def live_views(app: str, site: str | None, shipped: str | None) -> Address:
    """On a site, a shipped lesson's own page has every step, also those that a browser cannot compute."""

    def address(beat: int, step: Step, revealed: bool) -> str:
        if site and shipped:
            return on_a_site(site, f"lesson-{shipped}", {"beat": str(beat)})
        return on_a_site(site, *step.address(revealed)) if site else in_the_app(app, *step.address(revealed))

    return address
