"""A run folder. One process writes it, and any may read. Nothing here imports PyTorch, so a queued worker is small."""

import dataclasses
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from attnlab.config import RunConfig
from attnlab.errors import LabError
from attnlab.i18n import _, as_stored, from_stored
from attnlab.resources import free_disk_bytes
from attnlab.storage import cannot_write, damaged, read_versioned, write_atomically, write_json

FORMAT, VERSION = "attnlab-run", 1
STATUS_FORMAT, NOTES_FORMAT = "attnlab-status", "attnlab-notes"
SETTINGS_FILE, METRICS_FILE, SNAPSHOTS_FILE, LOCK_FILE = "run.json", "metrics.jsonl", "snapshots.jsonl", "writer.lock"
WORDS_FILE, CHECKPOINTS = "words.json", "checkpoints"
STARTUP_SECONDS = 30  # how long a new worker may take to claim its folder

# Readers test the writer's lock by taking it, so two concurrent readers would mistake each other for a writer.
_one_reader_at_a_time = threading.Lock()


@dataclass(frozen=True)
class Status:
    state: str  # starting, queued, running, finished, stopped, interrupted, diverged or failed
    since: float
    message: str = ""

    @property
    def active(self) -> bool:
        return self.state in ("starting", "queued", "running")


def gone() -> LabError:
    return LabError(_("That run is gone."))


def refuse_used_folder(folder: Path) -> None:
    try:
        used = folder.exists() and (not folder.is_dir() or any(each.name != LOCK_FILE for each in folder.iterdir()))
    except OSError as error:
        raise cannot_write(folder, error) from error
    if used:
        raise LabError(
            _(
                "{folder} already exists. Choose another --out. If it holds a run, `attnlab resume` continues that."
            ).format(folder=folder)
        )


