"""A `Lesson` as the text that reads back as it, with its pictures inside."""

import re
from collections.abc import Iterator, Mapping
from urllib.parse import quote, urlencode

from attnlab.course.lessons import Item, Lesson, Step
from attnlab.course.lessons.reading import AS_TEXT, EXERCISES, FIELD, RIGHT


def query_of(settings: Mapping[str, str]) -> str:
    return urlencode(settings, safe=",:/", quote_via=quote)


def _guarded(line: str) -> str:
    """So that it is not read as a keyword, a heading or a comment."""
    return AS_TEXT + line if FIELD.fullmatch(line) or re.match(r"#|<!--.*-->$|-{3,}$", line) else line


def _lines(text: str) -> list[str]:
    return [_guarded(line) for line in map(str.strip, text.splitlines()) if line]


def _field(keyword: str, text: str) -> list[str]:
    if not (lines := _lines(text)):
        return []
    return [f"{keyword}: {AS_TEXT * lines[0].startswith('*')}{lines[0]}", *lines[1:]]


def _title(text: str) -> str:
    title = " ".join(text.split())
    return AS_TEXT + title + AS_TEXT if "#" in title or title.lower().rstrip(":：") in EXERCISES else title


def _item(item: Item) -> list[str]:
    if item.kind == "picture":
        return [f"Picture: {item.value} | {item.description}"]
    return [f"Formula: ${item.value}$"] if item.kind == "formula" else _lines(item.value)


def _choice(text: str, is_right: bool) -> str:
    """A bar would end the choice, so it becomes the mathematical sign that looks the same."""
    return "*" * is_right + AS_TEXT * text.startswith(RIGHT) + re.sub("[|｜]", "∣", " ".join(text.split()))


def _step(step: Step) -> Iterator[str]:
    yield from ("", f"## {_title(step.title)}", "")
    if step.page:
        bare = step.page + "?" * bool(step.settings)
        yield f"Open: {bare}{query_of(step.settings)}"
    yield from (line for each in step.shown(revealed=False) for line in _item(each))
    yield from _field("Ask", step.question)
    if step.choices:
        yield "Choices: " + " | ".join(_choice(each, at in step.right) for at, each in enumerate(step.choices))
    if step.changes_view:
        yield f"Then: {f'{step.page}?' * step.whole}{query_of(step.changes)}"
    yield from _field("Reveal", step.explanation)
    yield from (line for each in step.items if each.with_answer for line in _item(each))
    yield from _field("Notes", step.notes)


def lesson_text(lesson: Lesson) -> str:
    lines = [f"# {_title(lesson.title)}", "", *_lines(lesson.summary)]
    lines += [line for step in lesson.steps for line in _step(step)]
    if lesson.exercises:
        lines += ["", "## Exercises", ""]
    for number, exercise in enumerate(lesson.exercises, 1):
        first, *rest = exercise.splitlines()
        lines += [f"{number}. {first}", *(AS_TEXT + each for each in rest)]
    return "\n".join(lines) + "\n"
