"""Files for the user. Whatever is already at a path that they name is kept, under another name."""

import csv
import io
import shutil
import sys
import tempfile
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from itertools import chain, count
from os import PathLike
from pathlib import Path

from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.storage import cannot_write, require_path, write_atomically

OLD = ".old-"  # marks.csv becomes marks.old-1.csv


def _old_name(path: Path, number: int) -> Path:
    stem, suffix = (path.name, "") if path.is_dir() else (path.stem, path.suffix)
    return path.with_name(f"{stem}{OLD}{number}{suffix}")


def old_names(*paths: Path) -> list[Path]:
    """With the first number that is free for all of them."""
    numbered = ([_old_name(path, number) for path in paths] for number in count(1))
    return next(names for names in numbered if not any(map(Path.exists, names)))


def move_aside(path: Path, kept: Path) -> None:
    try:
        kept.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, kept)
    except OSError as error:
        raise cannot_write(path, error) from error
    print(_("The earlier {name} is kept as {path}.").format(name=path.name, path=kept), file=sys.stderr)


def set_aside(*paths: Path) -> list[Path]:
    """Rename whatever is at these paths, say so on standard error, and return the new names."""
    moves = {path: kept for path, kept in zip(paths, old_names(*paths), strict=True) if path.exists()}
    for path, kept in moves.items():
        move_aside(path, kept)
    return list(moves.values())


def output_format(path: str | PathLike[str], formats: Collection[str]) -> str:
    """Its extension, which must be one of `formats`."""
    require_path(path)
    if (extension := Path(path).suffix.lower()[1:]) not in formats:
        choices = ", ".join(f".{each}" for each in formats)
        raise LabError(_("The output's name must end in one of: {choices}.").format(choices=choices))
    return extension


def require_writable(path: Path) -> None:
    """Before long work, whose result would have nowhere to go."""
    if path.is_dir():
        raise LabError(_("{path} is a folder. Give the name of a file.").format(path=path))
    try:
        tempfile.TemporaryFile(dir=next(filter(Path.exists, path.absolute().parents))).close()
    except OSError as error:
        raise cannot_write(path, error) from error


def save_output(path: Path, content: bytes) -> None:
    require_writable(path)
    with suppress(OSError):
        if path.stat().st_size == len(content) and path.read_bytes() == content:
            return
    set_aside(path)
    write_atomically(path, content)


def _as_text(label: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{label}" if label.startswith(("=", "+", "-", "@")) else label


def as_csv(headings: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    content = io.StringIO()
    cells = ([_as_text(each) if isinstance(each, str) else each for each in row] for row in rows)
    csv.writer(content).writerows(chain([headings], cells))
    return content.getvalue().encode("utf-8-sig")  # the byte order mark tells Excel that this is UTF-8
