"""The blocks that take a click, a text or a file."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.ui.shell.frame import worded
from attnlab.ui.state.links import change, go_to, rerun_with
from attnlab.ui.state.visitors import visitor
from attnlab.ui.widgets.downloads import save_button
from attnlab.views import blocks


def material(icon: str | None) -> str | None:
    return icon and f":material/{icon}:"


def draw_input(block: blocks.Block) -> None:
    match block:
        case blocks.Button(label, settings, "", then):
            st.button(label, on_click=lambda: change({**settings, **then()}), **_looks(block))
        case blocks.Button(label, settings, page):
            if st.button(label, **_looks(block)):
                go_to(page, **settings)
        case blocks.File(label, name, make):
            save_button(label, make, name, **_looks(block) | {"key": block.key or f"save {name}"})
        case blocks.Action(label, run, aside):
            # Not in a callback: that would run before a setting that was typed just before the click is read.
            if st.button(label, **_looks(block)) and not block.disabled:
                _act(run, aside)
        case blocks.Form(label, key, text, button, submit):
            with st.form(key, border=False), st.container(horizontal=True, vertical_alignment="bottom"):
                typed, submitted = st.text_input(label, text), st.form_submit_button(button)
            if submitted:
                _act(partial(submit, typed), aside=True)
        case blocks.Tick(label, key, ticked, ticking, disabled):
            if st.session_state.get(key) != ticked:
                st.session_state[key] = ticked  # only then, or it would undo a click that is on its way
            st.checkbox(
                label,
                key=key,
                on_change=lambda: change(ticking(st.session_state[key])),
                disabled=disabled,
                label_visibility="collapsed",
            )
        case blocks.Upload():
            _upload(block)


def _looks(button: blocks.Pressable) -> dict[str, Any]:
    looks = {"key": button.key, "type": button.look, "icon": material(button.icon), "help": button.help}
    return looks | {"disabled": button.disabled, "width": "stretch" if button.wide else "content"}


def _act(run: Callable[[], blocks.Values | blocks.Pointer | None], aside: bool) -> None:
    try:
        outcome = run()
    except LabError as error:
        if not aside:
            raise
        st.toast(worded(error))
        return
    if isinstance(outcome, blocks.Pointer):
        go_to(outcome.page, **outcome.settings)
    rerun_with(**outcome or {})


def _upload(block: blocks.Upload) -> None:
    def store(key: str) -> None:
        given = st.session_state[key]
        if files := given if isinstance(given, list) else [given] if given else []:
            try:
                change(block.stored(visitor().store_upload([(each.name, each.getvalue()) for each in files])))
            except LabError as error:
                st.session_state[f"{block.key} refused"] = worded(error)

    most, taken = visitor().most_upload_bytes // 10**6, f"{block.key} taken"
    st.file_uploader(
        block.label,
        key=block.key,
        accept_multiple_files=block.takes == "files",
        max_upload_size=most,
        on_change=store,
        args=(block.key,),
    )
    if block.takes == "sound":
        st.audio_input(_("Or record"), key=taken, on_change=store, args=(taken,))
    elif block.takes == "picture" and st.toggle(_("Use the camera")):
        st.camera_input(_("Take a picture"), key=taken, on_change=store, args=(taken,))
    if refusal := st.session_state.pop(f"{block.key} refused", None):
        st.error(refusal)
