"""A lesson is one text file. docs/teaching.md describes the format."""

import io
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache, lru_cache
from pathlib import Path
from urllib.parse import parse_qsl

from attnlab.course.lessons.migration import MOVED_PAGES, current_address
from attnlab.data.text import cannot_read, stream_lines
from attnlab.errors import LabError, suggestion
from attnlab.i18n import _, joined, language
from attnlab.storage import bundled

FOLDER = Path(__file__).parent
SHIPPED = ("attention", "scaling", "order", "training", "gpt", "since", "circuit", "media")
MOST_BYTES = 1_000_000
HOME_PAGE = "play"

_FIELDS = ("open", "ask", "then", "reveal")
_FIELD = re.compile(r"(?:[-*] +)?\**([A-Za-z]+)\** ?[:：](?:(?<!ices.)\*+|\*\*)?\s*(.*)", re.IGNORECASE)
_RIGHT = ("*", "＊")  # before a choice
MOST_CHOICES = 6
_EXERCISES = ("exercises", "exercise", "练习")
_OF_THE_VISITOR = ("lesson", "beat", "lang", "present")  # a pasted link may carry these


@dataclass(frozen=True)
class Step:
    title: str
    page: str
    settings: dict[str, str]  # as in the page's link
    question: str
    changes: dict[str, str]  # on revealing
    explanation: str
    line: int  # of its Open
    whole: bool = False  # the changes are a whole address, and take the place of the settings
    choices: tuple[str, ...] = ()
    right: tuple[int, ...] = ()  # among the choices
    line_of_changes: int = 0

    @property
    def veiled(self) -> bool:
        """Where revealing changes nothing, the page is hidden until then."""
        return not (self.changes or self.whole)

    def view(self, revealed: bool) -> dict[str, str]:
        return self.settings if not revealed else self.changes if self.whole else self.settings | self.changes

    def address(self, revealed: bool) -> tuple[str, dict[str, str]]:
        """The page and its settings, where that view is today."""
        return current_address(self.page, self.view(revealed))


@dataclass(frozen=True)
class Lesson:
    title: str
    summary: str
    steps: list[Step]
    exercises: list[str]


@dataclass
class _Section:
    title: str
    line: int
    body: list[tuple[int, str]] = field(default_factory=list)


class _Mistake(Exception):
    def __init__(self, line: int, message: str) -> None:
        self.line, self.message = line, message


def _sections(lines: Iterable[str]) -> list[_Section]:
    sections: list[_Section] = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line or re.fullmatch(r"<!--.*-->|-{3,}", line):
            continue
        if line.startswith("#"):
            title = line.lstrip("#").strip()
            title = unclosed.rstrip() if (unclosed := title.rstrip("#"))[-1:].isspace() else title
            if not title or line.startswith("##") != bool(sections):
                raise _Mistake(number, _("A lesson has one “# Title”, and then a “## Title” for each step."))
            sections.append(_Section(title, number))
        elif not sections:
            raise _Mistake(number, _("A lesson starts with “# Title”."))
        else:
            sections[-1].body.append((number, line))
    return sections


def _settings(query: str, line: int) -> dict[str, str]:
    try:
        pairs = parse_qsl(query, keep_blank_values=True, strict_parsing=bool(query))
    except ValueError as error:
        raise _Mistake(
            line, _("Write settings as in a link: KEY=VALUE&KEY=VALUE. An & inside a value is %26.")
        ) from error
    return {key.strip(): value.strip() for key, value in pairs if key.strip() not in _OF_THE_VISITOR}


@cache
def _pages() -> list[str]:
    return sorted({path.stem for path in bundled("pages").glob("*.py")} - {"lessons", "classroom", "vote"})


def _page(address: str, query: str, line: int) -> str:
    pages = _pages()
    path = re.sub(r"^(https?://[^/]*|[\w.-]+:\d+)", "", address.strip(), flags=re.IGNORECASE)
    page = re.sub(r"[ -]", "_", path.strip("/").rpartition("/")[2].lower())
    if not page:  # Play's address always names a scene, and a lesson without one was written for Figure 1
        return HOME_PAGE if re.search(r"(^|&)\s*scene=", query) else "figure_1"
    if page not in (*pages, *MOVED_PAGES):
        raise _Mistake(line, joined(_("There is no page '{page}'.").format(page=page), suggestion(page, pages)))
    return page


def _choices(text: str) -> tuple[tuple[str, ...], tuple[int, ...]]:
    """The choices, and which are right. Without two of them and a star, the line is not a list of choices."""
    listed = [each.strip() for each in re.split("[|｜]", text) if each.strip()]
    right = tuple(at for at, each in enumerate(listed) if each.startswith(_RIGHT))
    plain = tuple(each[1:].strip() if each.startswith(_RIGHT) else each for each in listed)
    return (plain, right) if right and len(listed) > 1 else ((), ())


