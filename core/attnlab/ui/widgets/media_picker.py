"""In place of the sentence's box: an example, an upload, the camera or the microphone."""

from pathlib import Path

import streamlit as st

from attnlab.data.media import MediaFile
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.ui.shell.frame import worded
from attnlab.ui.state.links import Scope, declare, forget, keys_of, linked, set_linked
from attnlab.ui.state.visitors import visitor
from attnlab.ui.widgets.declared import Menu
from attnlab.views.models import OpenModel, chosen_media


def _chosen() -> None:
    forget(*keys_of(Scope.TEXT))


def _store(key: str) -> None:
    if file := st.session_state[key]:
        try:
            set_linked(media=visitor().store_upload([(file.name, file.getvalue())]), own_media=False)
        except LabError as error:
            st.session_state["media_refused"] = error
        _chosen()


def pick_media(opened: OpenModel) -> MediaFile:
    declare("media", [Scope.MODEL])
    name, seeing = linked("media", str(opened.examples[0].source), always=True), opened.subject.reads == "patches"
    titles = {
        "grace_hopper": "Grace Hopper",
        "clock_and_mug": _("A clock and a mug"),
        "a_sentence": _("A sentence"),
        "with_pauses": _("Counting, and a title"),
    }
    names = {str(each.source): titles[Path(each.source).stem] for each in opened.examples}
    uploaded = visitor().uploaded_files(name)
    with st.container(horizontal=True, vertical_alignment="center", key="sentence-media"):
        Menu(_("Example"), labelled=False).draw(
            "media", {name: Path(uploaded[0]).name if uploaded else name} | names, "", _chosen
        )
        label = _("Your own picture") if seeing else _("Your own sound")
        with st.popover(label, icon=":material/upload:", key="own_media", on_change="rerun"):
            if st.session_state["own_media"]:
                _offer(seeing)
    if refusal := st.session_state.pop("media_refused", None):
        st.error(worded(refusal))
    return chosen_media(opened, name, uploaded)


def _offer(seeing: bool) -> None:
    label = (
        _("JPEG, PNG, WebP, GIF, TIFF or BMP") if seeing else _("A sound file of up to 30 seconds, such as WAV or MP3")
    )
    most = visitor().most_upload_bytes // 10**6
    st.file_uploader(label, key="media_file", max_upload_size=most, on_change=_store, args=("media_file",))
    if not seeing:
        st.audio_input(_("Or record"), key="media_taken", on_change=_store, args=("media_taken",))
    elif st.toggle(_("Use the camera")):
        st.camera_input(_("Take a picture"), key="media_taken", on_change=_store, args=("media_taken",))
    st.caption(
        _(
            "It is stored on the computer that runs the lab, and goes nowhere else. A browser offers the camera and "
            "the microphone only on that computer, or over HTTPS."
        )
    )
