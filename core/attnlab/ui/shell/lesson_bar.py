"""The lesson bar, above whichever page a step opens. A question has two beats: asking, and the answer."""

from html import escape
from typing import NoReturn

import streamlit as st

from attnlab.classroom.votes import ROOM, Question, Showing
from attnlab.course.lessons import Lesson, Step
from attnlab.errors import LabError
from attnlab.i18n import _, language
from attnlab.ui.shell import choices
from attnlab.ui.shell.frame import worded
from attnlab.ui.shell.stage import presenting
from attnlab.ui.shell.step_lines import show_lines
from attnlab.ui.shell.streamlit_dom import fill
from attnlab.ui.state.lessons import find_lesson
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
from attnlab.web.assets import beside

_NO_HEADING = fill("<style>ST_ELEMENT:has(h1) {position: absolute; opacity: 0; pointer-events: none}</style>")
_VEIL = fill(
    f"<style>{beside('veil.css')} .veiled :is(ST_CAPTION, ST_MARKDOWN, [class*=st-key-claim-])"
    ":not(.st-key-cells *) {visibility: hidden}</style>"
).replace(".veiled", ".st-key-page")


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
    if visitor().unlimited:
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


def _beat_in(lesson: Lesson) -> int:
    if remembered("beat") is not None and st.query_params.get("beat") not in (None, spelling(remembered("beat"))):
        follow_the_link("lang", "present", "figure")  # the browser's Back button changed the URL
    return linked("beat", Clicked("", numbers(lesson.beats), 0, always=True))


def _lead(showing: Showing | None) -> None:
    """The class's phones follow the lecturer, and so does the lecturer's window of notes."""
    if visitor().unlimited:
        ROOM.show(showing)


def _show_step(lesson: Lesson, beat: int, is_veiled: bool) -> None:
    step, revealed = lesson.steps[beat // 2], beat % 2 == 1
    place = place_in(lesson, beat // 2) + f" · {step.question}" * (revealed and bool(step.choices) and is_lecturer())
    text = step.explanation if revealed else _("Predict: {question}").format(question=step.question)
    with st.container(key="step", gap=None):
        st.html(f'<div class="lesson"><small>{escape(place)}</small></div>' + _NO_HEADING + _VEIL * is_veiled)
        if step.page:  # beside a page, the answer takes the place of the question and its text
            show_lines([each for each in step.shown(False) if each.kind != "text" or not revealed])
        if step.question:
            st.html(f'<div class="lesson" role="status"><p>{escape(text)}</p></div>')
        if step.page and revealed:
            show_lines([each for each in step.items if each.with_answer])


def _show_notes(step: Step) -> None:
    """Not in a presentation, whose screen the class sees."""
    if step.notes and visitor().unlimited and not presenting():
        with st.popover(_("Notes"), type="tertiary"):
            st.text(step.notes)
            st.link_button(_("Open the notes in a window of their own"), f"lessons?notes=true&lang={language()}")


def show_lesson_bar(page: str) -> None:
    if page == "vote":
        return
    if not (name := linked("lesson", Clicked(default=""))):
        if ROOM.showing and not visitor().unlimited:
            with st.container(key="invitation"):
                page_link("vote", _("A lesson is on. Follow it, and vote"))
        return
    try:
        lesson = find_lesson(name)
    except LabError as error:
        forget("lesson", "beat")
        st.warning(worded(error))
        return
    beat, beats = _beat_in(lesson), lesson.beats
    ended, revealed, question = beat == beats[-1], beat % 2 == 1, (name, beat // 2)
    step = Step("") if ended else lesson.steps[beat // 2]
    _lead(None if ended else Showing(question, len(step.choices), revealed))
    in_place = step.veiled and page == step.address(revealed)[0]
    with st.container(key="lesson_bar", horizontal=True, vertical_alignment="center", gap="small"):
        if ended:
            text = _("That was the last step.")
            st.html(f'<div class="lesson"><small>{escape(lesson.title)}</small><p>{text}</p></div>' + _NO_HEADING)
        else:
            _show_step(lesson, beat, in_place and not revealed)
        _show_notes(step)
        back = st.button(_("Back"), key="back", disabled=beat == 0)
        onward = _("Finish") if ended else _("Reveal") if step.question and not revealed else _("Next")
        forward = st.button(onward, key="next", type="primary")
        end = st.button(_("End"), key="end_lesson", type="tertiary")
        if step.choices:
            with st.container(key="choices", horizontal=True, gap="small"):
                forward = _show_choices(step, question, revealed) or forward
    if end or (forward and ended):
        _lead(None)
        forget("lesson", "beat")
        st.rerun()
    if forward or back:
        following = beats[max(0, beats.index(beat) + forward - back)]
        if in_place and following // 2 == beat // 2:
            rerun_with(beat=following)  # keeps whatever the class has changed on the page
        open_beat(name, following)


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
