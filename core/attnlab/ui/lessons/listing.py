"""The list of lessons, and loading one's own."""

from dataclasses import replace
from functools import partial
from html import escape

import streamlit as st

from attnlab.course import lessons
from attnlab.course.lessons.reading import uploaded_lesson
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.outputs import OLD
from attnlab.ui.lessons.files import offer_files, offer_votes
from attnlab.ui.shell.frame import answer, worded
from attnlab.ui.shell.lesson_bar import start_lesson
from attnlab.ui.state.lessons import find_lesson, new_lesson, own_lessons, store_lesson
from attnlab.ui.state.links import go_to, set_linked
from attnlab.views.markdown import plain


def show_choice(name: str, own: bool) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center", key=f"row lesson {name}"):
        try:
            lesson = find_lesson(name)
        except LabError as error:  # edited on disk since it was loaded
            st.error(worded(error))
            return
        if own and st.session_state.get("removing") == name:
            st.warning(plain(_("Remove “{name}”? The lab's copy of its file is deleted.").format(name=lesson.title)))
            st.button(_("Remove for good"), type="primary", on_click=own_lessons()[name].unlink, args=(True,))
            st.button(_("Keep it"), on_click=partial(set_linked, removing=None))
            return
        steps = _("Steps: {count}").format(count=len(lesson.steps))
        if OLD in name:
            steps += " · " + _("Earlier version {number}").format(number=escape(name.rpartition(OLD)[2]))
        st.html(f"<b style='font-size:1.15rem'>{escape(lesson.title)}</b> · {steps}<br>{escape(lesson.summary)}")
        if own:
            st.button(_("Remove…"), key=f"remove {name}", type="tertiary", on_click=partial(set_linked, removing=name))
        if st.button(_("Edit") if own else _("Copy and edit"), key=f"edit {name}", type="tertiary"):
            go_to(
                "lessons",
                edit=name if own else new_lesson(replace(lesson, title=_("{name}: my copy").format(name=lesson.title))),
            )
        offer_files(name, lesson)
        offer_votes(name, lesson)
        if st.button(_("Start"), key=f"start {name}", type="primary", icon=":material/play_arrow:"):
            start_lesson(name)


def show_list() -> None:
    answer(
        _(
            "Each takes about ten minutes. A step opens a real page, asks the class to predict, and reveals what was "
            "measured."
        )
    )
    listed, uploads = st.container(key="lesson_list"), st.session_state.setdefault("lessons_loaded", 0)
    st.caption(
        _(
            "A clicker, the arrow keys, or Page Down and Page Up go forward and back. “Present”, at the top right, "
            "makes it all large."
        )
    )
    with st.expander(_("Load a lesson of your own"), expanded=bool(uploads)):
        label = _("A text file like the one below, with its pictures")
        if chosen := st.file_uploader(label, None, True, f"lesson_file {uploads}", max_upload_size=10):
            try:
                lesson, file = uploaded_lesson(files := {each.name: each.getvalue() for each in chosen})
                store_lesson(lesson, file, files[file])
                set_linked(loaded=lesson, removing=None)
                st.session_state["lessons_loaded"] += 1
                st.rerun()
            except LabError as error:
                st.error(worded(error))
        st.caption(_("The easiest way to write one is “Add this view to a lesson”, at the foot of any page."))
        example = lessons.shipped_path("scaling").read_text(encoding="utf-8")
        st.download_button(_("Download this example"), example, "lesson.md", on_click="ignore")
        st.code(example, language=None, wrap_lines=True, height=260)
    with listed:
        if loaded := st.session_state.pop("loaded", None):
            st.success(plain(_("“{name}” is loaded, and stands in this list.").format(name=loaded.title)))
            for remark in loaded.remarks:
                st.warning(plain(remark))
        for name in (*own_lessons(), *lessons.SHIPPED):
            show_choice(name, own=name not in lessons.SHIPPED)
