"""The scripts that play a tour in a browser. Nothing here imports PyTorch."""

from functools import cache
from pathlib import Path

from attnlab.figures.scripts import d3_script


@cache
def player_script() -> str:
    """Defines `createPlayer`. d3 is loaded into a constant, not onto `window`."""
    d3 = f"const d3 = {{}}; (function (exports, module) {{\n{d3_script()}\n}})(d3, {{}});\n"
    return d3 + "".join(_beside(name) for name in ("layout.js", "sheets.js", "painting.js", "player.js"))


@cache
def player_css() -> str:
    return _beside("player.css")


def _beside(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
