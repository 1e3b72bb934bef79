"""Canvas's gradebook export, or Moodle's grading worksheet. Only the cells that we fill change."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from itertools import islice
from pathlib import Path

from attnlab.data.text import cannot_read
from attnlab.errors import LabError
from attnlab.i18n import _

MOST_BYTES, MOST_ROWS_ABOVE = 50_000_000, 20
_BOM = "\ufeff"
_KNOWN_BY = {"Moodle": ({"identifier", "grade"},), "Canvas": ({"student", "id"}, {"lastname", "id"})}


@dataclass
class _Row:
    cells: list[str]
    text: str  # as in the file

    def cell(self, column: int) -> str:
        return self.cells[column].strip() if column < len(self.cells) else ""


def _rows(text: str, separator: str) -> Iterator[_Row]:
    lines, done = io.StringIO(text, newline="").readlines(), 0
    for cells in (reader := csv.reader(lines, delimiter=separator)):
        yield _Row(cells, "".join(lines[done : reader.line_num]))
        done = reader.line_num


def _key(heading: str) -> str:
    return " ".join(heading.casefold().split())


class Gradebook:
    """`students` gives each one's name, by the id that stands in the names of their files."""

    def __init__(self, text: str, name: str, column: str | None = None) -> None:
        self._name, self._start = name, _BOM * text.startswith(_BOM)
        self.system, self._separator, header = self._layout(text := text.removeprefix(_BOM))
        self._rows = list(_rows(text, self._separator))
        self._headings = list(map(_key, self._rows[header].cells))
        self.students: dict[str, str] = {}
        self._by_id: dict[str, tuple[_Row, str]] = {}  # each with the points possible, as they are written
        if self.system == "Canvas":
            self._read_canvas(self._rows[header], self._rows[header + 1 :], column)
        else:
            self._read_moodle(self._rows[header + 1 :])

    def _layout(self, text: str) -> tuple[str, str, int]:
        """Both systems let the user choose the separator."""
        for separator in ",;\t":
            for at, row in enumerate(islice(_rows(text, separator), MOST_ROWS_ABOVE)):
                for system, known in _KNOWN_BY.items():
                    if any(each <= set(map(_key, row.cells)) for each in known):
                        return system, separator, at
        message = _(
            "{name} has neither Canvas's columns Student and ID, nor Moodle's Identifier and Grade. Export the "
            "gradebook from Canvas, or download the assignment's grading worksheet from Moodle, in English."
        )
        raise LabError(message.format(name=self._name))

    def _add(self, student: str, name: str, row: _Row, possible: str) -> None:
        if not re.fullmatch(r"\d+([.,]\d{1,2}0*)?", possible) or not float(possible.replace(",", ".")):
            message = _("{name} gives “{points}” as the points possible. Give the assignment a number of points.")
            raise LabError(message.format(name=self._name, points=possible))
        if student in self.students:
            raise LabError(_("{name} has two rows with the id {id}.").format(name=self._name, id=student))
        self.students[student], self._by_id[student] = name or student, (row, possible)

    def _read_canvas(self, header: _Row, rows: list[_Row], column: str | None) -> None:
        titles = {
            at: found[1] for at, each in enumerate(self._headings) if (found := re.fullmatch(r"(.*) \(\d+\)", each))
        }
        chosen = [at for at in titles if column is None or _key(column) in (titles[at], self._headings[at])]
        if len(chosen) != 1:
            listed = "; ".join(header.cell(at) for at in chosen or titles) or "–"
            message = _("Choose one assignment with --column. {name} has: {titles}.")
            raise LabError(message.format(name=self._name, titles=listed))
        self._mark, ids = chosen[0], self._headings.index("id")
        possible = next((each.cell(self._mark) for each in rows if "points possible" in map(_key, each.cells)), "")
        names = [at for at, each in enumerate(self._headings) if each in ("student", "lastname", "firstname")]
        for row in rows:
            if (student := row.cell(ids).removesuffix(".0")).isdecimal():  # pandas saves a column with gaps so
                self._add(student, ", ".join(map(row.cell, names)), row, possible)

    def _read_moodle(self, rows: list[_Row]) -> None:
        def cell(row: _Row, heading: str) -> str:
            return row.cell(self._headings.index(heading)) if heading in self._headings else ""

        self._mark = self._headings.index("grade")
        for row in rows:
            if found := re.fullmatch(r"participant *(\d+)", _key(cell(row, "identifier"))):
                self._add(found[1], cell(row, "full name"), row, cell(row, "maximum grade"))

    def fill(self, student: str, share: float, feedback: str) -> None:
        row, possible = self._by_id[student]
        points = f"{share * float(possible.replace(',', '.')):.2f}"
        filled = {self._mark: points.replace(".", ",") if "," in possible else points}
        if self.system == "Moodle" and "feedback comments" in self._headings:  # Moodle shows it as HTML
            earlier = row.cell(comments := self._headings.index("feedback comments"))
            ours = escape(feedback.strip()).replace("\n", "<br>")
            filled[comments] = earlier if ours in earlier else "<br><br>".join(filter(None, [earlier, ours]))
        row.cells += [""] * (max(filled) + 1 - len(row.cells))
        row.cells = [filled.get(at, each) for at, each in enumerate(row.cells)]
        csv.writer(line := io.StringIO(), delimiter=self._separator).writerow(row.cells)
        row.text = line.getvalue().removesuffix("\r\n") + row.text[len(row.text.rstrip("\r\n")) :]

    def content(self) -> bytes:
        return (self._start + "".join(each.text for each in self._rows)).encode(errors="replace")


def read_gradebook(path: Path, column: str | None = None) -> Gradebook:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise LabError(
                _("{name} is over {most:,} bytes, which is too long for a gradebook.").format(
                    name=path.name, most=MOST_BYTES
                )
            )
        return Gradebook(path.read_bytes().decode(), path.name, column)
    except OSError as error:
        raise cannot_read(path, error) from error
    except (UnicodeError, csv.Error) as error:
        message = _("{name} is not a CSV file in UTF-8. Give the file as you downloaded it, or save it as “CSV UTF-8”.")
        raise LabError(message.format(name=path.name)) from error
