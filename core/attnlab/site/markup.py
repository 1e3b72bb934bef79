"""HTML for the blocks that are not interactive."""

import base64
import re
from html import escape

from latex2mathml.converter import convert
from markdown_it import MarkdownIt

from attnlab.figures.tables import table_html
from attnlab.views.blocks import Audio, Block, Caption, Command, Document, Finding, Grid, Html, Notice, Text

_HOLE = "\ufdd0"  # placeholder for a formula: a Unicode noncharacter, so real text does not contain it
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


def _from_markdown(text: str) -> str:
    """Supports Streamlit's formulas and badges. User text cannot inject either, because `plain` escapes it."""
    parts = re.split(r"(?<!\\)\$(.+?)\$", re.sub(r":material/\w+:", "", text))
    formulas = iter(parts[1::2])
    markup = re.sub(_HOLE, lambda _hole: convert(next(formulas, "?")), _MARKDOWN.render(_HOLE.join(parts[::2])))
    return re.sub(r":([a-z]+(?:-badge)?)\[([^\]]*)\]", r'<span class="\1">\2</span>', markup)


def html_of(block: Block) -> str:
    """Returns "" for buttons and links, which work only in the app."""
    match block:
        case Finding(text):
            return f'<p class="answer">{escape(text)}</p>'
        case Text(markdown):
            return _from_markdown(markdown)
        case Caption(markdown):
            return f'<div class="aside">{_from_markdown(markdown)}</div>'
        case Notice(text):
            return f'<p class="notice">{escape(text)}</p>'
        case Grid(rows):
            return table_html("", [], (list(row.values()) for row in rows))
        case Html(markup):
            return markup
        case Document(markup):
            return f'<iframe height="600" srcdoc="{escape(markup)}"></iframe>'
        case Command(text):
            return f"<pre>{escape(text)}</pre>"
        case Audio(wav):
            return f'<audio controls src="data:audio/wav;base64,{base64.b64encode(wav).decode()}"></audio>'
    return ""
