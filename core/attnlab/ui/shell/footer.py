"""The end of every page: its section of the paper, and the page to read next."""

import streamlit as st

from attnlab.ui.state.links import page_link
from attnlab.views.contents import next_page, paper_link, titles


def show_footer(page: str) -> None:
    if page not in titles():
        return
    with st.container(key="footer", horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
        label, address = paper_link(page)
        st.page_link(address, label=label, icon=":material/article:")
        page_link(*next_page(page))
