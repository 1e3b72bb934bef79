"""The one reader of a user's corpus: two aligned files, or one table."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from attnlab.config import DataConfig
from attnlab.data.corpus import Corpus, Pair, Survey
from attnlab.data.reading.aligned import stream_aligned
from attnlab.data.reading.delimited import SAMPLE_ROWS, Row
from attnlab.data.reading.layout import Layout, choose_columns, find_layout, is_headed
from attnlab.data.reading.tables import Table, open_table
from attnlab.data.text import LONGEST_LINE, WORKBOOKS, clean, read_lines
from attnlab.errors import LabError
from attnlab.i18n import _, joined

# A spreadsheet's error in place of a sentence, or the rule under a Markdown table's header.
_NO_TEXT = re.compile(r"#(N/A|NAME\?|(VALUE|REF|DIV/0|NUM|NULL|ERROR)!)|:?-{3,}:?")


class PairReader:
    """Each iteration streams the files anew. After one, `names` and `notes` say what it read and what it left out."""

    def __init__(self, data: DataConfig) -> None:
        if not 1 <= len(data.files) <= 2:
            raise LabError(
                _("Give one table of pairs with --data FILE, or two aligned files: --data SOURCE --data TARGET.")
            )
        self._paths = [Path(each) for each in data.files]
        self._data = data
        self._wanted = [clean(name) for name in data.columns.replace("，", ",").split(",")] if data.columns else []
        if self._wanted and (len(self._wanted) != 2 or not all(self._wanted)):
            raise LabError(_("{--columns} takes two names or numbers, such as english,german or 2,1."))
        for path in self._paths:
            if path.exists() and not (path.is_file() or path.is_dir()):
                raise LabError(
                    _("{path} is a pipe, and a corpus is read more than once. Save it as a file.").format(path=path)
                )
        if data.sheet and self._paths[0].suffix.lower() not in WORKBOOKS:
            raise LabError(_("{path} is not a workbook, so it has no sheets.").format(path=self._paths[0]))
        self.names = "", ""
        self._remarks: list[str] = []
        self._counts: Counter[str] = Counter()
        self._first_line: dict[str, int] = {}

    @property
    def notes(self) -> list[str]:
        counted = (
            _("{reason}: {count:,} (first at line {line:,}).").format(
                reason=reason, count=count, line=self._first_line[reason]
            )
            for reason, count in self._counts.items()
        )
        return [*self._remarks, *counted]

    def layout(self) -> Layout:
        """Of a table, for choosing its columns."""
        return self._open()[0]

    def cells(self, index: int) -> Iterator[str]:
        """The filled ones of one column, below the header."""
        return filter(None, ("".join(_cleaned(cells)[index : index + 1]) for _line, cells in self._open()[2]))

    def __iter__(self) -> Iterator[Pair]:
        self._remarks, self._counts, self._first_line = [], Counter(), {}
        given = False
        for number, pair in self._aligned() if len(self._paths) == 2 else self._tabled():
            if all(pair):
                given = True
                yield pair
            else:
                self._count(_("Pairs dropped for an empty side"), number)
        if not given:
            raise self._no_pairs()

    def _no_pairs(self) -> LabError:
        names = " + ".join(map(str, self._paths))
        return LabError(_("There are no sentence pairs in {names}.").format(names=names), *self.notes)

    def _count(self, reason: str, line: int) -> None:
        self._counts[reason] += 1
        self._first_line.setdefault(reason, line)

    def _aligned(self) -> Iterator[tuple[int, Pair]]:
        if self._wanted not in ([], ["1", "2"], ["2", "1"]):
            raise LabError(_("Two aligned files have no column names. Leave out {--columns}, or swap them with 2,1."))
        if any(path.suffix.lower() in WORKBOOKS for path in self._paths) or all(map(self._has_tabs, self._paths)):
            raise LabError(_("Two files must be plain text, one sentence a line. Give a table of pairs on its own."))
        source, target = self._paths[:: -1 if self._wanted == ["2", "1"] else 1]
        self.names = source.name, target.name
        pairs = stream_aligned(source, target, self._data.encoding, self._data.line_limit(LONGEST_LINE))
        start = list(islice(pairs, 2))
        if headed := {"yes": True, "no": False}.get(self._data.header, is_headed(start, 0, False, self._data)):
            self._remarks.append(_("The first line of each file was taken for a heading."))
        numbered = enumerate(chain(start[headed:], pairs), 1 + headed)
        return ((number, pair) for number, pair in numbered if any(pair))

    def _has_tabs(self, path: Path) -> bool:
        start = islice(read_lines(path, self._data.encoding, self._data.line_limit(LONGEST_LINE)), 20)
        lines = [line.strip() for line in start if line.strip()]
        return len(lines) > 1 and all("\t" in line for line in lines)

    def _open(self) -> tuple[Layout, Table, Iterator[Row]]:
        """The layout, and the rows below the header that are not empty."""
        table = open_table(self._paths[0], self._data, self._remarks.append)
        rows = (row for row in table.rows if any(map(clean, row[1])))
        sample = list(islice(rows, SAMPLE_ROWS))
        layout = find_layout([_cleaned(cells) for _number, cells in sample], table.keyed, self._wanted, self._data)
        if not layout.columns or (len(layout.columns) < 2 and self._remarks):
            raise self._no_pairs()
        return layout, table, chain(sample[layout.titles + bool(layout.header) :], rows)

    def _tabled(self) -> Iterator[tuple[int, Pair]]:
        layout, table, rows = self._open()
        try:
            chosen = choose_columns(layout, self._wanted, self._paths[0])
        except LabError as error:
            raise LabError(*self._remarks, error.message) from None
        if layout.doubted and self._data.reader_version > 1:
            note = joined(
                _("The first row, “{cells}”, is read as a pair."), _("If it is a header, say so with {--header}.")
            )
            self._remarks.append(note.format(cells=", ".join(filter(None, layout.doubted))))
        self.names = chosen[0].name, chosen[1].name
        if layout.titles:
            self._remarks.append(_("Rows skipped above the table: {count}.").format(count=layout.titles))
        source, target = (each.index for each in chosen)
        after = max(source, target) + 1
        width, headings = max(layout.width, after), set(layout.header) - {""}
        # A column of notes can take in what an unquoted comma pushes along. The space after that comma shows it.
        spills = table.separator in (",", ";") and any(
            each.index == after and len(each.cells) < 0.9 * len(chosen[0].cells) for each in layout.columns
        )
        for number, raw in rows:
            cells = _cleaned(raw) + [""] * (width - len(raw))
            if headings and headings == set(cells) - {""}:  # of another table, pasted below
                self._count(_("Repeated headers skipped"), number)
                if all(layout.header.count(each.heading) == 1 and each.heading for each in chosen):
                    source, target = (cells.index(each.heading) for each in chosen)
                    width = max(width, source + 1, target + 1)
            elif table.separator and (any(cells[width:]) or (spills and any(cells[after:]) and _spaced_once(raw))):
                self._count(
                    _("Rows dropped for too many cells, as when a sentence holds an unquoted separator"), number
                )
            else:
                if table.separator and "\n" in "".join(raw):
                    self._count(_("Rows whose quotes join several lines, read as one pair"), number)
                yield number, (cells[source], cells[target])


def _cleaned(cells: list[str]) -> list[str]:
    return ["" if _NO_TEXT.fullmatch(cell) else cell for cell in map(clean, cells)]


def _spaced_once(cells: list[str]) -> bool:
    """Some separators have a space after them, and some have none."""
    return len({cell.startswith(" ") for cell in cells[1:] if cell}) == 2


def corpus_from_files(data: DataConfig, validation_pairs: int, fine_tuning: bool = False) -> Corpus:
    reader = PairReader(data)
    survey = Survey(reader, validation_pairs)
    warning = "" if fine_tuning else survey.warning()
    return survey.corpus(data.files[0], filter(None, [*reader.notes, warning]))
