"""Sentences as HTML: glossed, and with their differences marked."""

import string
from collections.abc import Iterable, Mapping, Sequence
from html import escape

from attnlab.analysis.tokens import differing, split_words
from attnlab.data.text import LINE_END, WORD_START
from attnlab.figures.style import ACCENT

CSS = f"""<style>
.sentences {{display:flex; flex-wrap:wrap; gap:2px 28px; align-items:baseline}}
.sentence {{display:flex; gap:10px; align-items:baseline; font-size:21px; line-height:1.2; min-width:0}}
.sentence.minor {{font-size:16px}}
.sentence > small {{font-size:14px; opacity:.8; white-space:nowrap}}
.sentence > div {{max-height:5.5em; overflow-y:auto; overflow-wrap:anywhere}}
.sentence .word {{display:inline-flex; flex-direction:column; align-items:center; vertical-align:top}}
.sentence .word i {{font-size:14px; opacity:.8; padding:0 2px}}
mark.differs {{background:{ACCENT}40; color:inherit; border-bottom:3px solid {ACCENT}}}
</style>"""


def percent(share: float) -> str:
    """Writes 0% and 100% only for exactly 0 and 1."""
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def shaded_html(tokens: Sequence[str], depths: Iterable[float], tips: Sequence[str]) -> str:
    """Running text, in which each piece is shaded from 0 to 1."""
    spans = (
        f'<span title="{escape(tip)}" style="background:{ACCENT}{round(190 * min(1, max(0, depth))):02x};'
        'white-space:pre-wrap">'
        f"{escape(token.replace(WORD_START, ' '))}</span>" + ("<br>" if token.endswith(LINE_END) else "")
        for token, depth, tip in zip(tokens, depths, tips, strict=True)
    )
    return "".join(spans)


def _bare(word: str) -> str:
    return word.strip(string.punctuation + "„“ ")


def marked(text: str, differs: bool) -> str:
    return f'<mark class="differs">{escape(text)}</mark>' if differs else escape(text)


def words_html(text: str, glosses: Mapping[str, str] | None = None, against: str | None = None) -> str:
    """A gloss stands under each word that has one. Words that `against` lacks are marked."""
    words, others = (split_words(each, glosses or ()) for each in (text, text if against is None else against))
    marks = differing(*([_bare(word) or word.strip() for word in each] for each in (words, others)))
    parts = []
    for word, differs in zip(words, marks, strict=True):
        gloss = (glosses or {}).get(_bare(word).lower())
        shown = marked(word.strip(), differs)
        parts.append(f'<span class="word"><span>{shown}</span><i>{escape(gloss)}</i></span>' if gloss else shown)
        parts.append(" " if word.endswith(" ") else "")
    return "".join(parts)


def sentence_html(
    caption: str, text: str, glosses: Mapping[str, str] | None = None, against: str | None = None, minor: bool = False
) -> str:
    words = words_html(text, glosses, against)
    return f'<div class="sentence{" minor" if minor else ""}"><small>{escape(caption)}</small><div>{words}</div></div>'


def sentences_html(sentences: Sequence[str], given: bool = False) -> str:
    """A lesson's veil leaves those in sight that are `given`."""
    return f'{CSS}<div class="sentences{" given" * given}">{"".join(sentences)}</div>'
