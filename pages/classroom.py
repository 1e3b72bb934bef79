"""How a class joins, and where the lecturer gives the key."""

from html import escape

import streamlit as st

from attnlab.i18n import _
from attnlab.ui.shell.frame import answer
from attnlab.ui.shell.sharing import qr_html
from attnlab.ui.state.visitors import classroom_address, may_give_key, offer_key, visitor

st.title(_("How does the class join?"), anchor=False)
answer(_("Join the same network as this machine, then scan the code or type the address."))
address = classroom_address() or ""
large = f'<p style="font-size:2.4rem;font-weight:700;margin:0">{escape(address)}</p>'
st.html(f'<div class="joining" style="text-align:center">{qr_html(address, "380px")}{large}</div>')
if visitor().unlimited:
    st.success(_("You are the lecturer in this browser. You see every run, and have no limits."))
elif not may_give_key():
    st.caption(
        _(
            "Are you the lecturer? Open this page on the machine that runs the lab, or over HTTPS. "
            "Here, others on the network could read your key."
        )
    )
else:
    typed = st.text_input(
        _("The lecturer's key"),
        type="password",
        key="typed_key",
        width=400,
        on_change=lambda: offer_key(st.session_state["typed_key"]),
    )
    if typed:
        st.error(_("That is not the key. It is printed in the terminal where the app was started."))
