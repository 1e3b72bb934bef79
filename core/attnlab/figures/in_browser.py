"""How a browser draws a figure, in the app and on the static site alike."""

from pathlib import Path

from attnlab.figures.style import FONT_SIZE
from attnlab.i18n import _

# Defines `showChart`.
SCRIPT = "".join(
    Path(__file__).with_name(name).read_text(encoding="utf-8") for name in ("stacking.js", "saving.js", "chart.js")
)
HTML = (
    "<p class='lab-missing' role='alert' hidden></p><div class='lab-frame'><div class='lab-plot' role='img'></div>"
    "<details class='lab-save'><summary>⤓</summary><div><button>SVG</button><button>PDF</button><button>PNG</button>"
    "<button>CSV</button></div></details></div>"
    "<div class='lab-sweeps'></div>"
)
CSS = """
.lab-plot :is(.xaxislayer-above, .yaxislayer-above, .barlayer, .infolayer, .textpoint) text {
  fill: var(--st-text-color) !important}
.lab-plot[data-clickable] .nsewdrag {cursor: pointer !important}
.lab-frame {position: relative}
.lab-save {position: absolute; top: 0; right: 0; z-index: 3; display: flex; flex-direction: column; align-items: end}
.lab-save summary {list-style: none; cursor: pointer; width: 24px; line-height: 24px; text-align: center;
  border-radius: 5px; background: var(--st-background-color); border: 1px solid #8886}
.lab-save div {display: flex; gap: 3px; margin-top: 3px}
.lab-save button {font: inherit; padding: 2px 8px; color: var(--st-text-color); background: var(--st-background-color);
  border: 1px solid #888; border-radius: 5px; cursor: pointer}
@media (hover: hover) {.lab-frame:not(:hover, :focus-within) .lab-save:not([open]) {opacity: 0}}
@media print {.lab-save {display: none}}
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


def words() -> dict[str, str]:
    missing = _("The chart library has not loaded. Reload the page.")
    return {"save": _("Save this chart"), "chart": _("Chart"), "missing": missing}
