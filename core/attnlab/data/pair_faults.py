"""Signs that a machine's translation is unfit to learn from. They hold for any pair of languages."""

import re
from collections import Counter

from attnlab.data.literals import differences, without_addresses
from attnlab.data.text import UNKNOWN_MARK
from attnlab.i18n import _

LENGTH_RATIO, SHORT_BYTES = 2.5, 12  # in UTF-8, where a Chinese sentence is about as long as its English
COPIED_SHARE, FEWEST_WORDS = 0.6, 2

_WORD = re.compile(r"[^\W\d_]+")
_REPEAT = re.compile(r"(\D{2,30}?)\1{2}")


def fault_names() -> dict[str, str]:
    return {
        "unreadable": _("the teacher cannot read the sentence, as it is too long or has unknown characters"),
        "empty": _("the translation is empty"),
        "unknown": _("the translation has a character that the teacher cannot write"),
        "numbers": _("a number or an address changed"),
        "length": _("one side is far longer than the other"),
        "repeats": _("the translation repeats itself"),
        "copied": _("most words were left untranslated"),
    }


def _is_copied(source: str, target: str) -> bool:
    """Names and addresses are meant to be copied, so only other words in lower case count."""
    words = Counter(word for word in _WORD.findall(without_addresses(source)) if word.islower())
    kept = words & Counter(_WORD.findall(target))
    return words.total() >= FEWEST_WORDS and kept.total() > COPIED_SHARE * words.total()


def fault_of(source: str, target: str) -> str | None:
    """A key of `fault_names`."""
    shorter, longer = sorted(len(side.encode()) + SHORT_BYTES for side in (source, target))
    found = {
        "empty": not target,
        "unknown": UNKNOWN_MARK in target,
        "numbers": any(differences(source, target)),
        "length": longer > LENGTH_RATIO * shorter,
        "repeats": _REPEAT.search(target + " ") and not _REPEAT.search(source + " "),
        "copied": _is_copied(source, target),
    }
    return next(filter(found.get, found), None)
