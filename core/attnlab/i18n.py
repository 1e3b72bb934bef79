"""gettext with a language per visitor, and messages that can be worded again.

A catalogue is `locales/LANGUAGE.po`, read as it is, so none goes stale.
"""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from pathlib import Path
from string import Formatter
from typing import Any, Self, cast

LOCALES = Path(__file__).parent / "locales"
LANGUAGES = {"en": "English", "zh": "简体中文"}


_fixed: ContextVar[str | None] = ContextVar("language", default=None)


def _of_the_process() -> str:
    return os.environ.get("ATTNLAB_LANG", "en")


_source: Callable[[], str] = _of_the_process


def read_language_from(source: Callable[[], str]) -> None:
    """Ask `source` at every lookup, since one process serves visitors with different languages."""
    global _source
    _source = source


def known_language(code: str) -> str:
    """zh-CN and ZH are zh. Any other is English."""
    return code[:2].lower() if code[:2].lower() in LANGUAGES else "en"


def language() -> str:
    return known_language(_fixed.get() or _source())


@contextmanager
def speaking(code: str) -> Iterator[None]:
    token = _fixed.set(code)
    try:
        yield
    finally:
        _fixed.reset(token)


@cache
def catalogue(code: str) -> dict[str, str]:
    if code == "en":
        return {}
    if (converted := LOCALES / f"{code}.json").exists():  # in a site's engine, which has no Babel
        return json.loads(converted.read_bytes())
    from babel.messages.pofile import read_po

    with (LOCALES / f"{code}.po").open("rb") as file:
        entries = [each for each in read_po(file) if each.id and each.string and not each.fuzzy]
    # Chinese has one form for any count, so both English forms lead to it.
    counted = {form: each.string[0] for each in entries if each.pluralizable and each.string for form in each.id}
    return {str(each.id): str(each.string) for each in entries if not each.pluralizable} | counted


@lru_cache(maxsize=4096)
def _parsed(template: str) -> list[tuple[str, str | None, str]]:
    """Each stretch of text, with the name of the field after it and that field as it is written."""
    return [
        (text, name, f"{{{name}{f'!{conversion}' if conversion else ''}{f':{spec}' if spec else ''}}}")
        for text, name, spec, conversion in Formatter().parse(template)
    ]


def _option(name: str | None) -> str:
    """The flag or setting that a field such as {--sheet} or {model.heads} names. Other fields take arguments."""
    return name.split()[0] if name and (name.startswith("--") or "." in name) else ""


class Message(str):
    """A text in today's language that keeps its id and arguments, so that the edge can word it again.

    The id is the English template. With an empty id, the arguments are a cause and then its remedies.
    """

    id: str
    arguments: Mapping[str, str]  # by field, already formatted. One may be a message itself

    def __new__(cls, id: str, arguments: Mapping[str, str]) -> Self:
        message = super().__new__(cls, _worded(id, arguments, None))
        message.id, message.arguments = id, arguments
        return message

    def __reduce__(self) -> tuple[Any, ...]:
        return Message, (self.id, self.arguments)

    def format(self, /, **values: object) -> str:  # type: ignore[override]
        if not self.id:
            return joined(
                *(each.format(**values) if isinstance(each, Message) else each for each in self.arguments.values())
            )
        arguments = {}
        for _text, name, field in _parsed(self.id):
            if name and not _option(name):
                value = getattr(values[name], "message", None) if isinstance(values[name], Exception) else values[name]
                nested = isinstance(value, Message) and field == f"{{{name}}}"
                arguments[field] = cast(str, value) if nested else field.format_map(values)
        return Message(self.id, arguments)


def _worded(id: str, arguments: Mapping[str, str], boxes: Mapping[str, str] | None) -> str:
    if not id:
        cause, *remedies = arguments.values()
        usable = [each for each in remedies if boxes is None or _options_in(each) <= boxes.keys()]
        return ("" if language() == "zh" else " ").join(worded(each, boxes) for each in (cause, *usable))
    words = []
    for text, name, field in _parsed(catalogue(language()).get(id, id)):
        words.append(text)
        if option := _option(name):
            words.append(f"“{boxes[option]}”" if boxes and option in boxes else str(name))
        elif name is not None:
            words.append(worded(arguments.get(field, field), boxes))
    return "".join(words)


def _options_in(text: str) -> set[str]:
    return {_option(name) for _text, name, _field in _parsed(text.id)} - {""} if isinstance(text, Message) else set()


def worded(text: str, boxes: Mapping[str, str] | None = None) -> str:
    """In the reader's language. A page gives the labels of its `boxes`, by flag or setting.

    Those labels then take the flags' places, and a remedy is left out if it needs a box that the page lacks.
    """
    return _worded(text.id, text.arguments, boxes) if isinstance(text, Message) else text


@cache
def _unfilled(id: str, _language: str) -> Message:
    return Message(id, {})


def _(id: str) -> str:
    return _unfilled(id, language())


def ngettext(singular: str, plural: str, count: int) -> str:
    return _(singular if count == 1 else plural).format(count=count)


def option(name: str, value: object = None) -> str:
    """A flag or a setting, as an argument."""
    return Message(f"{{{name}}}" if value is None else f"{{{name}}}={{value}}", {"{value}": str(value)})


def joined(*texts: str) -> str:
    return Message("", {str(at): each for at, each in enumerate(texts)})


def as_stored(text: str) -> Any:
    """For JSON."""
    if not isinstance(text, Message):
        return text
    return {"id": text.id, "arguments": {field: as_stored(each) for field, each in text.arguments.items()}}


def from_stored(stored: Any) -> str:
    """A plain string, as older runs hold, stays as it is."""
    if not isinstance(stored, dict):
        return str(stored)
    return Message(str(stored["id"]), {field: from_stored(each) for field, each in dict(stored["arguments"]).items()})
