"""Writing a lesson by clicking: adding the view on screen, and editing and reordering steps."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from html import escape

import streamlit as st

from attnlab.course.lessons import Lesson, Step, items
from attnlab.course.lessons.drafting import Draft, revealing
from attnlab.course.lessons.writing import lesson_text
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.outputs import OLD
from attnlab.ui.shell.frame import plain_errors
from attnlab.ui.shell.lesson_bar import open_beat
from attnlab.ui.state.lessons import find_lesson, new_lesson, own_lessons, rewrite_lesson
from attnlab.ui.state.links import page_link, set_linked, view_on_screen
from attnlab.views.contents import titles
from attnlab.views.markdown import plain


def _fields(draft: Draft) -> Draft:
    title = st.text_input(_("Title of the step"), draft.title)
    left, right = st.columns(2)
    question = left.text_area(
        _("Question"), draft.question, placeholder=_("Leave it empty for a step that only shows.")
    )
    choices = right.text_area(_("Choices: one on each line, with a star before the right one"), draft.choices)
    explanation = st.text_area(_("Reveal"), draft.explanation, height=68)
    with st.expander(_("Text and notes"), expanded=bool(draft.text or draft.notes) or not draft.title):
        left, right = st.columns(2)
        text = left.text_area(_("Text to show. A line between dollar signs is a formula"), draft.text)
        notes = right.text_area(_("Notes that only you see"), draft.notes)
    return Draft(title, text, question, choices, explanation, notes)


def _editable() -> dict[str, Lesson]:
    found = {}
    for name in (each for each in own_lessons() if OLD not in each):
        with suppress(LabError):  # the page Lessons shows what is wrong with it
            found[name] = find_lesson(name)
    return found


def _added(name: str, message: str) -> None:
    set_linked(lesson_in_hand=name, step_added=message)
    st.rerun()


def _add_view(page: str, settings: dict[str, str]) -> None:
    mine = _editable()
    names = [*mine, ""]
    labels = {name: each.title for name, each in mine.items()} | {"": _("A new lesson")}
    paths = own_lessons()
    newest = max(mine, key=lambda each: paths[each].stat().st_mtime, default="")
    last, (left, right) = st.session_state.get("lesson_in_hand"), st.columns(2)
    name = left.selectbox(_("Lesson"), names, names.index(last if last in names else newest), labels.__getitem__)
    title = "" if name else right.text_input(_("Title of the lesson"), _("My lesson")).strip() or _("My lesson")
    with plain_errors():
        if (
            name
            and (asking := (lesson := mine[name]).steps[-1]).question
            and asking.page == page
            and asking.settings != settings
        ):
            label = _("Show this view when “{step}” is revealed").format(step=asking.title)
            if st.button(plain(label)):
                rewrite_lesson(name, replace(lesson, steps=[*lesson.steps[:-1], revealing(asking, settings)]))
                _added(name, _("“{step}” now reveals this view.").format(step=asking.title))
        with st.form("new_step", border=False, enter_to_submit=False):
            draft = _fields(Draft(titles()[page]))
            is_sent = st.form_submit_button(_("Add the step"), type="primary")
        if is_sent:
            step = draft.applied_to(Step("", page, settings))
            if name:
                rewrite_lesson(name, replace(mine[name], steps=[*mine[name].steps, step]))
            name = name or new_lesson(Lesson(title, "", [step], []))
            _added(name, _("The step is added to “{lesson}”.").format(lesson=find_lesson(name).title))


def offer_to_add() -> None:
    label = _("Add this view to a lesson")
    if st.button(label, key="add_view", type="tertiary", icon=":material/playlist_add:"):
        st.dialog(label, width="large")(_add_view)(*view_on_screen())
    if message := st.session_state.pop("step_added", None):
        st.toast(plain(message), icon=":material/check:")
    if (name := st.session_state.get("lesson_in_hand")) in own_lessons():
        page_link("lessons", _("Edit the lesson"), edit=name)


def _save(name: str, lesson: Lesson) -> None:
    before = find_lesson(name)
    rewrite_lesson(name, lesson)
    st.session_state.setdefault(f"undo {name}", []).append(before)
    st.rerun()


def _edit_step(step: Step, save: Callable[[Step], None]) -> None:
    has_picture = any(each.kind == "picture" for each in step.items)
    with st.form("edited_step", border=False, enter_to_submit=False):
        draft = _fields(Draft.of(step))
        file = st.file_uploader(_("Add a picture"), max_upload_size=7)
        description = st.text_input(_("What the picture shows, for those who cannot see it"))
        drops = has_picture and st.checkbox(_("Remove this step's earlier pictures"))
        is_sent = st.form_submit_button(_("Save"), type="primary")
    if is_sent:
        with plain_errors():
            step = draft.applied_to(step)
            shown = [each for each in step.items if not (drops and each.kind == "picture")]
            if file:
                named = f"{file.name.replace('|', ' ')} | {description}"
                shown.append(items.picture(named, lambda _name: file.getvalue(), False))
            save(replace(step, items=tuple(shown)))


def _edit_head(name: str, lesson: Lesson) -> None:
    with st.form("lesson_head", border=False, enter_to_submit=False):
        title, summary = (
            st.text_input(_("Title of the lesson"), lesson.title),
            st.text_input(_("Summary"), lesson.summary),
        )
        listed = st.text_area(_("Exercises, with an empty line between them"), "\n\n".join(lesson.exercises))
        is_sent = st.form_submit_button(_("Save"), type="primary")
    if is_sent:
        exercises = [each.strip() for each in listed.split("\n\n") if each.strip()]
        with plain_errors():
            _save(name, replace(lesson, title=title.strip() or lesson.title, summary=summary, exercises=exercises))


def _step_row(name: str, lesson: Lesson, at: int) -> None:
    step, before, after = lesson.steps[at], lesson.steps[:at], lesson.steps[at + 1 :]

    def save(steps: Sequence[Step]) -> None:
        _save(name, replace(lesson, steps=list(steps)))

    with st.container(border=True, horizontal=True, vertical_alignment="center", key=f"row step {at}"):
        place = titles().get(step.address(False)[0], "") if step.page else _("Slide")
        st.html(f"<b>{at + 1}. {escape(step.title)}</b> · {place}<br>{escape(step.question)}")
        button = partial(st.button, type="tertiary")
        if button(_("Up"), f"up {at}", disabled=not before):
            save([*before[:-1], step, before[-1], *after])
        if button(_("Down"), f"down {at}", disabled=not after):
            save([*before, after[0], step, *after[1:]])
        if button(_("Delete"), f"delete {at}", disabled=not (before or after)):
            save([*before, *after])
        if button(_("Show"), f"show {at}"):
            open_beat(name, 2 * at)
        if st.button(_("Edit"), f"edit {at}"):
            st.dialog(_("Edit"), width="large")(_edit_step)(step, lambda edited: save([*before, edited, *after]))


def show_editor(name: str) -> None:
    lesson, undoable = find_lesson(name), st.session_state.get(f"undo {name}")
    set_linked(lesson_in_hand=name)
    st.html(f"<b style='font-size:1.3rem'>{escape(lesson.title)}</b><br>{escape(lesson.summary)}")
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button(label := _("Title and exercises")):
            st.dialog(label, width="large")(_edit_head)(name, lesson)
        if st.button(label := _("Add a slide")):
            st.dialog(label, width="large")(_edit_step)(
                Step(""), lambda step: _save(name, replace(lesson, steps=[*lesson.steps, step]))
            )
        if st.button(_("Undo"), disabled=not undoable) and undoable:
            rewrite_lesson(name, undoable.pop())
            st.rerun()
        st.download_button(_("Download the text file"), lesson_text(lesson), f"lesson-{name}.md", on_click="ignore")
        page_link("lessons", _("All lessons"))
    for at in range(len(lesson.steps)):
        _step_row(name, lesson, at)
    st.caption(
        _("Every change is saved. To add a step, set any page up, and press “Add this view to a lesson” at its foot.")
    )
