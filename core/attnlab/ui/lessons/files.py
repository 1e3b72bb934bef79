"""The files that a lesson can be saved as, and its votes."""

from collections.abc import Iterator
from functools import partial
from string import ascii_uppercase

import streamlit as st

from attnlab.classroom.votes import ROOM
from attnlab.course.lessons import SHIPPED, Lesson
from attnlab.course.lessons.writing import lesson_text
from attnlab.i18n import _, language
from attnlab.outputs import as_csv
from attnlab.site.recording import Workshop
from attnlab.ui.shell.frame import plain_errors
from attnlab.ui.shell.sharing import app_address, typed_site
from attnlab.ui.state.visitors import is_lecturer, visitor
from attnlab.ui.widgets.downloads import save_button
from attnlab.views.markdown import plain


@st.cache_data(max_entries=4, ttl=600, show_spinner=False)
def _page(_lesson: Lesson, content: str, code: str) -> bytes:
    from attnlab.site.document import lesson_file

    return lesson_file(_lesson)


def _offline_copy(lesson: Lesson) -> bytes:
    with st.spinner(_("Drawing every step…")):
        return _page(lesson, repr(lesson), language())


def _deck(name: str, lesson: Lesson, site: str | None) -> bytes:
    from attnlab.courseware.slides import deck_of, live_views

    address = live_views(app_address(), site, name if name in SHIPPED else None)
    with st.spinner(_("Drawing every step…")):
        return deck_of(lesson, address, Workshop(), lambda note: st.warning(plain(note)))


def _votes(name: str, lesson: Lesson) -> Iterator[list[object]]:
    for index, step in enumerate(lesson.steps):
        for at, count in enumerate(ROOM.counts((name, index), len(step.choices))):
            yield [
                index + 1,
                step.title,
                step.question,
                ascii_uppercase[at],
                step.choices[at],
                int(at in step.right),
                count,
            ]


def offer_votes(name: str, lesson: Lesson) -> None:
    if is_lecturer() and any(row[-1] for row in _votes(name, lesson)):
        table = as_csv(["step", "title", "question", "letter", "choice", "right", "votes"], _votes(name, lesson))
        st.download_button(_("Votes (CSV)"), table, f"votes-{name}.csv", key=f"votes {name}", on_click="ignore")


def offer_files(name: str, lesson: Lesson) -> None:
    with st.popover(_("Download"), key=f"files {name}", type="tertiary", on_change="rerun"), plain_errors():
        if not st.session_state[f"files {name}"]:
            return
        st.download_button(_("The text file"), lesson_text(lesson), f"lesson-{name}.md", on_click="ignore")
        if (
            visitor().unlimited or name in SHIPPED
        ):  # a student's own lesson could name any model, and any amount of work
            save_button(
                _("A page that works offline (HTML)"),
                partial(_offline_copy, lesson),
                f"lesson-{name}.html",
                f"save {name}",
            )
        if visitor().unlimited:
            site = typed_site(f"site {name}")
            save_button(
                _("Slides (PowerPoint)"), partial(_deck, name, lesson, site), f"lesson-{name}.pptx", f"deck {name}"
            )
