"""Where a table's header is, and which two of its columns hold the sentences."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from attnlab.config import DataConfig
from attnlab.data.reading.headings import (
    ASIDE,
    SOURCE,
    TARGET,
    TEXT,
    is_header,
    is_language,
    is_sentence,
    language_of,
    may_be_header,
    meaning,
    wide_meaning,
)
from attnlab.errors import LabError
from attnlab.i18n import _, joined

_TITLE_ROWS, _LISTED_COLUMNS = 12, 100
_CREDIT = re.compile(r"^(cc[- ]?(by|0)|https?://|www\.|©|\(c\) )|attribution:|tatoeba\.org", re.IGNORECASE)
_LABEL = re.compile(r"labels?|class|sentiment|rating|标签|类别", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")
_CODE = re.compile(r"[\W\d_]+|[\w#:.-]*\d[\w:.-]*", re.ASCII)  # numbers, dates and ids such as s-12


@dataclass(frozen=True)
class Column:
    index: int
    heading: str
    meaning: str | None  # of its heading
    cells: list[str]  # the filled ones, of the sample

    @property
    def name(self) -> str:
        return self.heading or _("column {number}").format(number=self.index + 1)

    def mostly(self, test: Callable[[str], object]) -> bool:
        return sum(bool(test(cell)) for cell in self.cells) >= 0.9 * len(self.cells)


@dataclass(frozen=True)
class Layout:
    titles: int  # rows above the table
    header: list[str]  # empty if it has none
    width: int
    columns: list[Column]  # those that hold anything
    doubted: list[str]  # its first row, if that is read as a pair but could be a header


def _unless_a_side(heading: str) -> str | None:
    """In a header that only the user vouches for, "answer" must not turn the pairs round."""
    return None if (meant := wide_meaning(heading)) in (SOURCE, TARGET) else meant


def _is_code(cell: str) -> bool:
    return cell.isascii() and bool(_CODE.fullmatch(cell))


def own_cells(rows: Sequence[Sequence[str]], at: int) -> list[str]:
    """Without those that their column repeats, digits aside: neither the tag "eng" nor "sentence 1" is a heading."""
    neighbours = [row for row in (*rows[max(0, at - 1) : at], *rows[at + 1 : at + 2]) if row != rows[at]]
    repeated = {(index, _DIGITS.sub("", cell)) for row in neighbours for index, cell in enumerate(row)}
    return [cell for index, cell in enumerate(rows[at]) if (index, _DIGITS.sub("", cell)) not in repeated]


def _heads_numbers(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whatever its words, a row that has no number at the top of a column of row numbers is a header."""
    for index, cell in enumerate(row):
        numbers = [cells[index] if index < len(cells) else "" for cells in below[:5]]
        if len(numbers) > 1 and not cell.isdecimal() and _counts_up(numbers) and int(numbers[0]) <= 1:
            return True
    return False


def _counts_up(cells: Sequence[str]) -> bool:
    return all(cell.isdecimal() and len(cell) < 20 for cell in cells) and all(
        int(a) < int(b) for a, b in pairwise(cells)
    )


def is_headed(rows: Sequence[Sequence[str]], at: int, first: bool, data: DataConfig) -> bool:
    """Whether the words of row `at` make it a header."""
    if data.reader_version == 1:
        return may_be_header(own_cells(rows, at), first)
    below = rows[at + 1 : at + 21]
    return is_header(own_cells(rows, at), first, 2 * sum(any(map(is_sentence, row)) for row in below) > len(below))


def _has_data_above(rows: Sequence[list[str]], at: int) -> bool:
    """A row with the shape of those below, and so no title or line such as "Author:, Kim"."""
    body = rows[at + 1 : at + 21]
    of_sentences = 2 * sum(any(map(is_sentence, row)) for row in body) > len(body)
    widths = {sum(map(bool, row)) for row in body}
    for row in rows[:at]:
        filled = list(filter(None, row))
        labelled = filled[0].endswith((":", "：")) if filled else True
        alike = sum(map(is_sentence, filled)) > 1 if of_sentences else True
        if len(filled) > 1 and len(filled) in widths and alike and not labelled and not is_header(row, True, True):
            return True
    return False


