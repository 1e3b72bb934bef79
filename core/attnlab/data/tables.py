"""The rows of a corpus in one file: a workbook, JSON Lines, TSV or CSV."""

import datetime
import json
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from attnlab.data.delimited import SAMPLE_ROWS, Row, delimited_rows
from attnlab.data.text import cannot_read, read_lines
from attnlab.errors import LabError
from attnlab.i18n import _

WORKBOOKS = (".xlsx", ".xlsm")
_JSON = (".json", ".jsonl", ".ndjson")
_UNREADABLE = (".xls", ".xlsb", ".ods", ".numbers", ".doc", ".docx", ".pdf", ".zip", ".parquet", ".tmx", ".xml", ".rtf")


@dataclass(frozen=True)
class Table:
    rows: Iterator[Row]
    separator: str = ""  # where there is one, a sentence that holds it could shift its cells
    keyed: bool = False  # its first row is a header for certain


def open_table(path: Path, encoding: str, note: Callable[[str], None]) -> Table:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if path.suffix.lower() in WORKBOOKS:
        return Table(_workbook_rows(path, note))
    if suffix in (*_UNREADABLE, *WORKBOOKS):
        raise LabError(
            _("{path} is in a format that is not read. Save it as XLSX, CSV, TSV or JSON Lines.").format(path=path)
        )
    lines = read_lines(path, encoding)
    start = list(islice(lines, 20))
    first, lines = next(filter(str.strip, start), ""), chain(start, lines)
    if suffix in _JSON or _is_json_object(first):
        return Table(_json_rows(_records(lines, path, whole=first.lstrip().startswith("["))), keyed=True)
    return Table(*delimited_rows(lines))


def _as_text(value: object) -> str:
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    elif isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None or isinstance(value, list | dict) or value != value else str(value)


def _workbook_rows(path: Path, note: Callable[[str], None]) -> Iterator[Row]:
    import openpyxl

    def rows(sheet: Any) -> Iterator[Row]:
        sheet.reset_dimensions()  # some programs store a wrong size
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            yield number, list(map(_as_text, values))

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
            workbook = openpyxl.load_workbook(path, read_only=True, data_only=True)
        with closing(workbook):
            sheets = [
                sheet
                for sheet in workbook.worksheets
                if sheet.sheet_state == "visible"
                and any(sum(map(bool, cells)) > 1 for _number, cells in islice(rows(sheet), 50))
            ]
            if len(sheets) > 1:
                note(
                    _(
                        "Only the sheet '{sheet}' is read, and not {others}. To read another, move it to the front."
                    ).format(sheet=sheets[0].title, others=", ".join(f"'{each.title}'" for each in sheets[1:]))
                )
            yield from rows((sheets or workbook.worksheets)[0])
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        IndexError,
        SyntaxError,
        TypeError,
        ValueError,
    ) as error:
        raise LabError(
            _("{path} is damaged, locked or not a workbook. Save it again as XLSX or CSV.").format(path=path)
        ) from error
    except OSError as error:
        raise cannot_read(path, error) from error


def _is_json_object(line: str) -> bool:
    with suppress(ValueError, RecursionError):
        return isinstance(json.loads(line), dict)
    return False


def _records(lines: Iterable[str], path: Path, whole: bool) -> Iterator[tuple[int, dict[str, Any]]]:
    """One object on each line, or else the `whole` file as one list of them."""
    for number, text in enumerate(["\n".join(lines)] if whole else lines, 1):
        if not text.strip():
            continue
        try:
            found = json.loads(text)
            for place, record in enumerate(found if whole else [found], number):
                inner = next((value for key, value in record.items() if key.casefold() == "translation"), None)
                yield place, inner if isinstance(inner, dict) else record
        except (ValueError, AttributeError, RecursionError) as error:
            raise LabError(
                _('Line {number} of {path} is not a JSON object such as {{"en": "Yes.", "de": "Ja."}}.').format(
                    number=number + getattr(error, "lineno", 1) - 1, path=path
                )
            ) from error


def _json_rows(records: Iterator[tuple[int, dict[str, Any]]]) -> Iterator[Row]:
    """Cells go by their key, in whichever order or case a line has them."""
    sample = list(islice(records, SAMPLE_ROWS))
    keys = list(dict.fromkeys(key.strip().casefold() for _number, record in sample for key in record))
    yield 0, keys
    for number, record in chain(sample, records):
        values = {key.strip().casefold(): value for key, value in record.items()}
        yield number, [_as_text(values.get(key)) for key in keys]
