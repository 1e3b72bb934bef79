"""A Plotly chart that updates in place, takes clicks, and can be swept by a slider.

`st.plotly_chart` builds a new chart whenever its figure changes, so a live one would blink at every update.
"""

# Plotly uses pandas if it is in `sys.modules`, even while another visitor's thread is halfway through importing it.
import pandas  # noqa: F401
import plotly.graph_objects as go
import plotly.io
import streamlit as st

from attnlab.figures import in_browser
from attnlab.ui.shell.stage import on_stage, presenting
from attnlab.ui.shell.streamlit_dom import fill
from attnlab.ui.state.links import change, set_linked
from attnlab.views.blocks import Chart

_JAVASCRIPT = fill(in_browser.SCRIPT) + "export default showChart;"
_EMPTY = go.Figure(go.Scatter(), {"template": "none"})


def load_plotly() -> None:
    """Streamlit's own copy of Plotly arrives with its first chart, and then sets `window.Plotly`."""
    st.plotly_chart(_EMPTY)


def chart(block: Chart) -> None:
    figure, key = block.figure, block.key
    if not on_stage(key):
        return
    content = {**figure, "template": in_browser.TEMPLATE}
    seen = st.session_state.setdefault("clicks_seen", {})

    def clicked() -> None:
        if block.click and (event := st.session_state[key].get("clicked")):
            # Each event also brings the clicks before it, which are numbered so that none counts twice.
            for number, index in event["clicks"]:
                if number > seen.get(key, 0):
                    seen[key] = number
                    change(block.click(index))

    def released() -> None:
        if event := st.session_state[key].get("released"):
            set_linked(**{each.key: value for each, value in zip(block.sweeps, event["values"], strict=False)})

    # Registered at each call, since Streamlit keeps components for each runtime and this module can outlive one.
    st.components.v2.component(
        "attnlab_chart", html=in_browser.HTML, css=in_browser.CSS, js=_JAVASCRIPT, isolate_styles=False
    )(
        key=key,
        data={
            "seen": seen.get(key, 0),
            "figure": plotly.io.json.to_json_plotly(content),
            "height": figure["layout"]["height"],
            "stage": presenting(),
            "clickable": block.click is not None,
            "sweeps": block.sliders(),
            "name": key,
            "words": in_browser.words(),
        },
        on_clicked_change=clicked,
        on_released_change=released,
    )
