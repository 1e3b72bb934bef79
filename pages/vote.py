"""A student's phone: it follows the lecturer's step, and votes once on each."""

from html import escape

import streamlit as st

from attnlab.classroom.access import Access
from attnlab.classroom.votes import ROOM, Showing
from attnlab.i18n import _
from attnlab.ui.shell.choices import POLL_SECONDS, lettered, pick, picks, show_outcome
from attnlab.ui.shell.frame import answer, plain_errors
from attnlab.ui.shell.lesson_bar import place_in
from attnlab.ui.shell.step_lines import show_lines
from attnlab.ui.state.lessons import find_lesson
from attnlab.ui.state.links import page_link
from attnlab.ui.state.visitors import voter


def show_step(showing: Showing) -> None:
    question, lesson = showing.question, find_lesson(showing.question[0], Access())  # the lecturer's own too
    step = lesson.steps[index := min(question[1], len(lesson.steps) - 1)]
    st.html(f'<div class="lesson"><small>{escape(place_in(lesson, index))}</small></div>')
    show_lines(step.shown(showing.revealed))
    st.html(f'<div class="lesson"><p>{escape(step.question)}</p></div>')
    if showing.revealed or not step.question:
        if step.choices:
            show_outcome(step, picks().get(question), ROOM.counts(question, len(step.choices)))
        answer(step.explanation)
        if step.page:
            page, settings = step.address(revealed=True)
            page_link(page, _("Try it yourself"), **settings)
    elif step.choices and ROOM.may_vote(question, voter()):
        if (choice := pick(step, question, wide=True)) is not None:
            if ROOM.vote(question, voter(), choice):
                picks()[question] = choice
            st.rerun()
        st.caption(_("You have one vote, and no one can see which was yours."))
    elif ROOM.has_voted(question, voter()):
        st.success(_("Your vote is counted. Wait for the answer."))
        if question in picks():
            st.html(f'<span class="choice">{escape(lettered(step)[picks()[question]])}</span>')
    else:
        st.caption(_("There is no vote now. Think it over, and wait for the answer."))


@st.fragment(run_every=POLL_SECONDS)
def follow() -> None:
    with plain_errors():
        if showing := ROOM.showing:
            show_step(showing)
        else:
            answer(_("Keep this page open. When the lecturer starts a lesson, its question appears here."))


st.title(_("What do you predict?"), anchor=False)
follow()
