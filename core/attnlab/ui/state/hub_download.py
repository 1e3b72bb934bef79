"""Asking before a download."""

import streamlit as st

from attnlab.i18n import _
from attnlab.subjects.hub import downloading, files
from attnlab.views.markdown import plain


@st.cache_data(ttl=600, max_entries=32, show_spinner=False)
def _sizes(name: str) -> dict[str, int]:
    return downloading.vetted_sizes(name)


def require_download(model: str) -> None:
    """Returns only if `model` is on this machine."""
    if (name := files.hub_name(model)) is None or files.is_path(name) or files.local_copy(name):
        return
    with st.spinner(_("Asking Hugging Face…")):
        sizes = _sizes(name)
    size = sum(sizes.values()) / 1e6
    notice = _("{name} is not on this machine yet. It is {size:,.0f} MB to download, once. Then it works offline.")
    st.info(plain(notice.format(name=name, size=size)))
    if st.button(
        _("Download {size:,.0f} MB").format(size=size),
        key=f"download {name}",
        type="primary",
        icon=":material/download:",
    ):
        bar, text = st.progress(0.0), _("{done:,.0f} of {size:,.0f} MB")
        downloading.download(name, sizes, lambda share: bar.progress(share, text.format(done=share * size, size=size)))
        st.rerun()
    st.stop()
