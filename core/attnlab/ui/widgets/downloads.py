"""A button that makes a file, and then saves it."""

import mimetypes
import secrets
from collections.abc import Callable
from typing import Any

import streamlit as st

from attnlab.ui.shell.frame import plain_errors

_CLICK_IT = """<script>(function press(tries) {
    const button = document.querySelector(".st-key-NAME button");
    if (button) button.click();
    else if (tries) setTimeout(press, 50, tries - 1);
})(200)</script>"""


def save_button(label: str, make: Callable[[], bytes], file: str, key: str, **looks: Any) -> None:
    """Streamlit's own button saves what was true before the click, and cannot say why it fails."""
    if st.button(label, key=key, **looks):
        with plain_errors():
            content, name = make(), f"unseen-{secrets.token_hex(4)}"
            with st.container(key=name):
                st.download_button("⤓", content, file, mimetypes.guess_type(file)[0], on_click="ignore")
                st.html(_CLICK_IT.replace("NAME", name), unsafe_allow_javascript=True)
