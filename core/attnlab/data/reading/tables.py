"""The rows of a corpus in one file, whichever its format."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from attnlab.config import DataConfig
from attnlab.data.reading.delimited import Row, delimited_rows
from attnlab.data.reading.formats import anki, json_rows, tmx, workbook
from attnlab.data.text import LONGEST_DOCUMENT, LONGEST_LINE, NOT_TEXT, WORKBOOKS, read_lines, suffix_of
from attnlab.errors import LabError
from attnlab.i18n import _

_JSON = (".json", ".jsonl", ".ndjson")


@dataclass(frozen=True)
class Table:
    rows: Iterator[Row]
    separator: str = ""  # where there is one, a sentence that holds it could shift its cells
    keyed: bool = False  # its first row is a header for certain


def open_table(path: Path, data: DataConfig, note: Callable[[str], None]) -> Table:
    suffix = suffix_of(path)
    if path.suffix.lower() in WORKBOOKS:
        return Table(workbook.rows(path, data, note))
    if suffix == ".tmx":
        return Table(json_rows.keyed_rows(tmx.records(path, data.reader_version), data), keyed=True)
    if suffix in (*NOT_TEXT, ".xml", ".rtf"):
        raise LabError(
            _("{path} is in a format that is not read. Save it as XLSX, CSV, TSV or JSON Lines.").format(path=path)
        )
    lines = read_lines(path, data.encoding, data.line_limit(LONGEST_DOCUMENT if suffix in _JSON else LONGEST_LINE))
    start = list(islice(lines, 2 if suffix in _JSON else 20))
    if suffix in _JSON or json_rows.is_object(next(filter(str.strip, start), "")):
        return Table(json_rows.keyed_rows(json_rows.records(chain(start, lines), path, data), data), keyed=True)
    if data.reader_version > 1 and (settings := anki.settings(start)):
        return Table(*anki.rows(chain(start, lines), settings), keyed="columns" in settings)
    return Table(*delimited_rows(chain(start, lines), version=data.reader_version))
