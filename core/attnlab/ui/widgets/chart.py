"""A Plotly chart that updates in place, takes clicks, and can be swept by a slider.

`st.plotly_chart` builds a new chart whenever its figure changes, so a live one would blink at every update.
"""

from collections.abc import Callable
from typing import Any

# Plotly uses pandas if it is in `sys.modules`, even while another visitor's thread is halfway through importing it.
import pandas  # noqa: F401
import plotly.graph_objects as go
import plotly.io
import streamlit as st

from attnlab.figures import in_browser
from attnlab.figures.panels import Spec
from attnlab.i18n import _
from attnlab.ui.shell.stage import on_stage, presenting
from attnlab.ui.shell.streamlit_dom import fill
from attnlab.ui.state.links import set_linked
from attnlab.views.blocks import Sweep

_JAVASCRIPT = fill(in_browser.SCRIPT) + "export default showChart;"
_EMPTY = go.Figure(go.Scatter(), {"template": "none"})


def load_plotly() -> None:
    """Streamlit's own copy of Plotly arrives with its first chart, and then sets `window.Plotly`."""
    st.plotly_chart(_EMPTY)


def chart(
    figure: Spec,
    key: str,
    on_click: Callable[[int], None] | None = None,
    sweep: Sweep[Any] | tuple[Sweep[Any], ...] | None = None,
) -> None:
    """`on_click` is a callback, and gets the index of the bar that was clicked."""
    if not on_stage(key):
        return
    content = {**figure, "template": in_browser.TEMPLATE}
    sweeps = sweep if isinstance(sweep, tuple) else (sweep,) if sweep else ()
    sliders = [
        {
            "label": each.label,
            "prefix": f"{each.key} " if isinstance(sweep, tuple) else "",
            "values": list(map(str, each.captions)),
            "captions": list(each.captions.values()),
            "value": str(next(value for value in each.captions if value == each.value)),  # 2.0 is the frame "2"
        }
        for each in sweeps
    ]

    seen = st.session_state.setdefault("clicks_seen", {})

    def clicked() -> None:
        if on_click and (event := st.session_state[key].get("clicked")):
            # Each event also brings the clicks before it, which are numbered so that none counts twice.
            for number, index in event["clicks"]:
                if number > seen.get(key, 0):
                    seen[key] = number
                    on_click(index)

    def released() -> None:
        if event := st.session_state[key].get("released"):
            set_linked(**{each.key: value for each, value in zip(sweeps, event["values"], strict=False)})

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
            "clickable": on_click is not None,
            "sweeps": sliders,
            "missing": _(
                "The chart library has not loaded. Reload the page. If that does not help, run `attnlab doctor`, which "
                "checks Streamlit's version."
            ),
        },
        on_clicked_change=clicked,
        on_released_change=released,
    )
