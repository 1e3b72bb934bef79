"""What `attnlab clean` may remove: only what nothing needs, or what the lab builds again by itself."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import filelock

from attnlab.data.uploads import uploaded_files
from attnlab.i18n import _
from attnlab.resources import bytes_in
from attnlab.saved.registry import list_runs, runs_folder
from attnlab.storage import cannot_write, home


@dataclass(frozen=True)
class Leftover:
    kind: str
    folder: Path
    size: int

    def label(self) -> str:
        """An upload's folder is named by a hash, so this gives the names that the user knows."""
        names = ", ".join(Path(each).name for each in uploaded_files(self.folder.name))
        return f"{self.kind} ({names})" if names else self.kind

    def remove(self) -> None:
        try:
            shutil.rmtree(self.folder)
        except OSError as error:
            raise cannot_write(self.folder, error) from error


def _is_being_written(folder: Path) -> bool:
    """A token cache and a download each have a lock file beside them."""
    if not (lock := folder.with_suffix(".lock")).exists():
        return False
    try:
        with filelock.FileLock(lock, timeout=0):
            return False
    except filelock.Timeout:
        return True


def _folders(kind: str, pattern: str) -> Iterator[Leftover]:
    for folder in sorted(home().glob(pattern)):
        if folder.is_dir() and not folder.is_symlink() and not _is_being_written(folder):
            yield Leftover(kind, folder, bytes_in(folder))


def leftovers() -> tuple[list[Leftover], list[str]]:
    """And a note for each kind that must stay for now."""
    runs, notes = list_runs()[0], []
    found: list[Leftover] = []
    if any(run.status().active for run in runs.values()):
        notes.append(_("Token caches stay, since a run is going."))
    else:
        found += _folders(_("token cache"), "cache/" + "[0-9a-f]" * 24 + "*")
    if any(entry.name.removesuffix(".json") not in runs for entry in runs_folder().glob("[!.]*")):
        notes.append(
            _("Uploads stay, since a run in {folder} cannot be read and may need one.").format(folder=runs_folder())
        )
    else:
        # An upload's id is in the path of a run's corpus, or in a link of a lesson.
        lessons = [*home().glob("lessons/*.md"), *home().glob("classroom/*/lessons/*.md")]
        uses = [file for run in runs.values() for file in run.config.data.files]
        uses += [path.read_text(encoding="utf-8", errors="replace") for path in lessons]
        uploads = _folders(_("unused upload"), "uploads/" + "[0-9a-f]" * 16)
        found += (each for each in uploads if not any(each.folder.name in text for text in uses))
    return [*found, *_folders(_("unfinished download"), "data/hub/.*.partial")], notes