def _header_row(rows: Sequence[list[str]], first: int, wanted: Sequence[str], data: DataConfig) -> int | None:
    """A row that holds both `wanted` names is the header."""
    names = {name.casefold() for name in wanted if not name.isdecimal()}
    candidates = range(first, min(len(rows), first + _TITLE_ROWS))
    # In order of certainty. Only a few full rows may stand above a header: more would be data.
    high_enough = [at for at in candidates if sum(sum(map(bool, row)) > 1 for row in rows[:at]) <= 3]
    found = [
        *(at for at in candidates if len(names) == 2 and names <= {cell.casefold() for cell in rows[at]}),
        *(at for at in high_enough if is_headed(rows, at, False, data)),
        *(at for at in candidates[:1] if is_headed(rows, at, True, data) or _heads_numbers(rows[at], rows[at + 1 :])),
        *candidates[: data.header == "yes"],
    ]
    named = len(names) == 2 and any(names <= {cell.casefold() for cell in rows[at]} for at in found[:1])
    if found and not named and data.header == "auto" and data.reader_version > 2 and _has_data_above(rows, found[0]):
        message = joined(
            _("“{cells}” could be a header, but the rows above it look like pairs."),
            _("Give {--no-header} if they are, or {--header} to skip them."),
        )
        raise LabError(message.format(cells=", ".join(filter(None, rows[found[0]]))))
    if found and {meaning(cell) for cell in rows[found[0]] if cell} == {TEXT} and found[0] + 1 in found:
        return found[0] + 1  # "Column1, Column2" above the real header
    return next(iter(found), None)


def find_layout(rows: Sequence[list[str]], keyed: bool, wanted: Sequence[str], data: DataConfig) -> Layout:
    """`rows` is a sample without empty rows. If it is `keyed`, its first row is the header for certain."""
    first = next((at for at, cells in enumerate(rows) if sum(map(bool, cells)) > 1), 0)
    found = 0 if keyed and rows else None if data.header == "no" else _header_row(rows, first, wanted, data)
    titles, header = (first, []) if found is None else (found, rows[found])
    doubted = bool(rows) and not header and data.header == "auto" and may_be_header(own_cells(rows, first), True)
    headings, meant = defaultdict(str, enumerate(header)), meaning if data.reader_version == 1 else wide_meaning
    if data.header == "yes" and not is_header(header, first=True, above_sentences=True):
        meant = _unless_a_side
    body = rows[titles + bool(header) :]
    ends = Counter(_end(cells) for cells in body if sum(map(bool, cells)) > 1)
    usual = min(ends, key=lambda end: (-ends[end], end), default=0)
    columns = [
        Column(index, headings[index], meant(headings[index]), cells)
        for index in range(max(map(len, body), default=0))
        if (cells := [row[index] for row in body if index < len(row) and row[index]])
    ]
    # Cells past a header belong to the table only if nearly every row has them.
    beyond_header = ends[usual] >= 0.9 * ends.total() > 2
    width = max(_end(header), usual if beyond_header or not header else 0)
    return Layout(titles, header, width, columns, rows[first] if doubted else [])


def _end(cells: Sequence[str]) -> int:
    return max((index + 1 for index, cell in enumerate(cells) if cell), default=0)


