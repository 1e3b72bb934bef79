"""The laboratory. Start it with `streamlit run app/main.py`, or with `attnlab app`."""

import streamlit as st

from attnlab.i18n import _
from attnlab.ui.chart import load_plotly
from attnlab.ui.frame import apply_styles, plain_errors
from attnlab.ui.links import keep_history_short, page_file

st.set_page_config(page_title="Attention Lab", page_icon="🔬", layout="wide", initial_sidebar_state=260)
apply_styles()
with st.container(key="unseen"):
    load_plotly()
    keep_history_short()

titles = {
    "figure_1": _("Figure 1"),  # the first is the home page
    "heads": _("Heads"),
    "scaling": _("Scaling (√d_k)"),
    "positions": _("Positions"),
    "masks": _("Masks"),
    "residuals": _("Residuals"),
    "schedule": _("Schedule and smoothing"),
    "train": _("Train"),
    "runs": _("Runs"),
}
with plain_errors():
    st.navigation([st.Page(page_file(name), title=title) for name, title in titles.items()], expanded=True).run()
