"""What Streamlit runs for each visitor, at each click."""

import sys

import streamlit as st

from attnlab.ui.shell.first_picture import show_first_picture

st.set_page_config(page_title="Attention Lab", page_icon="🔬", layout="wide", initial_sidebar_state=260)
meanwhile = st.empty()
if is_starting := "torch" not in sys.modules:
    show_first_picture(meanwhile)
try:
    from attnlab.ui.shell.every_page import show_page  # which takes seconds, the first time

    show_page()
finally:
    if is_starting:
        meanwhile.empty()
