"""The lesson bar, above whichever page a step opens. Each step has two beats: the question, then the answer."""

import hashlib
from html import escape
from pathlib import Path
from typing import NoReturn

import streamlit as st

from attnlab.classroom.access import Access
from attnlab.classroom.votes import ROOM, Question, Showing
from attnlab.course import lessons
from attnlab.course.lessons import Lesson, Step
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.outputs import save_output
from attnlab.topics import check_lesson
from attnlab.ui.shell import choices
from attnlab.ui.shell.frame import worded
from attnlab.ui.shell.streamlit_dom import fill
from attnlab.ui.state.links import (
    follow_the_link,
    forget,
    forget_all_but,
    go_to,
    linked,
    page_link,
    remembered,
    rerun_with,
)
from attnlab.ui.state.visitors import is_lecturer, visitor
from attnlab.views.controls import Clicked, numbers
from attnlab.views.markdown import plain
from attnlab.views.spelling import spelling

_NO_HEADING = fill("<style>ST_ELEMENT:has(h1) {position: absolute; opacity: 0; pointer-events: none}</style>")
_VEIL = fill("""<style>.st-key-page :is(
    .answer, .lab-plot, .lab-play, .lab-sweep, .lab-table, .inside, .sentences, iframe, [class*="st-key-claim-"],
    ST_CAPTION, ST_MARKDOWN
):not(.st-key-cells *) {filter: blur(90px); opacity: .4; pointer-events: none}</style>""")


def own_lessons(owner: Access | None = None) -> dict[str, Path]:
    return {path.stem: path for path in sorted(((owner or visitor()).folder() / "lessons").glob("[!.]*.md"))}


def find_lesson(name: str, owner: Access | None = None) -> Lesson:
    if path := lessons.shipped_path(name) if name in lessons.SHIPPED else own_lessons(owner).get(name):
        return lessons.read_lesson(path)
    raise LabError(_("There is no lesson '{name}' here. Choose one on the Lessons page.").format(name=name))


def store_lesson(file: str, content: bytes) -> Lesson:
    """Replaces the user's lesson with the same title, so links still work. The old version stays listed."""
    lesson = lessons.lesson_from(content, file)
    check_lesson(lesson, file)
    name = "own-" + hashlib.sha256(lesson.title.encode()).hexdigest()[:10]
    visitor().require_room(len(content))
    save_output(visitor().folder() / "lessons" / f"{name}.md", content)
    return lesson


def open_beat(name: str, beat: int) -> NoReturn:
    """Clears the session's settings first, so that a step looks the same whatever came before it."""
    steps = find_lesson(name).steps
    forget_all_but("lang", "present")
    if beat >= 2 * len(steps):
        go_to("lessons", lesson=name, beat=beat)
    step = steps[beat // 2]
    page, settings = step.address(revealed=beat % 2 == 1)
    st.session_state["expected"] = step.line, settings
    go_to(page, **settings | {"lesson": name, "beat": beat})


def start_lesson(name: str) -> NoReturn:
    choices.picks().clear()
    if is_lecturer():
        ROOM.start_afresh(name)
    open_beat(name, 0)


def place_in(lesson: Lesson, index: int) -> str:
    return _("{lesson} · step {number} of {count}: {title}").format(
        lesson=lesson.title, number=index + 1, count=len(lesson.steps), title=lesson.steps[index].title
    )


def _show_choices(step: Step, question: Question, revealed: bool) -> bool:
    """Returns whether the visitor has just picked a choice."""
    if is_lecturer() and revealed:
        choices.show_outcome(step, None, ROOM.counts(question, len(step.choices)))
    elif is_lecturer():
        choices.show_count(step, question)
    elif revealed:
        choices.show_outcome(step, choices.picks().get(question))
    elif (picked := choices.pick(step, question)) is not None:
        choices.picks()[question] = picked
        return True
    return False


def show_lesson_bar(page: str) -> None:
    if page == "vote":
        return
    if not (name := linked("lesson", Clicked(default=""))):
        if ROOM.showing and not is_lecturer():
            with st.container(key="invitation"):
                page_link("vote", _("A lesson is on. Follow it, and vote"))
        return
    try:
        lesson = find_lesson(name)
    except LabError as error:
        forget("lesson", "beat")
        st.warning(worded(error))
        return
    if remembered("beat") is not None and st.query_params.get("beat") not in (None, spelling(remembered("beat"))):
        follow_the_link("lang", "present", "figure")  # the browser's Back button changed the URL
    last = 2 * len(lesson.steps)
    beat = linked("beat", Clicked("", numbers(range(last + 1)), 0, always=True))
    step, revealed = lesson.steps[min(beat, last - 1) // 2], beat % 2 == 1
    if beat == last:
        place, text = lesson.title, _("Now try these yourself.") if lesson.exercises else _("That was the last step.")
    else:
        place = place_in(lesson, beat // 2)
        if revealed and step.choices and is_lecturer():
            place += f" · {step.question}"
        text = step.explanation if revealed else _("Predict: {question}").format(question=step.question)
    question = name, beat // 2
    if is_lecturer():
        ROOM.show(Showing(question, len(step.choices), revealed) if beat < last else None)
    in_place = step.veiled and page == step.address(revealed)[0]
    veiled = beat < last and not revealed and in_place
    with st.container(key="lesson_bar", horizontal=True, vertical_alignment="center", gap="small"):
        st.html(
            f'<div class="lesson" role="status"><small>{escape(place)}</small><p>{escape(text)}</p></div>'
            + _NO_HEADING
            + (_VEIL if veiled else "")
        )
        back = st.button(_("Back"), key="back", disabled=beat == 0)
        forward = st.button(
            _("Finish") if beat == last else _("Next") if revealed else _("Reveal"), key="next", type="primary"
        )
        end = st.button(_("End"), key="end_lesson", type="tertiary")
        if step.choices and beat < last:
            with st.container(key="choices", horizontal=True, gap="small"):
                forward = _show_choices(step, question, revealed) or forward
    if end or (forward and beat == last):
        if is_lecturer():
            ROOM.show(None)
        forget("lesson", "beat")
        st.rerun()
    if (forward and veiled) or (back and revealed and in_place):
        rerun_with(beat=beat + forward - back)  # keeps whatever the class has changed on the page
    if forward or back:
        open_beat(name, beat + forward - back)


def report_unused_settings() -> None:
    """Call after the page is drawn, since the valid choices can depend on the model and the sentence."""
    line, settings = st.session_state.pop("expected", (0, {}))
    for key, value in settings.items():
        if (taken := remembered(key)) is None or spelling(taken) != value:
            problem = _("this view has no setting '{key}'") if taken is None else _("'{key}' cannot be '{value}' here")
            message = _("The lesson's step at line {number}: {problem}.").format(
                number=line, problem=problem.format(key=key, value=value)
            )
            st.toast(plain(message), icon=":material/warning:", duration="infinite")
