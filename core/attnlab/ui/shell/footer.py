"""The end of every page: its section of the paper, ways to pass it on, and the page to read next."""

import streamlit as st

from attnlab.topics import pages
from attnlab.ui.lessons.editing import offer_to_add
from attnlab.ui.shell.sharing import show_share
from attnlab.ui.state.links import page_link
from attnlab.views.contents import next_page, paper_link, titles


def show_footer(page: str) -> None:
    if page not in titles():
        return
    with st.container(key="footer", horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
        label, address = paper_link(page)
        st.page_link(address, label=label, icon=":material/article:")
        if page in pages():
            show_share()
            offer_to_add()
        page_link(*next_page(page))
