"""The one exception that commands and pages show as a plain message."""

from attnlab.i18n import joined


class LabError(ValueError):
    """A mistake that the user can mend. The message names the cause, and then any remedies."""

    def __init__(self, cause: str, *remedies: str) -> None:
        self.message = joined(cause, *remedies)
        super().__init__(self.message)


def first_line(error: BaseException) -> str:
    """Of another library's error, to quote as a cause."""
    return str(error).strip().partition("\n")[0][:200] or type(error).__name__
