"""The controls at the top right of every page: the language, and presentation mode."""

import threading
from functools import cache
from pathlib import Path

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from attnlab.i18n import LANGUAGES, _, known_language, language, read_language_from
from attnlab.ui.shell import stage
from attnlab.ui.shell.streamlit_dom import fill
from attnlab.ui.state.links import linked, remembered, set_linked
from attnlab.ui.state.models import choose_model
from attnlab.views.controls import Menu
from attnlab.views.models import DEFAULT_MODELS
from attnlab.web.assets import beside, glossary
from attnlab.web.nodes import as_json

_SCRIPT = fill(Path(__file__).with_name("browser.js").read_text(encoding="utf-8"))
_thread = threading.local()


def _visitors_language() -> str:
    """Read from the session, since a fragment reruns without page.py. Cached per thread, since calls are many."""
    if not hasattr(_thread, "language"):
        if not get_script_run_ctx(suppress_warning=True):
            return "en"
        _thread.language = remembered("lang") or "en"
    return _thread.language


def choose_language() -> None:
    """Call before any text is drawn."""
    read_language_from(_visitors_language)
    if (asked := st.query_params.get("lang")) and asked not in LANGUAGES:
        st.query_params["lang"] = known_language(asked)
    _thread.language = code = linked("lang", Menu("", LANGUAGES, "en", always=False))
    tag = "zh-Hans" if code == "zh" else code
    st.html(f'<script>document.documentElement.lang = "{tag}"</script>', unsafe_allow_javascript=True)


@cache
def _terms_script(code: str) -> str:
    return "{" + fill(beside("terms.js")) + f"explainTerms({as_json(glossary())})}}"


def start_browser_script() -> None:
    for script in (_SCRIPT, _terms_script(language())):
        st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)


def _language_changed() -> None:
    if remembered("model") == DEFAULT_MODELS[remembered("lang")]:
        choose_model(DEFAULT_MODELS[st.session_state["lang"]])


def show_toolbar() -> None:
    with st.container(
        key="tools", horizontal=True, vertical_alignment="center", gap="small", width="content", wrap=False
    ):
        if stage.presenting():
            buttons = {"back_figure": (_("Back"), "left", -1), "next_figure": (_("Next"), "right", 1)}
            if st.query_params.get("lesson"):  # the lesson bar has its own Back and Next
                buttons = {"next_figure": (_("Next figure"), "right", 1)}
            for key, (label, side, count) in buttons.items():
                icon = f":material/chevron_{side}:"
                st.button(label, key=key, type="tertiary", icon=icon, on_click=stage.step, args=(count,))
            st.button(
                _("Leave"),
                key="leave",
                type="tertiary",
                icon=":material/fullscreen_exit:",
                on_click=lambda: set_linked(present=False),
            )
            return
        st.button(_("Present"), type="tertiary", icon=":material/fullscreen:", on_click=stage.start_presenting)
        st.selectbox(
            "Language / 语言",
            list(LANGUAGES),
            format_func=LANGUAGES.__getitem__,
            key="lang",
            on_change=_language_changed,
            label_visibility="collapsed",
            width=120,
        )
