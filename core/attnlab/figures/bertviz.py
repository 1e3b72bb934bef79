"""BertViz's head view and model view, as pages that need no network.

BertViz would fetch require.js, d3 and jQuery from a CDN, and writes tokens unescaped into its script. So this
module uses only BertViz's scripts, and supplies the libraries and the escaped data itself.
"""

import html
import json
from collections.abc import Sequence

from attnlab.analysis.maps import AttentionMaps
from attnlab.errors import LabError
from attnlab.figures.scripts import d3_script, package_script
from attnlab.figures.style import text_width
from attnlab.i18n import _

ALL_LAYERS_UP_TO = 40
MOST_WEIGHTS = 300_000  # about 2 MB
MAX_LINES = 70_000  # BertViz draws an SVG line for every weight of a layer

_PAGE = """<!doctype html><meta charset="utf-8">
<body style="margin:0;padding:10px;background:white;color:black;font:16px Helvetica,Arial,sans-serif">
<div id="bertviz" style="{style}">{menu}<div id="vis"></div></div>
<script>{d3}</script><script>{jquery}</script>
<script>const require = {{config() {{}}}}, requirejs = (names, draw) => draw(jQuery, d3);</script>
<script>{script}</script></body>"""


def layers_that_fit(maps: AttentionMaps, layer: int) -> list[int]:
    """All layers of a short sentence, and only `layer` of a longer one."""
    if maps.weights[0].size > MAX_LINES:
        raise LabError(
            _(
                "BertViz would draw {lines:,} lines for this text, and its limit here is {limit:,}. Shorten the text."
            ).format(lines=maps.weights[0].size, limit=MAX_LINES)
        )
    fits = max(maps.weights.shape[2:]) <= ALL_LAYERS_UP_TO and maps.weights.size <= MOST_WEIGHTS
    return list(range(maps.layers)) if fits else [layer]


def head_view(maps: AttentionMaps, layer: int) -> str:
    script = package_script("bertviz", "head_view.js")
    script = script.replace("BOXWIDTH = 110", f"BOXWIDTH = {max(_label_width(maps, 9), 22 * maps.heads - 200)}")
    script = script.replace("MATRIX_WIDTH = 115", "MATRIX_WIDTH = 260")
    menu = "<label>" + html.escape(_("Layer")) + ' <select id="layer"></select></label>'
    return _page(script, maps, layers_that_fit(maps, layer), {"layer": layer, "heads": None}, menu, "zoom:1.15")


def model_view(maps: AttentionMaps, layer: int) -> str:
    width = _label_width(maps, 8)
    script = package_script("bertviz", "model_view.js").replace("DETAIL_BOX_WIDTH = 80", f"DETAIL_BOX_WIDTH = {width}")
    script = script.replace("DETAIL_WIDTH = 300", f"DETAIL_WIDTH = {2 * width + 140}")
    # BertViz's own sizes suit twelve heads in a notebook, and would show half of our layers.
    layers = layers_that_fit(maps, layer)
    row_height = max(2.0, min(12.0, 330 / len(layers) / max(maps.weights.shape[2:])))
    script = script.replace("7 * (12 / config.totalHeads)", f"{row_height:.2f}").replace(
        "DIV_WIDTH = 970", "DIV_WIDTH = 930"
    )
    options = {"display_mode": "light", "include_heads": list(range(maps.heads)), "total_heads": maps.heads}
    return _page(script, maps, layers, options, "", "")


def _label_width(maps: AttentionMaps, pixels_a_character: int) -> int:
    return min(260, max(80, 12 + pixels_a_character * max(map(text_width, maps.queries + maps.keys))))


def _page(
    script: str, maps: AttentionMaps, layers: Sequence[int], options: dict[str, object], menu: str, style: str
) -> str:
    weights = maps.weights[list(layers)].astype(float).round(4).tolist()
    parameters = {
        "attention": [{"name": None, "attn": weights, "left_text": maps.queries, "right_text": maps.keys}],
        "default_filter": "0",
        "root_div_id": "bertviz",
        "include_layers": list(layers),
        **options,
    }
    data = json.dumps(parameters, separators=(",", ":")).replace("<", "\\u003c")
    return _PAGE.format(
        style=style,
        menu=menu,
        d3=d3_script(),
        jquery=package_script("xstatic.pkg.jquery", "data/jquery.slim.min.js"),
        script=script.replace("PYTHON_PARAMS", data, 1),  # the placeholder occurs again in a comment
    )
