"""TSV and CSV: which separator a file uses, and whether its quotes are a spreadsheet's or part of the sentences."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from attnlab.config import DataConfig
from attnlab.data.reading.headings import may_be_header

Row = tuple[int, list[str]]  # the number of its first line, and its cells
SAMPLE_ROWS = 1000
SEPARATORS = (
    "\t",
    ";",
    "|",
    ",",
    " = ",
    " - ",
    " – ",
)  # the likelier comes first; the last three are for typed word lists
_LINES_IN_A_CELL = 30
_NEEDS_QUOTES = re.compile('[",;\n\t]')
_DECLARED = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)  # Excel's own first line


def _quoted_record(lines: Iterable[str], separator: str) -> tuple[list[str], int] | None:
    """The first record and how many lines it takes, if a spreadsheet could have written it."""
    ended = (line.replace("\r", " ") + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=separator, strict=True, skipinitialspace=True)
    try:
        cells = next(reader)
    except csv.Error:
        return None
    # One stray quote that another closes, cells or lines later, must not merge what lies between.
    merged = any("\t" in cell for cell in cells) if separator == "\t" else reader.line_num > 1 and len(cells) < 2
    return None if merged and (reader.line_num > 1 or len(cells) < 2) else (cells, reader.line_num)


def _quoting_by_evidence(sample: Sequence[str]) -> str:
    """Where no quote is doubled. R wraps every text, and Excel every text with a comma. No program wraps only some."""
    cells = (cell.strip() for line in sample if "\t" in line.strip() for cell in line.split("\t"))
    bare = [cell for cell in cells if not cell.startswith('"') and any(map(str.isalpha, cell))]
    first = next((line for line in sample if "\t" in line.strip()), "").split("\t")
    if sum('"' in line for line in sample) > 1 and (not bare or (bare == first and may_be_header(first, True))):
        return "always"
    return "never" if any("," in cell for cell in bare) else "where needed"


def _tab_quoting(sample: Sequence[str], version: int) -> str:
    """In a plain TSV a quote is text, and in a spreadsheet's it is not: "never", "always", or else "where needed"."""
    at, wrapped, escaped = 0, 0, False
    while at < len(sample):
        line, used = sample[at], 1
        if '"' in line:
            record = _quoted_record(sample[at : at + _LINES_IN_A_CELL], "\t")
            if record is None and at + _LINES_IN_A_CELL > SAMPLE_ROWS:
                break  # the sample may end inside a cell
            if record is None or any('"' in cell and cell in line.split("\t") for cell in record[0]):
                return "never"
            cells, used = record
            wrapped += 1
            escaped |= used > 1 or any('"' in cell for cell in cells)
        at += used
    if version > 2 and not escaped:
        return _quoting_by_evidence(sample)
    return "always" if escaped or wrapped > max(1, sum(map(bool, sample)) / 2) else "where needed"


def _rows(lines: Iterable[str], separator: str, quoting: str) -> Iterator[Row]:
    remaining, number = iter(lines), 1
    ahead: deque[str] = deque()
    while (line := ahead.popleft() if ahead else next(remaining, None)) is not None:
        cells, used = line.split(separator), 1
        if '"' in line and quoting != "never" and len(separator) == 1:
            ahead.extend(islice(remaining, _LINES_IN_A_CELL - len(ahead)))
            record = _quoted_record(chain([line], ahead), separator)
            if record and (
                quoting == "always" or all(cell in cells or _NEEDS_QUOTES.search(cell) for cell in record[0])
            ):
                cells, used = record
        yield number, cells
        for _line in range(used - 1):
            ahead.popleft()
        number += used


def _fitness(rows: Sequence[list[str]], separator: str) -> tuple[bool, bool, float] | None:
    """How well a separator cuts a sample into a table, if it does at all. Greater is better."""
    filled = [[cell for cell in cells if cell.strip()] for cells in rows]
    start = next((at for at, cells in enumerate(filled) if len(cells) > 1), None)
    if start is None:
        return None
    table = [cells for cells in rows[min(start, 5) :] if any(cell.strip() for cell in cells)]  # below any title
    widths = Counter(len(cells) for cells in table if len(cells) > 1)
    regular = (widths.total() if separator == "\t" else max(widths.values())) / len(table)
    headed = any(map(may_be_header, filled[start : start + 5]))
    return (headed, separator == "\t", regular) if headed or regular > 0.5 else None


def _separator(sample: Sequence[str]) -> str | None:
    text, ranked = "\n".join(sample), []
    for place, separator in enumerate(SEPARATORS):
        fitness = _fitness([cells for _number, cells in _rows(sample, separator, "always")], separator)
        if fitness is None:
            continue
        # A comma or semicolon with a space after it is punctuation, unless nearly every line has as many.
        outside_quotes = re.sub(r'"[^"\n]*"', '""', text)
        as_in_prose = separator in ",;" and outside_quotes.count(separator + " ") > outside_quotes.count(separator) / 2
        headed, _is_tab, regular = fitness
        if (
            headed
            or not (as_in_prose or len(separator) > 1)
            or (regular >= 0.9 and text.count(separator) >= 0.7 * sum(map(bool, sample)))
        ):
            ranked.append((fitness[:2], not as_in_prose, regular, -place, separator))
    return max(ranked)[-1] if ranked else None


def _closing(sample: Sequence[str]) -> str | None:
    """A separator that ends every line of a single column, as after an empty column in a spreadsheet."""
    ends = {line.rstrip()[-1] for line in sample if line.strip()}
    return ends.pop() if len(ends) == 1 and ends <= set(",;|") else None


def delimited_rows(
    lines: Iterator[str], separator: str = "", version: int = DataConfig.reader_version
) -> tuple[Iterator[Row], str]:
    """The rows and their separator. A file with none comes out as one column."""
    sample = list(islice(lines, SAMPLE_ROWS))
    if declared := sample and _DECLARED.fullmatch(sample[0]):
        sample[0] = ""
    separator = (
        declared[1] if declared else separator or _separator(sample) or (version > 2 and _closing(sample)) or "\t"
    )
    return _rows(
        chain(sample, lines), separator, _tab_quoting(sample, version) if separator == "\t" else "always"
    ), separator
