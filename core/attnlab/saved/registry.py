"""All runs of this user: the folders in ATTNLAB_HOME/runs, and pointers there to runs made elsewhere."""

import io
import secrets
import shutil
import time
import zipfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.saved.run import LOCK_FILE, SETTINGS_FILE, Run, gone
from attnlab.storage import bundled, cannot_write, damaged, home, read_versioned, write_json

POINTER_FORMAT, VERSION = "attnlab-run-pointer", 1


def runs_folder() -> Path:
    return home() / "runs"


def new_id(recipe: str) -> str:
    return f"{Path(recipe).stem}-{time.strftime('%m%d-%H%M%S')}-{secrets.token_hex(2)}"


def register(run: Run) -> None:
    listed = (each.folder.resolve() for each in list_runs()[0].values())
    if run.folder.resolve() not in listed:
        pointer = {"format": POINTER_FORMAT, "version": VERSION, "folder": str(run.folder)}
        write_json(runs_folder() / f"{new_id(run.recipe)}.json", pointer)


def list_runs() -> tuple[dict[str, Run], list[str]]:
    """The runs by id, newest first, and a message for each that cannot be read."""
    runs, problems = {}, []
    for entry in runs_folder().glob("*"):
        try:
            folder = entry
            if entry.suffix == ".json" and entry.is_file():
                folder = Path(str(read_versioned(entry, POINTER_FORMAT, VERSION).get("folder")))
            # A pointer to a missing folder stays, as its drive may come back.
            if (folder / SETTINGS_FILE).exists():
                runs[entry.name if folder == entry else entry.stem] = Run(folder)
        except (LabError, OSError) as error:
            problems.append(error.message if isinstance(error, LabError) else str(error))
    return dict(sorted(runs.items(), key=lambda item: -item[1].created)), problems


def recorded_run(recipe: str) -> Run:
    """A finished run that ships with the lab."""
    return Run(bundled("pretrained") / "recorded" / recipe)


def delete_run(run_id: str, run: Run) -> None:
    if run.status().active:
        raise LabError(_("This run is still going. Stop it first."))
    try:
        with run.owned():
            for path in run.own_paths():
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        (run.folder / LOCK_FILE).unlink(missing_ok=True)
        (runs_folder() / f"{run_id}.json").unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(run.folder, error) from error
    with suppress(OSError):  # the folder still holds the user's own files
        run.folder.rmdir()


def zip_model(run: Run) -> bytes:
    if not (run.model_folder / "config.json").exists():
        raise damaged(run.model_folder, _("`attnlab resume` rebuilds it")) if run.exists() else gone()
    return zipped(run.folder.name, {path.name: path.read_bytes() for path in sorted(run.model_folder.glob("[!.]*"))})


def zipped(folder: str, files: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, each in files.items():
            archive.writestr(f"{folder}/{name}", each)
    return content.getvalue()


def zip_run(run: Run, reworded: Callable[[str], str] = str) -> bytes:
    """`reworded` filters the run's settings, notes and log, for example to hide server paths."""
    if not run.exists():
        raise gone()
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", strict_timestamps=False) as archive:
        for top in run.own_paths():
            for path in sorted(top.rglob("[!.]*")) if top.is_dir() else [top]:
                with suppress(FileNotFoundError):  # the trainer has just deleted this checkpoint
                    name = path.relative_to(run.folder.parent).as_posix()
                    if path.parent == run.folder and path.suffix in (".json", ".txt", ".log"):
                        archive.writestr(name, reworded(path.read_bytes().decode(errors="replace")))
                    else:
                        archive.write(path, name)
    return content.getvalue()