@lru_cache(maxsize=1000)
def _is_misspelt_field(name: str) -> bool:
    return 1 < len(name) < 12 and bool(get_close_matches(name, _FIELDS, cutoff=0.7))


def _fields(section: _Section) -> dict[str, tuple[int, str]]:
    """Each one's line number and text."""
    found: dict[str, tuple[int, list[str]]] = {}
    for number, line in section.body:
        named, last = _FIELD.fullmatch(line), next(reversed(found), None)
        name = named[1].lower() if named else ""
        if named and (name in _FIELDS or (name == "choices" and _choices(named[2])[0])):
            if name in found:
                raise _Mistake(
                    number,
                    _("This step already has “{field}:”. Start a new step with “## Title”.").format(field=named[1]),
                )
            found[name] = number, [named[2]]
        elif last in ("ask", "reveal") and not _is_misspelt_field(name):
            found[last][1].append(line)
        elif name == "choices":
            raise _Mistake(number, _("Write choices with a star before the right one: Choices: Yes | *No"))
        else:
            raise _Mistake(number, _("A line here must start with Open:, Ask:, Choices:, Then: or Reveal:."))
    return {name: (number, "\n".join(lines).strip()) for name, (number, lines) in found.items()}


def _step(section: _Section) -> Step:
    found = _fields(section)
    for name in ("open", "ask", "reveal"):
        if not found.get(name, (0, ""))[1]:
            raise _Mistake(section.line, _("This step needs a line “{field}: …”.").format(field=name.capitalize()))
    (line_of_link, link), (line_of_changes, changes) = found["open"], found.get("then", (0, ""))
    address, _mark, query = link.strip("<>`").partition("?")
    page, changes = _page(address, query, line_of_link), changes.strip("<>`")
    other = ""
    if re.match(r"[^=]*(\?|$)", changes):  # an address
        other, _mark, changes = changes.partition("?")
        if other and _page(other, changes, line_of_changes) != page:
            raise _Mistake(
                line_of_changes, _("“Then:” changes settings on the same page. Another page needs another step.")
            )
    before, after = _settings(query, line_of_link), _settings(changes, line_of_changes)
    whole = bool(other) and not (after and before.keys() <= after.keys())  # or merging gives the same view
    line_of_choices, listed = found.get("choices", (0, ""))
    choices, right = _choices(listed)
    if len(choices) > MOST_CHOICES or not all(choices):
        raise _Mistake(line_of_choices, _("Give two to {most} choices, none of them empty.").format(most=MOST_CHOICES))
    question, explanation = found["ask"][1], found["reveal"][1]
    return Step(
        section.title, page, before, question, after, explanation, line_of_link, whole, choices, right, line_of_changes
    )


def _exercises(section: _Section) -> list[str]:
    items: list[list[str]] = []
    for _number, line in section.body:
        if (item := re.fullmatch(r"(?:[-*•] |\d+[.)] |\d+、)\s*(.*)", line)) or not items:
            items.append([item[1] if item else line])
        else:
            items[-1].append(line)
    return list(map("\n".join, items))


def parse_lesson(lines: Iterable[str], name: object) -> Lesson:
    try:
        head, *rest = _sections(lines) or [_Section("", 1)]
        closing = [each for each in rest if each.title.lower().rstrip(":：") in _EXERCISES]
        if closing and closing != rest[-1:]:
            raise _Mistake(closing[0].line, _("The exercises come last, and only once."))
        if not (steps := [_step(each) for each in rest if each not in closing]):
            raise _Mistake(head.line, _("A lesson has one “# Title”, and then a “## Title” for each step."))
    except _Mistake as mistake:
        raise LabError(
            _("{name}, line {number}: {problem}").format(name=name, number=mistake.line, problem=mistake.message)
        ) from None
    return Lesson(
        head.title, " ".join(line for _number, line in head.body), steps, _exercises(closing[0]) if closing else []
    )


def lesson_from(content: bytes, name: str) -> Lesson:
    if len(content) > MOST_BYTES:
        raise LabError(
            _("{name} is over {most:,} bytes, which is too long for a lesson.").format(name=name, most=MOST_BYTES)
        )
    try:
        lines = list(stream_lines(io.BytesIO(content), name))
    except LabError as error:  # its message would offer --encoding
        raise LabError(_("{name} is not UTF-8 text. Save it as plain text, in UTF-8.").format(name=name)) from error
    return parse_lesson(lines, name)


def read_lesson(path: Path) -> Lesson:
    try:
        with path.open("rb") as file:
            return lesson_from(file.read(MOST_BYTES + 1), path.name)
    except OSError as error:
        raise cannot_read(path, error) from error


def shipped_path(name: str) -> Path:
    return FOLDER / language() / f"{name}.md"
