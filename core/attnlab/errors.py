"""The one exception that commands and pages show as a plain message."""


class LabError(ValueError):
    """A mistake that the user can mend. The message names the cause and the remedy."""
