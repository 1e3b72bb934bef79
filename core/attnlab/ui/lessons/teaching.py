"""What the page Lessons shows during a lesson: a plain slide, the end, and the lecturer's notes."""

from functools import partial
from html import escape

import streamlit as st

from attnlab.classroom.votes import ROOM
from attnlab.course.lessons import Lesson, Step
from attnlab.i18n import _
from attnlab.ui.lessons.files import offer_votes
from attnlab.ui.shell.choices import POLL_SECONDS, picks, show_outcome
from attnlab.ui.shell.frame import answer, plain_errors
from attnlab.ui.shell.lesson_bar import open_beat, place_in
from attnlab.ui.shell.step_lines import show_lines
from attnlab.ui.state.lessons import find_lesson
from attnlab.views.markdown import plain


def show_slide(step: Step, revealed: bool) -> None:
    with st.container(key="slide", gap=None):
        st.html(f"<h2>{escape(step.title)}</h2>")
        show_lines(step.shown(revealed), "plain-slide")


def _show_score(name: str, lesson: Lesson) -> None:
    """A question that was passed over counts as missed."""
    picked = {at: picks().get((name, at)) for at, step in enumerate(lesson.steps) if step.choices}
    if all(each is None for each in picked.values()):
        return
    missed = [at for at, each in picked.items() if each not in lesson.steps[at].right]
    score = _("You got {right} of {count} right.").format(right=len(picked) - len(missed), count=len(picked))
    st.html(f'<p class="score">{score}</p>')
    if missed:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(_("Look at these again:"))
            for at in missed:
                if st.button(plain(f"{at + 1}. {lesson.steps[at].title}"), key=f"again {at}"):
                    open_beat(name, 2 * at)


def show_end(name: str, lesson: Lesson) -> None:
    with st.container(key="slide"):
        _show_score(name, lesson)
        offer_votes(name, lesson)
        if lesson.exercises:
            answer(_("Now try these yourself."))
            listed = "".join(f"<li>{escape(each)}</li>" for each in lesson.exercises)
            st.html(f"<ol class='exercises'>{listed}</ol>")


@partial(st.fragment, run_every=POLL_SECONDS)
def follow_with_notes() -> None:
    """For the laptop's own screen, while the projector shows the lesson in another window."""
    if not (showing := ROOM.showing):
        answer(_("Start a lesson in another window. This one follows it, with each step's notes and answer."))
        return
    with plain_errors():
        lesson = find_lesson(showing.question[0])
        step = lesson.steps[index := min(showing.question[1], len(lesson.steps) - 1)]
        st.html(
            f'<div class="lesson"><small>{escape(place_in(lesson, index))}</small><p>{escape(step.notes)}</p></div>'
        )
        st.text(step.question)
        show_outcome(step, None, ROOM.counts(showing.question, len(step.choices)))
        st.text(step.explanation)
        for following in lesson.steps[index + 1 : index + 2]:
            st.caption(plain(_("Next: {page}").format(page=following.title)))
