"""How a browser draws a figure, in the app and on the static site alike."""

from pathlib import Path

from attnlab.figures.style import FONT_SIZE

# Defines `showChart`.
SCRIPT = "".join(Path(__file__).with_name(name).read_text(encoding="utf-8") for name in ("stacking.js", "chart.js"))
HTML = (
    "<p class='lab-missing' role='alert' hidden></p><div class='lab-frame'><div class='lab-plot'></div></div>"
    "<div class='lab-sweeps'></div>"
)
CSS = """
.lab-plot :is(.xaxislayer-above, .yaxislayer-above, .barlayer, .infolayer, .textpoint) text {
  fill: var(--st-text-color) !important}
.lab-plot[data-clickable] .nsewdrag {cursor: pointer !important}
.lab-sweeps {display: flex; flex-wrap: wrap; gap: 0 24px}
.lab-sweep {flex: 1 1 260px; display: flex; gap: 12px; align-items: center; font-variant-numeric: tabular-nums}
.lab-sweep output {min-width: 7.5em; font-weight: 600; white-space: nowrap}
.lab-sweep input {flex: 1; min-width: 0; height: 32px; accent-color: var(--st-primary-color); cursor: grab}
"""
_AXIS = {"gridcolor": "rgba(128,128,128,.25)", "zerolinecolor": "rgba(128,128,128,.5)", "automargin": True}
# Transparent or translucent colours, so that one template suits both the light and the dark theme.
TEMPLATE = {
    "layout": {
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "font": {"family": "Source Sans, sans-serif", "size": FONT_SIZE},
        "legend": {"bgcolor": "rgba(0,0,0,0)"},
        "hoverlabel": {"bgcolor": "white", "font": {"color": "black", "size": FONT_SIZE}},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}
