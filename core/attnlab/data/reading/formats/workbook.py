"""One sheet of an XLSX workbook."""

import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from attnlab.config import DataConfig
from attnlab.data.reading.delimited import SAMPLE_ROWS, Row
from attnlab.data.reading.formats.cells import displayed, plain_text
from attnlab.data.text import LONGEST_LINE, cannot_read, too_long
from attnlab.errors import LabError
from attnlab.i18n import _, joined

LARGEST_PART = 200_000_000  # bytes of one sheet, or of the strings that sheets share, which are read whole
_DAMAGE = zipfile.BadZipFile, zlib.error, EOFError, KeyError, IndexError, SyntaxError, TypeError, ValueError


@contextmanager
def _opened(path: Path, data: DataConfig, formulas: bool = False) -> Iterator[Any]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if any(each.file_size > data.line_limit(LARGEST_PART) for each in archive.infolist()):
                message = _("{path} has a part of over {most:,.0f} MB once unpacked. Save the sheet as CSV.")
                raise LabError(message.format(path=path, most=LARGEST_PART / 1e6))
        with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
            workbook = openpyxl.load_workbook(path, read_only=True, data_only=not formulas)
        with closing(workbook):
            for sheet in workbook.worksheets:
                sheet.reset_dimensions()  # some programs store a wrong size
            yield workbook
    except LabError:
        raise
    except _DAMAGE as error:
        raise LabError(
            _("{path} is damaged, locked or not a workbook. Save it again as XLSX or CSV.").format(path=path)
        ) from error
    except OSError as error:
        raise cannot_read(path, error) from error


def sheet_names(path: Path) -> list[str]:
    with _opened(path, DataConfig()) as workbook:
        return [sheet.title for sheet in workbook.worksheets]


def _chosen(workbook: Any, path: Path, wanted: str, note: Callable[[str], None]) -> Any:
    sheets = workbook.worksheets
    if wanted:
        named = [sheet for sheet in sheets if sheet.title.strip().casefold() == wanted.strip().casefold()]
        if found := named or [sheet for number, sheet in enumerate(sheets, 1) if str(number) == wanted.strip()]:
            return found[0]
        choices = ", ".join(f"{number} ({sheet.title})" for number, sheet in enumerate(sheets, 1))
        message = _("{path} has no sheet '{name}'. Choose by name or number from: {choices}.")
        raise LabError(message.format(path=path, name=wanted, choices=choices))
    tables = [
        sheet
        for sheet in sheets
        if sheet.sheet_state == "visible"
        and any(sum(bool(plain_text(each)) for each in row) > 1 for row in islice(sheet.values, 50))
    ]
    if len(tables) > 1:
        others = ", ".join(f"'{each.title}'" for each in tables[1:])
        message = joined(_("Only the sheet '{sheet}' is read, and not {others}."), _("Choose another with {--sheet}."))
        note(message.format(sheet=tables[0].title, others=others))
    return (tables or sheets)[0]


def _uncomputed(sheet: Any, path: Path, data: DataConfig) -> str | None:
    """The first of the sampled cells that has a formula and no value, as when a program wrote the file."""
    blank = {
        cell.coordinate
        for row in islice(sheet.rows, SAMPLE_ROWS)
        for cell in row
        if hasattr(cell, "coordinate") and cell.value is None and cell.data_type == "n"
    }
    if not blank:
        return None
    with _opened(path, data, formulas=True) as workbook:
        cells = (cell for row in islice(workbook[sheet.title].rows, SAMPLE_ROWS) for cell in row)
        return next((cell.coordinate for cell in cells if cell.data_type == "f" and cell.coordinate in blank), None)


def rows(path: Path, data: DataConfig, note: Callable[[str], None]) -> Iterator[Row]:
    def text(cell: Any) -> str:
        as_stored = data.reader_version == 1 or cell.value is None or isinstance(cell.value, str)
        return plain_text(cell.value) if as_stored else displayed(cell.value, cell.number_format)

    with _opened(path, data) as workbook:
        sheet = _chosen(workbook, path, data.sheet, note)
        if cell := _uncomputed(sheet, path, data):
            message = _(
                "Formulas such as that in {cell} have no stored values, so they read as empty. Open the workbook in a "
                "spreadsheet program, and save it again."
            )
            note(message.format(cell=cell))
        for number, row in enumerate(sheet.rows, 1):
            if sum(map(len, cells := list(map(text, row)))) > data.line_limit(LONGEST_LINE):
                raise too_long(path, number, LONGEST_LINE)
            yield number, cells
