"""The site's pages. A page is HTML, and the recorded views that site.js draws into it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from html import escape
from string import ascii_uppercase

from attnlab.course.lessons import HOME_PAGE, Lesson, Step
from attnlab.course.lessons.items import items_html
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.site.folder import INDEX
from attnlab.site.recording import Recording, Workshop
from attnlab.topics import Topic, build
from attnlab.views.contents import next_page, paper_link
from attnlab.web.markup import html_of
from attnlab.web.nodes import Node

LEFT_OUT = ("runs",)  # it lists a user's own runs


@dataclass
class Page:
    title: str
    body: str = ""
    views: dict[str, Recording] = field(default_factory=dict)  # by name
    formula: list[Node] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)  # those that its address may have


def file_of(page: str) -> str:
    return INDEX if page == HOME_PAGE else f"{page}.html"


def iframe_of(address: str, title: str) -> str:
    return (
        f'<iframe src="{escape(address)}" title="{escape(title)}" width="100%" height="600" style="border:0"></iframe>'
    )


def _share(title: str) -> str:
    """site.js fills it in when it is opened."""
    boxes = (
        f'<label>{label}<textarea readonly rows="3" data-template="{escape(template)}"></textarea></label>'
        for label, template in (
            (_("Link"), "{link}"),
            (_("For a course page: the figure alone"), iframe_of("{embedded}", title)),
        )
    )
    label, code = _("Share"), _("QR code of the link")
    inside = f'<img alt="{code}" hidden><div>{"".join(boxes)}</div>'
    return f'<details id="share"><summary>{label}</summary><div>{inside}</div></details>'


def _onwards(page: str) -> str:
    (paper, address), (following, label) = paper_link(page), next_page(page, LEFT_OUT)
    return f'<p class="onwards"><a href="{address}">{paper}</a><a href="{file_of(following)}">{escape(label)} →</a></p>'


def _cards(lessons: Mapping[str, Lesson]) -> str:
    """`lessons` is keyed by the file name of each lesson's page."""
    listed = (
        f'<a href="{name}"><b>{escape(each.title)}</b>{escape(each.summary)}</a>' for name, each in lessons.items()
    )
    return f'<div class="cards">{"".join(listed)}</div>'


def topic_page(page: str, workshop: Workshop, lessons: Mapping[str, Lesson]) -> Page:
    body, recording = (
        '<div class="view" data-view="page"></div><div id="formula"></div>' + _share(Topic(page).question()),
        Recording(workshop).of_page(page),
    )
    if page == HOME_PAGE:
        body += '<h2 id="lessons">{}</h2>'.format(_("Lessons")) + _cards(lessons)
    return Page(
        Topic(page).question(),
        body + _onwards(page),
        {"page": recording},
        recording.formula(),
        list(Topic(page).controls()),
    )


def lessons_page(lessons: Mapping[str, Lesson]) -> Page:
    return Page(_("What shall we learn today?"), _cards(lessons) + _onwards("lessons"))


def glossary_page() -> Page:
    box = '<input type="search" placeholder="{0}" aria-label="{0}">'.format(_("Find a word"))
    return Page(Topic("glossary").question(), box + "".join(map(html_of, build("glossary", {}))) + _onwards("glossary"))


def _step_html(number: int, step: Step) -> str:
    """Never with the lecturer's notes."""
    view = f'<div class="view{" veiled" * step.veiled}" data-view="{number} 0"></div>' if step.page else ""
    lines = f'<div class="lines">{items_html(step.shown(revealed=False))}</div>'
    if not step.question:
        return lines + view
    choices = "".join(
        f"<button{' data-right' if at in step.right else ''}>{ascii_uppercase[at]} · {escape(each)}</button>"
        for at, each in enumerate(step.choices)
    )
    question, reveal = _("Predict: {question}").format(question=step.question), _("Reveal")
    right, wrong = _("You were right."), _("Not this time.")
    late = items_html(each for each in step.items if each.with_answer)
    return (
        f'{lines}<div class="asking"><p>{escape(question)}</p>'
        f'<div class="choices">{choices}<button class="reveal">{reveal}</button></div>'
        f'<p class="explanation" aria-live="polite"><b class="right">{right} </b><b class="wrong">{wrong} </b>'
        f'{escape(step.explanation)}</p><div class="lines">{late}</div></div>{view}'
    )


def lesson_page(lesson: Lesson, workshop: Workshop, tell: Callable[[str], None] = lambda _note: None) -> Page:
    page, handout = Page(lesson.title), _("Print as a handout")
    page.body = f'<p>{escape(lesson.summary)} <button class="print">{handout}</button></p>'
    for number, step in enumerate(lesson.steps, 1):
        try:
            beats = range(bool(step.page) + step.changes_view)
            page.views |= {f"{number} {beat}": Recording(workshop).of_step(*step.address(beat == 1)) for beat in beats}
            content = _step_html(number, step)
        except LabError as reason:
            note = _("This step is left out. {reason}").format(reason=reason)
            tell(f"{lesson.title} · {step.title}: {note}")
            content = f'<p class="notice">{escape(note)}</p>'
        page.body += (
            f'<section class="step" id="step-{number}"><h2>{number}. {escape(step.title)}</h2>{content}</section>'
        )
    page.body += '<section id="score" aria-live="polite"></section>'
    if lesson.exercises:
        heading, items = _("Now try these yourself."), "".join(f"<li>{escape(each)}</li>" for each in lesson.exercises)
        page.body += f'<section><h2>{heading}</h2><ol class="exercises">{items}</ol></section>'
    return page
