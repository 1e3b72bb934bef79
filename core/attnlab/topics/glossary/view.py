"""The glossary, with a box to search it."""

from html import escape

from attnlab.figures.tables import table_html
from attnlab.i18n import _
from attnlab.topics.glossary.spellings import entries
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
    wanted = _letters(word)
    found = [each for each in entries() if wanted in _letters(" ".join([each.term, each.meaning, *each.spellings]))]
    found.sort(key=lambda each: wanted not in map(_letters, each.spellings))  # its own entry comes first
    if found:
        rows = (
            [f"<b>{escape(each.term)}</b><i hidden>{escape(' '.join(each.spellings))}</i>", escape(each.meaning)]
            for each in found
        )
        yield Html(table_html("spaced terms", [_("Term"), _("Meaning")], rows))
    else:
        yield Notice(_("No entry mentions “{word}”.").format(word=word))
