"""Guided lessons: ours, and the lecturer's own."""

import streamlit as st

from attnlab.i18n import _
from attnlab.ui.lessons.editing import show_editor
from attnlab.ui.lessons.listing import show_list
from attnlab.ui.lessons.teaching import follow_with_notes, show_end, show_slide
from attnlab.ui.state.lessons import find_lesson, own_lessons
from attnlab.ui.state.links import remembered
from attnlab.ui.state.visitors import visitor

with_notes = st.query_params.get("notes") == "true" and visitor().unlimited
st.title(_("Notes") if with_notes else _("What shall we learn today?"), anchor=False)
name, beat = remembered("lesson"), remembered("beat")
lesson = find_lesson(name) if name else None
if with_notes:
    follow_with_notes()
elif lesson and beat == lesson.beats[-1]:
    show_end(name, lesson)
elif lesson and not (step := lesson.steps[beat // 2]).page:
    show_slide(step, revealed=beat % 2 == 1)
elif (edited := st.query_params.get("edit")) in own_lessons():
    show_editor(str(edited))
else:
    show_list()
