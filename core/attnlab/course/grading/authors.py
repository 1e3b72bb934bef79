"""Whose a file is, by the name that Canvas or Moodle gave it."""

import re
from dataclasses import dataclass

_MOODLE = re.compile(r".*?_(\d+)_assignsubmission_file_?")
_CANVAS = re.compile(r".*?_(\d+)_\d+_")  # name[_LATE]_USERID_FILEID_


@dataclass(frozen=True)
class Author:
    system: str
    id: str
    feedback_path: str  # in the zip that the system takes back


def author_of(path: str) -> Author | None:
    """By the outermost name that fits, since a student chooses the names inside their own archive."""
    parts = path.split("/")
    for at, part in enumerate(parts, 1):
        moodle, canvas = _MOODLE.match(part), _CANVAS.match(part)
        is_file = at == len(parts) or part.lower().endswith(".zip")
        if canvas and is_file and not (moodle and moodle.start(1) < canvas.end()):
            return Author("Canvas", canvas[1], f"{canvas[0]}feedback.txt")
        if moodle:
            return Author("Moodle", moodle[1], moodle[0] + "/" * (moodle[0] == part) + "feedback.txt")
    return None
