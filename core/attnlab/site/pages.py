"""The static site's pages. A page is HTML plus the view states that site.js draws into it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from string import ascii_uppercase

from attnlab.course.lessons import Lesson, Step
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.site.markup import html_of
from attnlab.site.views import Node, StaticView, Workshop
from attnlab.topics import Topic, build
from attnlab.views.blocks import Values
from attnlab.views.heads import attention_choices
from attnlab.views.models import Models, default_model


@dataclass
class Page:
    title: str
    body: str = ""
    views: dict[str, list[list[Node]]] = field(default_factory=dict)  # by name
    has_charts: bool = True


def _examples() -> list[str]:
    return [each.source for each in Models().open(default_model()).examples]


def _menu(label: str, options: Sequence[str]) -> str:
    listed = "".join(f"<option value={at}>{escape(each)}</option>" for at, each in enumerate(options))
    return f'<select aria-label="{escape(label)}">{listed}</select>'


def _chosen_view(*menus: str) -> str:
    """A section in which site.js shows the view named by the menus' values."""
    return f'<section class="chosen"><div class="menus">{"".join(menus)}</div><div class="view"></div></section>'


def first_page(lessons: Mapping[str, Lesson]) -> Page:
    """`lessons` is keyed by the file name of each lesson's page."""
    workshop, examples = Workshop(), _examples()
    listed = "".join(
        f'<a href="{name}"><b>{escape(each.title)}</b>{escape(each.summary)}</a>' for name, each in lessons.items()
    )
    heading = _("Lessons")
    body = (
        _chosen_view(_menu(_("Example"), examples))
        + f'<h2 id="lessons">{heading}</h2><div class="cards">{listed}</div>'
    )
    views = {str(at): StaticView("play", {"text": text}, workshop).states() for at, text in enumerate(examples)}
    return Page(Topic("play").question(), body, views, has_charts=False)


def heads_page() -> Page:
    workshop, examples, kinds = Workshop(), _examples(), attention_choices(("cross", "encoder", "decoder"))
    views = {
        f"{at} {number}": StaticView("heads", {"text": text, "attention": kind}, workshop).states()
        for at, text in enumerate(examples)
        for number, kind in enumerate(kinds)
    }
    menus = _menu(_("Example"), examples), _menu(_("Attention"), list(kinds.values()))
    return Page(Topic("heads").question(), _chosen_view(*menus), views)


def glossary_page() -> Page:
    box = '<div class="menus"><input type="search" placeholder="{0}" aria-label="{0}"></div>'.format(_("Find a word"))
    return Page(Topic("glossary").question(), box + "".join(map(html_of, build("glossary", {}))), has_charts=False)


def _step_html(number: int, step: Step) -> str:
    choices = "".join(
        f"<button{' data-right' if at in step.right else ''}>{ascii_uppercase[at]} · {escape(each)}</button>"
        for at, each in enumerate(step.choices)
    )
    question, reveal = _("Predict: {question}").format(question=step.question), _("Reveal")
    right, wrong, classes = _("You were right."), _("Not this time."), "view veiled" if step.veiled else "view"
    return (
        f'<div class="asking"><p>{escape(question)}</p>'
        f'<div class="choices">{choices}<button class="reveal">{reveal}</button></div>'
        f'<p class="explanation" aria-live="polite"><b class="right">{right} </b><b class="wrong">{wrong} </b>'
        f'{escape(step.explanation)}</p></div><div class="{classes}" data-step="{number}"></div>'
    )


def lesson_page(lesson: Lesson, tell: Callable[[str], None] = lambda _note: None) -> Page:
    page, workshop, handout = Page(lesson.title), Workshop(), _("Print as a handout")
    page.body = f'<p>{escape(lesson.summary)} <button class="print">{handout}</button></p>'

    def states(address: tuple[str, Values]) -> list[list[Node]]:
        return StaticView(*address, workshop).states()

    for number, step in enumerate(lesson.steps, 1):
        try:
            beats = {f"{number} {beat}": states(step.address(beat == 1)) for beat in range(1 if step.veiled else 2)}
            page.views |= beats
            content = _step_html(number, step)
        except LabError as reason:
            note = _("This step is left out. {reason}").format(reason=reason)
            tell(f"{lesson.title} · {step.title}: {note}")
            content = f'<p class="notice">{escape(note)}</p>'
        page.body += (
            f'<section class="step" id="step-{number}"><h2>{number}. {escape(step.title)}</h2>{content}</section>'
        )
    if lesson.exercises:
        heading, items = _("Now try these yourself."), "".join(f"<li>{escape(each)}</li>" for each in lesson.exercises)
        page.body += f'<section><h2>{heading}</h2><ol class="exercises">{items}</ol></section>'
    return page
