"""A lesson step's choices: buttons for a single learner, or the vote count and result bars for a class."""

from collections.abc import Sequence
from html import escape
from string import ascii_uppercase

import streamlit as st

from attnlab.classroom.votes import ROOM, Question
from attnlab.course.lessons import Step
from attnlab.i18n import _
from attnlab.ui.state.visitors import classroom_address
from attnlab.views.markdown import plain

POLL_SECONDS = 2


def picks() -> dict[Question, int]:
    return st.session_state.setdefault("picks", {})


def lettered(step: Step) -> list[str]:
    return [f"{letter} · {choice}" for letter, choice in zip(ascii_uppercase, step.choices, strict=False)]


def pick(step: Step, question: Question, wide: bool = False) -> int | None:
    """Draws the buttons, and returns the index of the choice that was just clicked."""
    pressed = [
        st.button(plain(label), key=f"choice {question} {at}", width="stretch" if wide else "content")
        for at, label in enumerate(lettered(step))
    ]
    return pressed.index(True) if any(pressed) else None


def show_outcome(step: Step, picked: int | None, counts: Sequence[int] = ()) -> None:
    """The right choice gets a ✓ as well as a colour. If there are votes, each choice gets a bar."""
    items, votes = [], sum(counts)
    for at, label in enumerate(lettered(step)):
        mark, look = ("✓", "right") if at in step.right else ("✗", "wrong") if at == picked else ("", "")
        bar = ""
        if votes:
            share = counts[at] / votes
            bar = f'<span class="bar"><i style="width:{80 * share:.1f}%"></i> {counts[at]} ({share:.0%})</span>'
        items.append(f'<span class="choice {look}">{escape(label)} {mark}</span>{bar}')
    if picked is not None:
        verdict = _("You were right.") if picked in step.right else _("Not this time.")
        items.append(f"<b>{verdict}</b>")
    st.html(f'<div class="choices {"bars" if votes else ""}">{"".join(items)}</div>')


@st.fragment(run_every=POLL_SECONDS)
def show_count(step: Step, question: Question) -> None:
    """Shows only the total, since bars would sway students who have not voted yet."""
    listed = "".join(f'<span class="choice">{escape(label)}</span>' for label in lettered(step))
    count = _("Votes: {count}").format(count=sum(ROOM.counts(question, len(step.choices))))
    where = _("Vote at {address}").format(address=f"{classroom_address()}/vote")
    st.html(f'<div class="choices">{listed}<b>{count}</b><span>{escape(where)}</span></div>')
