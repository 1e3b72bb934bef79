"""What Streamlit runs for each visitor, at each click."""

import streamlit as st

from attnlab.ui.state.starting import wait_until_prepared

st.set_page_config(page_title="Attention Lab", page_icon="🔬", layout="wide", initial_sidebar_state=260)
wait_until_prepared()

from attnlab.ui.shell.every_page import show_page  # noqa: E402

show_page()
