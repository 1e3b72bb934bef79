"""From a lesson's text to a `Lesson`."""

import io
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache, lru_cache
from pathlib import Path
from urllib.parse import parse_qsl

from attnlab.course.lessons import HOME_PAGE, SHIPPED, Item, Lesson, Step, items, shipped_path
from attnlab.course.lessons.migration import MOVED_PAGES
from attnlab.data.text import cannot_read, stream_lines
from attnlab.errors import LabError, suggestion
from attnlab.i18n import _, joined
from attnlab.storage import bundled

MOST_BYTES, MOST_BYTES_WITH_PICTURES = 1_000_000, 10_000_000
MOST_CHOICES, MOST_REMARKS = 6, 20
AS_TEXT = "\u2060"  # invisible. A line or a choice that starts with it is plain text, whatever follows
EXERCISES = ("exercises", "exercise", "练习")
FIELD = re.compile(r"(?:[-*] +)?\**([A-Za-z]+)\** ?[:：](?:(?<!ices.)\*+|\*\*)?\s*(.*)", re.IGNORECASE)
RIGHT = ("*", "＊")  # before a choice

_KEYWORDS = ("open", "ask", "choices", "then", "reveal", "notes", "formula", "picture")
_SYNONYMS = {"question": "ask", "options": "choices", "answer": "reveal", "equation": "formula", "image": "picture"}
_RUNNING_ON = ("ask", "reveal", "notes")  # their text may go on over several lines
_OF_THE_VISITOR = ("lesson", "beat", "lang", "present")  # a pasted link may carry these

Pictures = Callable[[str], bytes | None]  # a picture's content, by the name that the lesson gives


@dataclass
class _Section:
    title: str
    line: int
    is_exercises: bool = False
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
            sections.append(_Section(title.strip(AS_TEXT), number, title.lower().rstrip(":：") in EXERCISES))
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
    right = tuple(at for at, each in enumerate(listed) if each.startswith(RIGHT))
    plain = tuple((each[1:].strip() if each.startswith(RIGHT) else each).removeprefix(AS_TEXT) for each in listed)
    return (plain, right) if right and len(listed) > 1 else ((), ())


@lru_cache(maxsize=1000)
def _keyword_meant(name: str) -> str | None:
    near = get_close_matches(name, _KEYWORDS, 1, 0.7) if 1 < len(name) < 12 else []
    return _SYNONYMS.get(name) or next(iter(near), None)


def _remark(word: str, keyword: str) -> str:
    examples = {
        "choices": "Choices: Yes | *No",
        "formula": "Formula: $q \\cdot k$",
        "picture": "Picture: plot.png",
    }
    text = _("“{word}:” is read as plain text. Did you mean “{keyword}”?")
    return text.format(word=word, keyword=examples.get(keyword, f"{keyword.capitalize()}:"))


class _StepReader:
    def __init__(self, section: _Section, pictures: Pictures, remarks: dict[int, str]) -> None:
        self._section, self._pictures, self._remarks = section, pictures, remarks
        self._fields: dict[str, tuple[int, list[str]]] = {}  # each one's line number and text
        self._items: list[Item] = []
        self._last = ""
        for number, line in section.body:
            try:
                self._read(number, line)
            except LabError as error:
                raise _Mistake(number, error.message) from None

    def _is_keyword(self, name: str, value: str) -> bool:
        """Inside a question or an answer, a line such as "Picture: a triangle" is a part of that text."""
        if name == "choices":
            return bool(_choices(value)[0])
        if name in ("formula", "picture") and self._last in _RUNNING_ON:
            return items.is_formula(value) if name == "formula" else items.is_picture(value)
        return name in _KEYWORDS

    def _read(self, number: int, line: str) -> None:
        word, value = named.groups() if (named := FIELD.fullmatch(line)) else ("", "")
        name, late = word.lower(), "reveal" in self._fields
        if not self._is_keyword(name, value):
            if name and len(self._remarks) < MOST_REMARKS and (meant := _keyword_meant(name)):
                self._remarks[number] = _remark(word, meant)
            if self._last in _RUNNING_ON:
                self._fields[self._last][1].append(line.removeprefix(AS_TEXT))
            else:
                self._items.append(Item("text", line.removeprefix(AS_TEXT), with_answer=late))
            return
        self._last = name
        if name == "formula":
            self._items.append(items.formula(value, late))
        elif name == "picture":
            self._items.append(items.picture(value, self._pictures, late))
        elif name in self._fields:
            raise LabError(_("This step already has “{field}:”. Start a new step with “## Title”.").format(field=word))
        else:
            self._fields[name] = number, [value.removeprefix(AS_TEXT) if name in _RUNNING_ON else value]

    def _get(self, name: str) -> tuple[int, str]:
        number, lines = self._fields.get(name, (0, []))
        return number, "\n".join(lines).strip()

    def _require(self, name: str, *needing: str) -> None:
        if any(each in self._fields for each in needing) and not self._get(name)[1]:
            missing = _("This step needs a line “{field}: …”.").format(field=name.capitalize())
            hints = [self._remarks[number] for number, _line in self._section.body if number in self._remarks]
            raise _Mistake(self._section.line, joined(missing, *hints[:1]))

    def step(self) -> Step:
        self._require("open", "open", "then")
        self._require("ask", "ask", "choices", "then", "reveal")
        self._require("reveal", "ask")
        (line, link), (line_of_changes, changes) = self._get("open"), self._get("then")
        address, _mark, query = link.strip("<>`").partition("?")
        page, changes, other = _page(address, query, line) if link else "", changes.strip("<>`"), ""
        if re.match(r"[^=]*(\?|$)", changes):  # an address
            other, _mark, changes = changes.partition("?")
            if other and _page(other, changes, line_of_changes) != page:
                raise _Mistake(
                    line_of_changes, _("“Then:” changes settings on the same page. Another page needs another step.")
                )
        before, after = _settings(query, line), _settings(changes, line_of_changes)
        line_of_choices, listed = self._get("choices")
        choices, right = _choices(listed)
        if len(choices) > MOST_CHOICES or not all(choices):
            message = _("Give two to {most} choices, none of them empty.")
            raise _Mistake(line_of_choices, message.format(most=MOST_CHOICES))
        return Step(
            self._section.title,
            page,
            before,
            self._get("ask")[1],
            after,
            self._get("reveal")[1],
            bool(other) and not (after and before.keys() <= after.keys()),  # or merging gives the same view
            choices,
            right,
            tuple(self._items),
            self._get("notes")[1],
            line,
            line_of_changes,
        )