@contextmanager
def _writer_lock(folder: Path) -> Iterator[None]:
    """The operating system releases the lock when the holding process dies, even in a crash."""
    import filelock  # not at the top, since a browser reads recorded runs and lacks it

    lock = filelock.FileLock(folder / LOCK_FILE)
    try:
        lock.acquire(timeout=1)
    except filelock.Timeout as error:
        raise LabError(_("Another process is already training {folder}.").format(folder=folder)) from error
    except OSError as error:
        raise cannot_write(folder, error) from error
    try:
        yield
    finally:
        lock.release()


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self.metrics_path = self.folder / METRICS_FILE
        self.snapshots_path = self.folder / SNAPSHOTS_FILE
        self.tokenizer_path = self.folder / "tokenizer.model"
        self.words_path = self.folder / WORDS_FILE
        self.start_folder = self.folder / "start"
        self.log_path = self.folder / "worker.log"
        self.model_folder = self.folder / "model"
        self.checkpoint_folder = self.folder / CHECKPOINTS
        self.tensorboard_folder = self.folder / "tensorboard"
        self._status_path = self.folder / "status.json"
        self._name_path = self.folder / "name.txt"
        self._notes_path = self.folder / "notes.json"
        self._plain_notes_path = self.folder / "notes.txt"  # of an older run
        self._stop_path = self.folder / "stop"
        self._read_settings()

    @classmethod
    def create(cls, folder: Path, config: RunConfig, recipe: str, device: str | None = None, lane: int = 0) -> Self:
        refuse_used_folder(folder)
        with _writer_lock(folder):
            refuse_used_folder(folder)  # check again while holding the lock
            stored = {"format": FORMAT, "version": VERSION, "recipe": recipe, "device": device, "created": time.time()}
            write_json(folder / SETTINGS_FILE, {**stored, "lane": lane, "config": dataclasses.asdict(config)})
            run = cls(folder)
            run.set_status("starting")
        return run

    @contextmanager
    def owned(self) -> Iterator[None]:
        with _writer_lock(self.folder):
            self._read_settings()  # the previous writer may have added steps
            yield

    def lengthened(self, steps: int | None) -> RunConfig:
        """The run's config, extended to a total of `steps`."""
        train = self.config.train
        if steps is None or steps == train.steps:
            return self.config
        if steps < train.steps:
            raise LabError(_("This run already has {steps:,} steps. Ask for more.").format(steps=train.steps))
        return self.config.changed({"train.steps": steps, "train.earlier_ends": (*train.earlier_ends, train.steps)})

    def store(self, config: RunConfig) -> None:
        """Saves a config with more steps or a moved corpus. The caller must hold the writer lock."""
        if config.train.steps != self.config.train.steps:
            self.set_status("starting")  # first, so that a crash cannot leave a longer run marked as finished
        if config != self.config:
            write_json(self.folder / SETTINGS_FILE, {**self._stored, "config": dataclasses.asdict(config)})
            self._read_settings()

    def exists(self) -> bool:
        return (self.folder / SETTINGS_FILE).exists()

    def status(self) -> Status:
        status = self._stored_status()
        just_started = status.state == "starting" and abs(time.time() - status.since) < STARTUP_SECONDS
        if not status.active or just_started or self._has_writer():
            return status
        # Read again: the writer may have finished normally between the first read and the lock check.
        latest = self._stored_status()
        if latest != status:
            return latest
        # A worker on a full disk cannot even write why it ended.
        full = self.folder.is_dir() and free_disk_bytes(self.folder) < 2**20
        return Status("interrupted", status.since, _("The disk is full. Free some space first.") if full else "")

    def set_status(self, state: str, message: str = "", since: float | None = None) -> None:
        status = {"state": state, "since": since or time.time(), "message": message, "wording": as_stored(message)}
        write_json(self._status_path, {"format": STATUS_FORMAT, "version": VERSION, **status})

    @property
    def name(self) -> str:
        try:
            return self._name_file().read_text(encoding="utf-8-sig").strip() or self.folder.name
        except (OSError, UnicodeError):
            return self.folder.name

    def rename(self, name: str) -> None:
        """Changes only the display name, not the folder, so workers and links keep working."""
        if not 0 < len(name := " ".join(name.split())) <= 80:
            raise LabError(_("A name needs 1 to 80 characters."))
        write_atomically(self._name_file(), name.encode(errors="replace"))

    def has_model(self) -> bool:
        return self.model_folder.is_dir() or any(self.checkpoint_folder.glob("step-*"))

    def notes(self) -> list[str]:
        """The trainer's notes on what it adjusted, dropped or skipped."""
        with suppress(KeyError, TypeError, ValueError):
            return list(map(from_stored, read_versioned(self._notes_path, NOTES_FORMAT, VERSION)["notes"]))
        with suppress(OSError):
            return self._plain_notes_path.read_text(encoding="utf-8", errors="replace").splitlines()
        return []

    def add_note(self, note: str) -> None:
        if note not in (notes := self.notes()):
            write_json(
                self._notes_path,
                {"format": NOTES_FORMAT, "version": VERSION, "notes": list(map(as_stored, [*notes, note]))},
            )

    def request_stop(self) -> None:
        write_atomically(self._stop_path, b"")

    def stop_requested(self) -> bool:
        return self._stop_path.exists()

    def clear_stop(self) -> None:
        self._stop_path.unlink(missing_ok=True)

    def own_paths(self) -> list[Path]:
        """The paths that the lab created in the folder, with run.json last. Excludes the user's own files."""
        paths = [value for value in vars(self).values() if isinstance(value, Path) and value != self.folder]
        return [path for path in (*paths, self.folder / SETTINGS_FILE) if path.exists()]

    def _name_file(self) -> Path:
        return self._name_path

    def _read_settings(self) -> None:
        self._stored = read_versioned(self.folder / SETTINGS_FILE, FORMAT, VERSION)
        try:
            self.config = RunConfig.from_stored(self._stored["config"])
            self.recipe = str(self._stored["recipe"])
            self.created = float(self._stored["created"])
            self.lane = int(self._stored.get("lane", 0))  # the queue that the run waits in
            self.device: str | None = self._stored.get("device")
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise damaged(self.folder / SETTINGS_FILE, error) from error

    def _stored_status(self) -> Status:
        try:
            stored = read_versioned(self._status_path, STATUS_FORMAT, VERSION)
            return Status(
                str(stored["state"]), float(stored["since"]), from_stored(stored.get("wording", stored["message"]))
            )
        except (KeyError, TypeError, ValueError):
            return Status("interrupted", self.created)  # a resume works out the rest from the checkpoints

    def _has_writer(self) -> bool:
        import filelock

        if not self.folder.is_dir():  # taking the lock would recreate a deleted folder
            return False
        try:
            with _one_reader_at_a_time, filelock.FileLock(self.folder / LOCK_FILE, timeout=0):
                return False
        except OSError as error:  # Timeout is an OSError; any other OSError means that the folder is not writable
            return isinstance(error, filelock.Timeout)
