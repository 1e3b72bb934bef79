"""Upload boxes whose result is a link key."""

from pathlib import Path

import streamlit as st

from attnlab.i18n import _
from attnlab.topics.heads.corpus_view import KEYS, Uploads
from attnlab.ui.state.links import forget, remembered, rerun_with
from attnlab.ui.state.visitors import visitor
from attnlab.ui.widgets.corpus_reading import pick_reading
from attnlab.views.markdown import plain


def _upload_box(label: str, several: bool) -> str | None:
    given = st.file_uploader(label, accept_multiple_files=several, max_upload_size=visitor().most_upload_bytes // 10**6)
    files = given if isinstance(given, list) else [given] if given else []
    return visitor().store_upload([(each.name, each.getvalue()) for each in files]) if files else None


def show_uploads(uploads: Uploads) -> None:
    # Its key changes with its job, so that it closes after an upload.
    title = _("Gold alignments") if uploads.sentences else _("Your own sentences")
    with st.popover(title, icon=":material/upload:", key=f"uploads {len(uploads.sentences)} {len(uploads.links)}"):
        if not uploads.sentences:
            if upload := _upload_box(
                _("Sentences, one a line; or a table of pairs; or two files that match line by line"), True
            ):
                forget(*KEYS[1:])
                rerun_with(sentences=upload, links="")
        elif uploads.links:
            label = plain(_("Remove {files}").format(files=Path(uploads.links[0]).name))
            st.button(label, key="remove links", on_click=forget, args=("links",))
        elif upload := _upload_box(_("Gold alignments for those pairs, such as 0-0 1-2 (optional)"), False):
            rerun_with(links=upload, attention="cross", trait="aer_predicted")
    if uploads.sentences:
        pick_reading(uploads.sentences, KEYS, _drop_stale_links, may_lack_target=True)


def _drop_stale_links() -> None:
    if not remembered(KEYS.upload):
        forget("links")