def text_columns(layout: Layout) -> list[Column]:
    """The columns that could be a side of the pairs: two, unless the table is ambiguous."""
    columns = [each for each in layout.columns if each.index < layout.width and each.meaning != ASIDE]
    sides = [[each for each in columns if each.meaning == side] for side in (SOURCE, TARGET)]
    sentences = [[each for each in side if len(side) == 1 or len(set(each.cells)) > 1] for side in sides]
    if all(len(side) == 1 for side in sentences):
        return [sentences[0][0], sentences[1][0]]
    fullest = max((len(each.cells) for each in columns), default=0)

    # From the surest sign to the weakest, and only while there are too many: a corpus may well be numbers.
    signs_of_an_aside: list[Callable[[Column], bool]] = [
        lambda each: each.mostly(_CREDIT.search),
        lambda each: _counts_up(each.cells),
        lambda each: len(each.cells) > 1 and len(set(each.cells)) == 1,
        lambda each: each.mostly(_is_code),
        lambda each: (
            each.meaning == SOURCE and sum(is_language(other.meaning) for other in columns) > 1
        ),  # where it came from
        lambda each: len(each.cells) < 0.3 * fullest and not is_language(each.meaning),
        lambda each: len(set(each.cells)) <= len(each.cells) / 10 and not is_language(each.meaning),  # a category
    ]
    for is_aside in signs_of_an_aside:
        if len(kept := [each for each in columns if not is_aside(each)]) >= 2:
            columns = kept
    return sorted(columns, key=lambda each: {SOURCE: -1, TARGET: 1}.get(each.meaning or "", 0))


def _listed(columns: Sequence[Column]) -> str:
    names = [f"{each.index + 1} ({each.heading or each.cells[0][:30]})" for each in columns[:_LISTED_COLUMNS]]
    rest = _("and {count:,} more").format(count=len(columns) - len(names))
    return ", ".join([*names, *([rest] if len(columns) > len(names) else [])])


def choose_columns(layout: Layout, wanted: Sequence[str], path: object) -> tuple[Column, Column]:
    if wanted:
        source, target = (named_column(layout, name, path) for name in wanted)
        if source is target:
            raise LabError(_("The source and the target are the same column, {name}.").format(name=source.name))
        return source, target
    columns = text_columns(layout)
    if len(columns) > 2:
        raise LabError(
            joined(
                _("{path} has {count} columns of text: {choices}."),
                _("Choose two by name or number, with {--columns A,B}."),
            ).format(path=path, count=len(columns), choices=_listed(columns))
        )
    if len(columns) < 2 <= len(layout.columns):
        raise LabError(
            joined(
                _("{path} does not seem to have two columns of text. It has: {choices}."),
                _("Choose two with {--columns A,B}."),
            ).format(path=path, choices=_listed(layout.columns))
        )
    if len(columns) < 2:
        raise LabError(
            _(
                "{path} has text in only one column. Put a tab, semicolon or comma between a sentence and its "
                "translation, or give the translations as a second file."
            ).format(path=path)
        )
    return columns[0], columns[1]


def named_column(layout: Layout, name: str, path: object) -> Column:
    """By number, by heading in any case, or by what the heading means: `de` finds "German"."""
    for matches in (
        lambda column: name == str(column.index + 1),
        lambda column: name.casefold() == column.heading.casefold(),
        lambda column: meaning(name) not in (None, ASIDE, TEXT) and meaning(name) == column.meaning,
        lambda column: language_of(name) == column.heading.casefold(),
    ):
        if found := list(filter(matches, layout.columns)):
            if len(found) == 1:
                return found[0]
            break
    raise LabError(
        _("{path} has no single column '{name}'. Choose by name or number from: {choices}.").format(
            path=path, name=name, choices=_listed(layout.columns)
        )
    )


def lone_text_column(layout: Layout) -> Column | None:
    """The sentences of a table that has no translations: whatever stands beside them is a number, a label or a note."""

    def is_label(column: Column) -> bool:
        if is_language(column.meaning) or column.meaning in (SOURCE, TARGET):
            return False
        return (
            column.meaning == ASIDE
            or bool(_LABEL.fullmatch(column.heading or column.cells[0]))
            or not any(map(is_sentence, column.cells))
        )

    texts = [each for each in layout.columns if not is_label(each)]
    return layout.columns[0] if len(layout.columns) == 1 else texts[0] if len(texts) == 1 else None
