"""Who is at this browser. Outside a classroom, that is always the machine's owner."""

import os
import re
import secrets

import streamlit as st

from attnlab.classroom.access import Access
from attnlab.classroom.keys import (
    CLASSROOM_ADDRESS,
    KEY_COOKIE,
    PRIVATE_HEADER,
    VISITOR_COOKIE,
    classroom_key,
    digest,
    proves,
)
from attnlab.classroom.student import Student

_COOKIE_DAYS = 30


def classroom_address() -> str | None:
    return os.environ.get(CLASSROOM_ADDRESS, "") if classroom_key() else None


def may_give_key() -> bool:
    """Only where it does not cross the network in the clear."""
    return PRIVATE_HEADER in st.context.headers


def _token(cookie: str) -> str:
    """A new cookie reaches the server only after a reload, so the session holds it too."""
    if cookie not in st.session_state:
        sent = st.context.cookies.get(cookie)
        st.session_state[cookie] = (
            sent if isinstance(sent, str) and re.fullmatch("[0-9a-f]{64}", sent) else secrets.token_hex(32)
        )
    return st.session_state[cookie]


def visitor() -> Access:
    if not (key := classroom_key()) or (may_give_key() and proves(_token(KEY_COOKIE), key)):
        return Access()
    return Student(voter())


def voter() -> str:
    """This browser, for as long as it keeps its cookie."""
    return digest(_token(VISITOR_COOKIE))[:24]


def is_lecturer() -> bool:
    return classroom_address() is not None and visitor().unlimited


def offer_key(typed: str) -> None:
    st.session_state[KEY_COOKIE] = digest(typed.strip().lower())


def keep_cookies() -> None:
    if classroom_address() is not None:
        lasting = f"path=/; max-age={_COOKIE_DAYS * 86_400}; SameSite=Strict"
        names = (VISITOR_COOKIE, KEY_COOKIE) if visitor().unlimited else (VISITOR_COOKIE,)
        secure = '(location.protocol === "https:" ? "; Secure" : "")'
        script = "".join(f'document.cookie = "{name}={_token(name)}; {lasting}" + {secure};' for name in names)
        st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)
