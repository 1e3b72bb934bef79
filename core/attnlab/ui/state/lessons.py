"""The lessons that a visitor can open: ours, and those that they have stored."""

import hashlib
from functools import lru_cache
from pathlib import Path

from attnlab.classroom.access import Access
from attnlab.course.lessons import SHIPPED, Lesson, shipped_path
from attnlab.course.lessons.reading import read_lesson
from attnlab.course.lessons.writing import lesson_text
from attnlab.errors import LabError
from attnlab.i18n import _, language
from attnlab.outputs import save_output
from attnlab.topics import check_lesson
from attnlab.ui.state.visitors import visitor


def own_lessons(owner: Access | None = None) -> dict[str, Path]:
    return {path.stem: path for path in sorted(((owner or visitor()).folder() / "lessons").glob("[!.]*.md"))}


@lru_cache(maxsize=32)
def _read(path: Path, _version: object) -> Lesson:
    """Every phone in a class asks every two seconds, and checking pictures takes time."""
    return read_lesson(path)


def find_lesson(name: str, owner: Access | None = None) -> Lesson:
    if path := shipped_path(name) if name in SHIPPED else own_lessons(owner).get(name):
        status = path.stat()
        return _read(path, (status.st_mtime_ns, status.st_size, status.st_ino, language()))
    raise LabError(_("There is no lesson '{name}' here. Choose one on the Lessons page.").format(name=name))


def store_lesson(lesson: Lesson, file: str, content: bytes) -> None:
    """Replaces the user's lesson with the same title, so links still work. The old version stays listed."""
    check_lesson(lesson, file)
    if any(item.kind == "picture" for step in lesson.steps for item in step.items):
        content = lesson_text(lesson).encode()
    visitor().require_room(len(content))
    name = "own-" + hashlib.sha256(lesson.title.encode()).hexdigest()[:10]
    save_output(visitor().folder() / "lessons" / f"{name}.md", content)
