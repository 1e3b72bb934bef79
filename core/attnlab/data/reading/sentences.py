"""A corpus to measure, which may be sentences alone."""

from dataclasses import replace
from itertools import islice
from pathlib import Path

from attnlab.config import DataConfig
from attnlab.data.corpus import Pair
from attnlab.data.reading.headings import ASIDE, STOPS, meaning
from attnlab.data.reading.layout import lone_text_column, named_column
from attnlab.data.reading.reader import PairReader
from attnlab.data.text import WORKBOOKS, clean, read_lines, suffix_of
from attnlab.errors import LabError
from attnlab.i18n import _

MOST_SENTENCES, _TITLE_ROWS = 20_000, 6
_TABLES = (".tsv", ".csv", ".json", ".jsonl", ".ndjson", ".tmx", *WORKBOOKS)
_ALIGNERS_MARK = " ||| "


def plain_rows(data: DataConfig) -> list[list[str]] | None:
    """Of a text that is no table: a sentence a line, or a pair as word aligners write it."""
    if len(data.files) != 1 or suffix_of(path := Path(data.files[0])) in _TABLES:
        return None
    lines = list(islice(filter(clean, read_lines(path, data.encoding)), MOST_SENTENCES + 1))
    if 2 * sum("\t" in line.strip() or _ALIGNERS_MARK in line for line in lines) <= len(lines):
        return [[clean(line)] for line in lines]
    if all(line.count(_ALIGNERS_MARK) == 1 for line in lines):
        return [list(map(clean, line.split(_ALIGNERS_MARK))) for line in lines]
    return None


def _below_heading(cells: list[str], header: str) -> list[str]:
    """A heading that stands alone in its row, perhaps under a title. Any sentence above it would make it data."""
    for at, cell in enumerate(cells[:_TITLE_ROWS] if header != "no" else []):
        if cell.endswith(STOPS):
            break
        if meaning(cell) not in (None, ASIDE) or cell == "句子":
            return cells[at + 1 :]
    return cells[header == "yes" :]


def read_corpus(data: DataConfig) -> tuple[list[Pair], list[str]]:
    """And notes. Pairs are read as for training. One column of text is sentences with no target."""
    wanted = [clean(name) for name in data.columns.replace("，", ",").split(",") if data.columns]
    if rows := plain_rows(data):
        numbers = [str(each + 1) for each in range(len(rows[0]))]
        if set(wanted) <= set(numbers) and len(wanted) == len(set(wanted)):
            sides = [int(each) - 1 for each in wanted or numbers]
            return [(row[sides[0]], row[sides[1]] if sides[1:] else "") for row in rows[data.header == "yes" :]], []
    if rows == []:
        raise LabError(_("{path} has no sentences.").format(path=data.files[0]))
    if len(data.files) == 1 and len(wanted) < 2:
        layout = (table := PairReader(replace(data, columns=""))).layout()
        if column := named_column(layout, wanted[0], data.files[0]) if wanted else lone_text_column(layout):
            cells = list(islice(table.cells(column.index), MOST_SENTENCES + _TITLE_ROWS + 1))
            note = _("Only {name} is read, as sentences without translations.").format(name=column.name)
            lines = cells if layout.header else _below_heading(cells, data.header)
            return [(line, "") for line in lines], [note] if len(layout.columns) > 1 and not wanted else []
    pairs = list(islice(reader := PairReader(data), MOST_SENTENCES + 1))
    return pairs, reader.notes
