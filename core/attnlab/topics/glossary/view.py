"""The glossary, with a box to search it."""

from html import escape

from attnlab.figures.tables import table_html
from attnlab.i18n import _
from attnlab.topics.glossary.terms import terms
from attnlab.views.blocks import Html, Notice, View, Widget
from attnlab.views.link import Link


def _letters(text: str) -> str:
    """So that "warm-up" finds "Warmup"."""
    return "".join(filter(str.isalnum, text.casefold()))


def question() -> str:
    return _("What does that word mean?")


def view(link: Link) -> View:
    word = link.get("term").strip()
    yield Widget("term")
    found = [(term, meaning) for term, meaning in terms().items() if _letters(word) in _letters(term + meaning)]
    found.sort(key=lambda each: _letters(word) not in _letters(each[0]))  # its own entry comes first
    if found:
        rows = ([f"<b>{escape(term)}</b>", escape(meaning)] for term, meaning in found)
        yield Html(table_html("spaced terms", [_("Term"), _("Meaning")], rows))
    else:
        yield Notice(_("No entry mentions “{word}”.").format(word=word))
