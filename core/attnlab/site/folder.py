"""Replacing an earlier site: edited files are backed up, and the files that the new site lacks are deleted."""

import hashlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.outputs import move_aside, old_names, require_writable
from attnlab.storage import cannot_write, home, read_versioned, write_atomically, write_json

INDEX, MADE_BY = "index.html", '<meta name="generator" content="Attention Lab">'
MANIFEST, FORMAT, VERSION = ".attnlab-site.json", "attnlab-site", 1


def _is_our_page(path: Path) -> bool:
    return path.is_file() and MADE_BY.encode() in path.read_bytes()


def refuse_foreign_files(folder: Path, names: Iterable[str]) -> None:
    """A folder with the lab's index.html is an earlier site. In any other folder, none of `names` may exist."""
    require_writable(folder / INDEX)
    if not _is_our_page(folder / INDEX) and (taken := next(filter(Path.exists, map(folder.joinpath, names)), None)):
        raise LabError(
            _("{path} already exists, and may hold your work. Move it, or choose another folder.").format(path=taken)
        )


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def replace_site(folder: Path, files: Mapping[str, bytes]) -> None:
    """Edited files are moved to ATTNLAB_HOME, since a backup inside the site might still be served."""
    written: dict[str, str] = {}
    with suppress(LabError, KeyError, TypeError, ValueError):  # then every file counts as changed
        written = dict(read_versioned(folder / MANIFEST, FORMAT, VERSION)["sha256"])
    kept = old_names(home() / "replaced" / (folder.resolve().name or "site"))[0]
    lessons = (page for name in files if name.endswith(INDEX) for page in (folder / name).parent.glob("lesson-*.html"))
    try:
        ours = {page.relative_to(folder).as_posix() for page in lessons if _is_our_page(page)}
        ours |= {name for name in written if ".." not in name and not Path(name).anchor and (folder / name).is_file()}
        for name in sorted(ours | {name for name in files if (folder / name).exists()}):
            earlier = (folder / name).read_bytes()
            if earlier != files.get(name) and _digest(earlier) != written.get(name):
                move_aside(folder / name, kept / name)
            elif name not in files:
                (folder / name).unlink()
    except OSError as error:
        raise cannot_write(folder, error) from error
    for name, content in files.items():
        write_atomically(folder / name, content)
    digests = {name: _digest(content) for name, content in files.items()}
    write_json(folder / MANIFEST, {"format": FORMAT, "version": VERSION, "sha256": digests})
