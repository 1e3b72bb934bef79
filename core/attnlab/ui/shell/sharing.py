"""Sharing the view on screen as a link, as a QR code, and as an iframe for a course page."""

from html import escape
from urllib.parse import urlsplit

import segno
import streamlit as st

from attnlab.i18n import _
from attnlab.site.pages import LEFT_OUT, iframe_of
from attnlab.topics import Topic
from attnlab.ui.shell.frame import plain_errors
from attnlab.ui.state.links import view_on_screen
from attnlab.ui.state.visitors import classroom_address
from attnlab.views.addresses import USUAL_APP, in_the_app, on_a_site, site_root


def app_address() -> str:
    """In a classroom, the one that students can reach."""
    here = urlsplit(st.context.url or USUAL_APP)
    return classroom_address() or f"{here.scheme}://{here.netloc}/{st.get_option('server.baseUrlPath').strip('/')}"


def qr_html(address: str, size: str) -> str:
    try:
        code = segno.make(address, micro=False).png_data_uri(scale=11, border=3)
    except segno.DataOverflowError:
        return "<p>" + _("This link is too long for a QR code.") + "</p>"
    look = f"width:{size};max-width:100%;image-rendering:pixelated"
    return f'<img src="{code}" alt="{escape(_("QR code of the link"))}" style="{look}">'


def typed_site(key: str) -> str | None:
    """A box that keeps its text from page to page."""
    typed = st.text_input(
        _("Your site, if you have one"), st.session_state.get("site", ""), key=key, placeholder="https://…"
    )
    st.session_state["site"] = typed
    return site_root(typed) if typed.strip() else None


def _share(page: str, settings: dict[str, str]) -> None:
    with plain_errors():
        site = typed_site("shared_site") if page not in LEFT_OUT else None
        address = on_a_site(site, page, settings) if site else in_the_app(app_address(), page, settings)
        st.code(address, language=None, wrap_lines=True)
        st.html(qr_html(address, "220px"))
        if site:
            st.code(
                iframe_of(on_a_site(site, page, settings | {"embed": "true"}), Topic(page).question()),
                language=None,
                wrap_lines=True,
            )
        elif not classroom_address():
            st.caption(
                _(
                    "This link opens only where the app runs. For others, give the address of a site from “attnlab "
                    "site”."
                )
            )


def show_share() -> None:
    """A dialog, since a popover at the page's foot has no room on a phone."""
    if st.button(label := _("Share"), key="share", icon=":material/share:", type="tertiary"):
        st.dialog(label)(_share)(*view_on_screen())
