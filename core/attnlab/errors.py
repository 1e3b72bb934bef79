"""The one exception that commands and pages show as a plain message."""

from collections.abc import Collection
from difflib import get_close_matches

from attnlab.i18n import _, joined

MOST_LISTED = 30


class LabError(ValueError):
    """A mistake that the user can mend. The message names the cause, and then any remedies."""

    def __init__(self, cause: str, *remedies: str) -> None:
        self.message = joined(cause, *remedies)
        super().__init__(self.message)


def first_line(error: BaseException) -> str:
    """Of another library's error, to quote as a cause."""
    return str(error).strip().partition("\n")[0][:200] or type(error).__name__


def suggestion(given: str, known: Collection[str]) -> str:
    """A remedy for a name that is not `known`: the nearest, if one is near."""
    if near := get_close_matches(given[:100].lower(), known, 1):
        return _("Did you mean '{nearest}'?").format(nearest=near[0])
    return _("Choose from: {choices}.").format(
        choices=", ".join(list(known)[:MOST_LISTED]) + (" …" if len(known) > MOST_LISTED else "")
    )
