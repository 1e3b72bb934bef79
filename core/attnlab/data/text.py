"""Reading lines, and the one cleaning that all text gets before a model sees it."""

import gzip
import io
import re
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from attnlab.errors import LabError
from attnlab.i18n import _, joined

# Controls, lone surrogates and invisible marks. The joiners U+200C and U+200D stay: some scripts spell with them.
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u2060\ufeff\ud800-\udfff]")
LONGEST_LINE, LONGEST_DOCUMENT = 1_000_000, 50_000_000  # in characters. JSON, or a book, may be all on one line
WORKBOOKS = (".xlsx", ".xlsm")
NOT_TEXT = (*WORKBOOKS, ".xls", ".xlsb", ".ods", ".numbers", ".doc", ".docx", ".pdf", ".zip", ".parquet")
WORD_START = "▁"  # SentencePiece's mark for a space
UNKNOWN_MARK = "⁇"  # and for an unknown token in an output


def without_invisible(text: str) -> str:
    return _INVISIBLE.sub("", text)


def clean(text: str) -> str:
    """Composed accents and single spaces. NFC and not NFKC, which would rewrite x² and Chinese punctuation."""
    return " ".join(unicodedata.normalize("NFC", without_invisible(text)).replace(WORD_START, " ").split())


def too_long(name: object, line: int, most: int) -> LabError:
    message = _("Line {number:,} of {name} is over {most:,} characters. Give one sentence, or one pair, a line.")
    return LabError(message.format(number=line, name=name, most=most))


def _lines(text: IO[str], longest: int) -> Iterator[str]:
    """A line that is too long is cut a little past `longest`, and not read to its end."""
    line = text.readline(longest + 2)
    if "\r" in line and not line.endswith("\n"):
        while True:
            *whole, line = line.split("\r")
            yield from whole
            if len(line) > longest or not (more := text.read(2**20)):
                yield from filter(None, [line])
                return
            line += more
    while line:
        yield line.rstrip("\r\n")
        line = text.readline(longest + 2)


def stream_lines(
    stream: IO[bytes] | gzip.GzipFile, name: object, encoding: str = "utf-8-sig", longest: int = LONGEST_LINE
) -> Iterator[str]:
    """Only LF ends a line, or CR in a text that has no LF. Any other break would shift one side of a corpus."""
    try:
        for number, line in enumerate(_lines(io.TextIOWrapper(stream, encoding, newline="\n"), longest), 1):
            if "\0" in line:
                raise UnicodeError
            if len(line) > longest:
                raise too_long(name, number, longest)
            yield line
    except LookupError as error:
        raise LabError(
            _("There is no text encoding '{encoding}'. Try utf-8, cp1252, utf-16 or gbk.").format(encoding=encoding)
        ) from error
    except UnicodeError as error:
        raise LabError(
            joined(
                _("{name} is not {encoding} text."),
                _("Save it as UTF-8, or name its encoding with {--encoding}."),
                _("Excel writes CSV as Windows-1252 in the West and as GBK in China, and Unicode text as UTF-16."),
            ).format(name=name, encoding=encoding.removesuffix("-sig"))
        ) from error


@contextmanager
def unpacked(path: Path) -> Iterator[IO[bytes] | gzip.GzipFile]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            yield stream
    except (OSError, EOFError, zlib.error) as error:
        raise cannot_read(path, error) from error


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_lines(path: Path, encoding: str = "utf-8-sig", longest: int = LONGEST_LINE) -> Iterator[str]:
    if suffix_of(path) in NOT_TEXT:
        message = _("{path} is a {kind} file, and this needs plain text. Save it as text, with one sentence a line.")
        raise LabError(message.format(path=path, kind=suffix_of(path)[1:].upper()))
    with unpacked(path) as stream:
        yield from stream_lines(stream, path, encoding, longest)


def cannot_read(path: Path, error: Exception) -> LabError:
    cause = getattr(error, "strerror", None) or error
    return LabError(_("Cannot read {path}: {cause}.").format(path=path, cause=cause))


LINE_END = "¶"  # a token like any other, since `clean` leaves no line breaks


def on_one_line(text: str) -> str:
    return re.sub(r"\r\n?|\n", LINE_END, text)
