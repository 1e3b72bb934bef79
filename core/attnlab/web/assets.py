"""The renderer's script, its styles and its words."""

from functools import cache
from pathlib import Path
from typing import Any

from attnlab.figures import in_browser
from attnlab.figures.player import player_css, player_script
from attnlab.i18n import _
from attnlab.topics.glossary.spellings import entries
from attnlab.web.nodes import as_json

_FOLDER = Path(__file__).parent


def beside(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


@cache
def renderer_script() -> str:
    """Defines `drawFrame`. The player and the chart are wrapped in functions, so that their names cannot clash."""
    return (
        f"const createPlayer = (() => {{{player_script()}\nreturn createPlayer}})();\n"
        f"const {{showChart, saveChart, saveFile}} = "
        f"(() => {{{in_browser.SCRIPT}\nreturn {{showChart, saveChart, saveFile}}}})();\n"
        f"const CHART = {as_json({'markup': in_browser.HTML, 'template': in_browser.TEMPLATE})};\n"
        + "".join(map(beside, ("controls.js", "terms.js", "renderer.js")))
    )


def renderer_css() -> str:
    return beside("renderer.css") + in_browser.CSS + player_css()


def glossary() -> list[tuple[str, str, list[str]]]:
    """As `explainTerms` takes it."""
    return [(each.term, each.meaning, each.spellings) for each in entries()]


def renderer_words() -> dict[str, Any]:
    return {
        "terms": glossary(),
        "settings": _("Settings"),
        "add": _("Add…"),
        "remove": _("Remove"),
        **in_browser.words(),
    }
