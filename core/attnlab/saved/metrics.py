"""A run's curves: JSON Lines, only ever appended to."""

import csv
import io
import json
import math
from pathlib import Path
from typing import Any

from attnlab.storage import cannot_write

Row = dict[str, Any]


def append_row(path: Path, row: Row) -> None:
    """A row has a `kind` and a `step`. A number that is not finite is stored as null, since JSON has no NaN."""
    finite = {
        key: None if isinstance(value, float) and not math.isfinite(value) else value for key, value in row.items()
    }
    try:
        with path.open("ab+") as file:
            if size := file.tell():
                file.seek(size - 1)
            torn = file.read(1) not in (b"", b"\n")
            file.write((b"\n" if torn else b"") + json.dumps(finite, ensure_ascii=False).encode() + b"\n")
    except OSError as error:
        raise cannot_write(path, error) from error


def read_rows(path: Path, kind: str) -> list[Row]:
    """In order of step. Skips partly written lines, and keeps only the last row of a step that a resume repeated."""
    rows: list[Row] = []
    for line in path.read_bytes().split(b"\n") if path.is_file() else ():
        try:
            row = json.loads(line)
            if row["kind"] != kind or not isinstance(row["step"], int):
                continue
        except (ValueError, KeyError, TypeError, RecursionError):
            continue
        while rows and rows[-1]["step"] >= row["step"]:
            rows.pop()
        rows.append(row)
    return rows


def metrics_csv(path: Path) -> bytes:
    """One line for each step. A step that was not validated leaves those columns empty."""
    lines: dict[int, Row] = {}
    for kind, prefix in (("train", ""), ("validation", "validation_")):
        for row in read_rows(path, kind):
            line = lines.setdefault(row["step"], {"step": row["step"], "seconds": row["seconds"]})
            line |= {prefix + name: row[name] for name in row if name not in ("kind", "step", "seconds")}
    content = io.StringIO()
    writer = csv.DictWriter(content, list(dict.fromkeys(["step", *(name for line in lines.values() for name in line)])))
    writer.writeheader()
    writer.writerows(lines[step] for step in sorted(lines))
    return content.getvalue().encode()
