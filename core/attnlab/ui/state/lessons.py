"""The lessons that a visitor can open: ours, and those that they have stored."""

import hashlib
from dataclasses import replace
from functools import lru_cache
from itertools import chain, count
from pathlib import Path

from attnlab.classroom.access import Access
from attnlab.course.lessons import SHIPPED, Lesson, shipped_path
from attnlab.course.lessons.reading import lesson_from, read_lesson
from attnlab.course.lessons.writing import lesson_text
from attnlab.errors import LabError
from attnlab.i18n import _, language
from attnlab.outputs import save_output, set_aside
from attnlab.storage import write_atomically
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


def _name_for(title: str) -> str:
    return "own-" + hashlib.sha256(title.encode()).hexdigest()[:10]


def _path_of(name: str) -> Path:
    return visitor().folder() / "lessons" / f"{name}.md"


def store_lesson(lesson: Lesson, file: str, content: bytes) -> None:
    """Replaces the user's lesson with the same title, so links still work. The old version stays listed."""
    check_lesson(lesson, file)
    if any(item.kind == "picture" for step in lesson.steps for item in step.items):
        content = lesson_text(lesson).encode()
    visitor().require_room(len(content))
    save_output(_path_of(_name_for(lesson.title)), content)


def rewrite_lesson(name: str, lesson: Lesson) -> None:
    """In place. A file that was typed by hand is first kept as an earlier version, since its comments would go."""
    content, path = lesson_text(lesson).encode(errors="replace"), _path_of(name)
    check_lesson(lesson_from(content, lesson.title), lesson.title)
    visitor().require_room(len(content))
    if path.exists() and path.read_bytes() != lesson_text(find_lesson(name)).encode():
        set_aside(path)
    write_atomically(path, content)


def new_lesson(lesson: Lesson) -> str:
    """Returns its name. It takes no other lesson's place."""
    taken = own_lessons()
    titles = chain([lesson.title], (f"{lesson.title} ({number})" for number in count(2)))
    title = next(each for each in titles if _name_for(each) not in taken)
    rewrite_lesson(_name_for(title), replace(lesson, title=title))
    return _name_for(title)
