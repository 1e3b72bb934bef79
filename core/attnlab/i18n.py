"""gettext with a language per visitor. Catalogues live in `locales/LANGUAGE/LC_MESSAGES/attnlab.mo`."""

import gettext
from collections.abc import Callable
from functools import cache
from pathlib import Path

LOCALES = Path(__file__).parent / "locales"


def _english() -> str:
    return "en"


_current_language: Callable[[], str] = _english


def read_language_from(source: Callable[[], str]) -> None:
    """Ask `source` at every lookup, since one process serves visitors with different languages."""
    global _current_language
    _current_language = source


@cache
def _catalogue(language: str) -> gettext.NullTranslations:
    return gettext.translation("attnlab", LOCALES, [language], fallback=True)


def _(message: str) -> str:
    return _catalogue(_current_language()).gettext(message)