def _exercises(section: _Section) -> list[str]:
    found: list[list[str]] = []
    for _number, line in section.body:
        if (item := re.fullmatch(r"(?:[-*•] |\d+[.)] |\d+、)\s*(.*)", line)) or not found:
            found.append([(item[1] if item else line).removeprefix(AS_TEXT)])
        else:
            found[-1].append(line.removeprefix(AS_TEXT))
    return list(map("\n".join, found))


def _at(name: object, line: int, problem: str) -> str:
    return _("{name}, line {number}: {problem}").format(name=name, number=line, problem=problem)


def parse_lesson(lines: Iterable[str], name: object, pictures: Pictures = lambda _name: None) -> Lesson:
    remarks: dict[int, str] = {}
    try:
        head, *rest = _sections(lines) or [_Section("", 1)]
        closing = [each for each in rest if each.is_exercises]
        if closing and closing != rest[-1:]:
            raise _Mistake(closing[0].line, _("The exercises come last, and only once."))
        if not (steps := [_StepReader(each, pictures, remarks).step() for each in rest if not each.is_exercises]):
            raise _Mistake(head.line, _("A lesson has one “# Title”, and then a “## Title” for each step."))
    except _Mistake as mistake:
        raise LabError(_at(name, mistake.line, mistake.message)) from None
    summary = " ".join(line.removeprefix(AS_TEXT) for _number, line in head.body)
    told = [_at(name, *each) for each in remarks.items()]
    return Lesson(head.title, summary, steps, _exercises(closing[0]) if closing else [], told)


def lesson_from(content: bytes, name: str, pictures: Pictures = lambda _name: None) -> Lesson:
    size = len(content)

    def require_room(taken: int, most: int) -> None:
        if taken > most:
            message = _("{name} is over {most:,} bytes, which is too long for a lesson.")
            raise LabError(message.format(name=name, most=most))

    def counted(picture: str) -> bytes | None:
        nonlocal size
        size += len(found := pictures(picture) or b"") * 4 // 3  # as it is stored, in Base64
        require_room(size, MOST_BYTES_WITH_PICTURES)
        return found or None

    require_room(size, MOST_BYTES_WITH_PICTURES)
    require_room(len(re.sub(rb";base64,[\w+/=]+", b"", content)), MOST_BYTES)
    try:
        lines = list(stream_lines(io.BytesIO(content), name, longest=MOST_BYTES_WITH_PICTURES))
    except LabError as error:  # its message would offer --encoding
        raise LabError(_("{name} is not UTF-8 text. Save it as plain text, in UTF-8.").format(name=name)) from error
    return parse_lesson(lines, name, counted)


def _start_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MOST_BYTES_WITH_PICTURES + 1)
    except OSError as error:
        raise cannot_read(path, error) from error


def read_lesson(path: Path) -> Lesson:
    def beside(name: str) -> bytes | None:
        """Only from the lesson's folder, so that someone else's lesson cannot put your files on a site."""
        found = (path.parent / name.replace("\\", "/").replace("\0", "")).resolve()
        return _start_of(found) if found.is_relative_to(path.parent.resolve()) and found.is_file() else None

    return lesson_from(_start_of(path), path.name, beside)


def uploaded_lesson(files: Mapping[str, bytes]) -> tuple[Lesson, str]:
    """From one text file and its pictures. It also returns that file's name."""
    texts = [name for name in files if not items.is_picture(name)]
    if len(texts) != 1:
        raise LabError(_("Choose one lesson file, together with its pictures."))
    by_name = {name.casefold(): content for name, content in files.items()}
    lesson = lesson_from(files[texts[0]], texts[0], lambda name: by_name.get(re.split(r"[/\\]", name)[-1].casefold()))
    return lesson, texts[0]


def shipped_lessons() -> dict[str, Lesson]:
    return {name: read_lesson(shipped_path(name)) for name in SHIPPED}
