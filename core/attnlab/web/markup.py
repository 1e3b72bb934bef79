"""HTML for the blocks that are not interactive."""

import base64
import re
from functools import lru_cache
from html import escape

from markdown_it import MarkdownIt

from attnlab.data.uploads import by_name
from attnlab.figures.tables import table_html
from attnlab.i18n import worded
from attnlab.views.blocks import Audio, Block, Caption, Command, Finding, Html, Meter, Notice, Table, Text

_HOLE = "\ufdd0"  # placeholder for a formula: a Unicode noncharacter, so real text does not contain it
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


def math_html(latex: str, display: str = "inline") -> str:
    from latex2mathml.converter import convert  # slow to import in a browser, and few views need it

    return convert(latex, display=display)


@lru_cache(maxsize=500)
def from_markdown(text: str, inline: bool = False) -> str:
    """Supports Streamlit's formulas and badges. User text cannot inject either, because `plain` escapes it."""
    if text.startswith("$$\n"):
        return math_html(text.strip("$\n"), "block")
    parts = re.split(r"(?<!\\)\$(.+?)\$", re.sub(r":material/\w+:", "", text))
    formulas, render = iter(parts[1::2]), _MARKDOWN.renderInline if inline else _MARKDOWN.render
    markup = re.sub(_HOLE, lambda _hole: math_html(next(formulas, "?")), render(_HOLE.join(parts[::2])))
    return re.sub(r":([a-z]+(?:-badge)?)\[([^\]]*)\]", r'<span class="\1">\2</span>', markup)


def html_of(block: Block) -> str:
    """Returns "" for a block that needs more than HTML."""
    match block:
        case Finding(text):
            return f'<p class="answer">{escape(text)}</p>'
        case Text(markdown):
            return from_markdown(markdown)
        case Caption(markdown):
            return f'<div class="aside">{from_markdown(markdown)}</div>'
        case Notice(text, level):
            return f'<p class="notice {level}">{escape(by_name(worded(text, {})))}</p>'
        case Table(columns):
            rows = zip(*columns.values(), strict=True)
            cells = ([f"{each:.2f}" if isinstance(each, float) else str(each) for each in row] for row in rows)
            return table_html("sortable", [f"<button>{escape(name)}</button>" for name in columns], cells)
        case Meter(text, share):
            return f'<label>{from_markdown(text, True)} <progress value="{share:.3f}"></progress></label>'
        case Html(markup):
            return markup
        case Command(text):
            return f'<pre tabindex="0">{escape(text)}</pre>'
        case Audio(wav):
            return f'<audio controls src="data:audio/wav;base64,{base64.b64encode(wav).decode()}"></audio>'
    return ""
