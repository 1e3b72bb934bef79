"""Finding the notebooks in a folder or an archive, however a course system has named and nested them."""

import io
import json
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath

from attnlab.course.exercises.notebook import UNMARKED
from attnlab.errors import LabError
from attnlab.i18n import _

MOST_BYTES, MOST_NESTING = 200_000_000, 3
_CLUTTER = re.compile(r"(^|/)(__MACOSX/|\.ipynb_checkpoints/|\.venv/|\.git/|\._|\.DS_Store$|Thumbs\.db$)")


@dataclass(frozen=True)
class Cell:
    source: str
    unmarked: bool = False


@dataclass(frozen=True)
class Submission:
    path: str
    cells: list[Cell] = field(default_factory=list)
    damage: str = ""


def _cells(content: bytes) -> list[Cell]:
    """Only the code. Saved outputs are never read."""
    return [
        Cell("".join(cell["source"]), UNMARKED in (cell.get("metadata") or {}).get("tags", ()))
        for cell in json.loads(content)["cells"]
        if cell["cell_type"] == "code"
    ]


def _suffix(path: str) -> str:
    """A browser may add .json or .txt to a notebook's name, and number a second copy before that."""
    return (
        ".ipynb"
        if re.search(r"\.ipynb( ?\(\d+\)|-\d+)?(\.json|\.txt)+$", path, re.I)
        else PurePosixPath(path).suffix.lower()
    )


def _found(path: str, size: int, read: Callable[[], bytes], nesting: int) -> Iterator[Submission | str]:
    suffix = _suffix(path)
    if _CLUTTER.search(path):
        return
    if suffix not in (".ipynb", ".zip"):
        yield path
    elif size > MOST_BYTES or nesting > MOST_NESTING:
        yield Submission(path, damage=_("The file is too large, or lies in too many archives."))
    else:
        try:
            if suffix == ".zip":
                yield from _in_archive(zipfile.ZipFile(io.BytesIO(read())), f"{path}/", nesting + 1)
            else:
                yield Submission(path, _cells(read()))
        except Exception as error:  # a damaged file can fail in any way, and must cost only itself
            cause = f"{type(error).__name__}: {error}"
            yield Submission(path, damage=_("The file is damaged, or is no notebook ({cause}).").format(cause=cause))


def _in_archive(archive: zipfile.ZipFile, prefix: str, nesting: int) -> Iterator[Submission | str]:
    """Nothing is unpacked to disk, so a member's name cannot lead anywhere."""
    for member in archive.infolist():
        if not (name := member.filename.replace("\\", "/")).endswith("/"):
            yield from _found(prefix + name, member.file_size, partial(archive.read, member), nesting)


def read_submissions(place: Path) -> tuple[list[Submission], list[str]]:
    """The notebooks, and the paths of the other files."""
    try:
        if place.is_dir() or _suffix(place.name) == ".ipynb":
            root, files = (place, filter(Path.is_file, place.rglob("*"))) if place.is_dir() else (place.parent, [place])
            found = [
                each
                for file in files
                for each in _found(file.relative_to(root).as_posix(), file.stat().st_size, file.read_bytes, 0)
            ]
        else:
            with zipfile.ZipFile(place) as archive:
                found = list(_in_archive(archive, "", 0))
    except (OSError, zipfile.BadZipFile) as error:
        message = _("Cannot read {path}: {cause}. Give a folder of notebooks, or a zip file.")
        raise LabError(message.format(path=place, cause=getattr(error, "strerror", None) or error)) from error
    if not (notebooks := [each for each in found if isinstance(each, Submission)]):
        raise LabError(_("There is no notebook (.ipynb) in {path}.").format(path=place))
    return sorted(notebooks, key=lambda each: each.path), sorted(each for each in found if isinstance(each, str))
