"""A student in a classroom: their own runs and uploads, within limits.

A student's folder holds a claim file for each of their runs and uploads. Identical requests share one run.
"""

import json
import os
import re
import shutil
import sys
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from attnlab.analysis.cost import training_bytes
from attnlab.classroom.access import Access, students_folder
from attnlab.classroom.keys import STUDENT_UPLOAD_BYTES
from attnlab.config import RunConfig
from attnlab.data import uploads
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.model.counting import parameter_count
from attnlab.saved.registry import delete_run, runs_folder
from attnlab.saved.run import Run
from attnlab.storage import PACKAGE, bundled, home, write_atomically
from attnlab.subjects.finding import bundled_names
from attnlab.subjects.hub import catalogue, files

MOST_PARAMETERS, MOST_LAYERS, MOST_HEADS, MOST_STEPS = 3_000_000, 6, 16, 5000
MOST_WORK = 5e12  # parameters × tokens trained on
MOST_MEMORY = 1.5e9
MOST_GOING, MOST_QUEUED = 3, 40  # active runs per student, and per class
MOST_BYTES, MOST_CLASS_BYTES, SPARE_BYTES = 200e6, 5e9, 1e9
BYTES_A_PARAMETER = 40  # disk space for a run's checkpoints
SEED_SECONDS = 600

_one_change_at_a_time = threading.RLock()


def _size(folders: Iterable[Path]) -> int:
    total = 0
    for path in (path for folder in folders for path in folder.rglob("*")):
        with suppress(OSError):  # a running trainer has just deleted this checkpoint
            total += path.stat().st_size
    return total


class _ClaimedRun(Run):
    """A run as one student sees it: the claim file holds that student's name for the run."""

    def __init__(self, claim: Path) -> None:
        super().__init__(runs_folder() / claim.name)
        self._claim = str(claim)  # a str, since `own_paths` treats every Path attribute as a file of the run

    def _name_file(self) -> Path:
        return Path(self._claim)


def _claimed(claims: Iterable[Path]) -> dict[str, Run]:
    runs: dict[str, Run] = {}
    for claim in claims:
        with suppress(LabError):  # the lecturer has deleted the run
            runs[claim.name] = runs.get(claim.name) or _ClaimedRun(claim)
    return dict(sorted(runs.items(), key=lambda item: -item[1].created))


def _class_runs() -> dict[str, Run]:
    return _claimed(students_folder().glob("*/runs/[!.]*"))


class Student(Access):
    unlimited = False
    most_tokens = 128
    most_upload_bytes = STUDENT_UPLOAD_BYTES

    def __init__(self, identity: str) -> None:
        self._folder = students_folder() / identity

    def folder(self) -> Path:
        return self._folder

    def runs(self) -> dict[str, Run]:
        return _claimed(self._folder.glob("runs/[!.]*"))

    def owners(self) -> dict[str, list[str]]:
        return {}

    def unreadable_runs(self) -> list[str]:
        return []

    def without_folders(self, text: str) -> str:
        text = uploads.by_name(text)
        places = runs_folder(), home(), bundled("app").parent, PACKAGE, Path(sys.prefix), Path.home(), Path.cwd()
        folders = {
            str(each)
            for place in (*places, *map(Path, filter(None, [os.environ.get("ATTNLAB_DATA")])))
            for each in (place.absolute(), place.resolve())
            if each.name
        }
        for folder in sorted(folders, key=len, reverse=True):
            for spelled in (folder, json.dumps(folder, ensure_ascii=False)[1:-1]):
                text = re.sub(rf"(?<![\w/]){re.escape(spelled)}(?!\w)", "…", text)
        return text

    def require_model(self, model: str) -> None:
        if model in catalogue.OFFERED and not files.local_copy(model.removeprefix(files.PREFIX)):
            raise LabError(_("This model is not on the server, and only the lecturer can download one."))
        if model not in (*bundled_names(), *catalogue.OFFERED, *(str(run.folder) for run in self.runs().values())):
            raise LabError(_("In a classroom, choose one of the models in the menu."))

    def require_size(self, config: RunConfig) -> None:
        model, train, parameters = config.model, config.train, parameter_count(config.model)
        steps = min(MOST_STEPS, int(MOST_WORK / parameters / train.batch_tokens))
        for what, value, most in (
            (_("Parameters"), parameters, MOST_PARAMETERS),
            (_("Layers"), model.layers, MOST_LAYERS),
            (_("Heads"), model.heads, MOST_HEADS),
            (_("Steps, for a model of this size"), train.steps, steps),
            (_("Memory (MB)"), training_bytes(config) // 10**6, int(MOST_MEMORY / 1e6)),
        ):
            if value > most:
                raise LabError(
                    _("{what}: {value:,} is over this classroom's limit of {most:,}.").format(
                        what=what, value=value, most=most
                    )
                )

    def require_room(self, size: int) -> None:
        def used(runs: Mapping[str, Run], student: Path) -> float:
            """An active run also counts the checkpoints that it has yet to write."""
            planned = sum(_run_bytes(run.config) for run in runs.values() if run.status().active)
            stored = {
                uploads.upload_folder(claim.name) for claim in students_folder().glob(f"{student.name}/uploads/*")
            }
            return planned + _size(
                [*(run.folder for run in runs.values()), *stored, *students_folder().glob(student.name)]
            )

        if used(self.runs(), self._folder) + size > MOST_BYTES:
            raise LabError(
                _("You may store {most:,.0f} MB here. Delete a run on the Runs page first.").format(
                    most=MOST_BYTES / 1e6
                )
            )
        home().mkdir(parents=True, exist_ok=True)
        if (
            used(_class_runs(), Path("*")) + size > MOST_CLASS_BYTES
            or shutil.disk_usage(home()).free - size < SPARE_BYTES
        ):
            raise LabError(_("The classroom's disk space is used up. Ask the lecturer to delete some runs."))

    def new_seed(self) -> int:
        """All students get the same seed for some minutes, so a class that starts a race together shares the runs."""
        return 100 + int(time.time() // SEED_SECONDS) % 10_000

    def start(self, config: RunConfig, recipe: str, device: str | None, title: str, lane: int = 0) -> str:
        return self._start_all({title: config}, recipe, device)[0]

    def start_arms(self, experiment: str, configs: Mapping[str, RunConfig], recipe: str) -> list[str]:
        return self._start_all({f"{experiment}: {arm}": config for arm, config in configs.items()}, recipe, "cpu")

    def _start_all(self, configs: Mapping[str, RunConfig], recipe: str, device: str | None) -> list[str]:
        """Starts all the runs or none. Students share one queue (lane), which leaves a core for serving pages."""
        for config in configs.values():
            self.require_size(config)
        with _one_change_at_a_time:
            usable = {
                (run.config, run.device): run_id
                for run_id, run in _class_runs().items()
                if (run.status().active or run.status().state == "finished") and not run.stop_requested()
            }
            if new := [config for config in configs.values() if (config, device) not in usable]:
                self._require_turns(len(new))
                self.require_room(sum(map(_run_bytes, new)))
            ids = []
            for title, config in configs.items():
                ids.append(usable.get((config, device)) or super().start(config, recipe, device, title))
                if ids[-1] not in (own := self.runs()):
                    write_atomically(
                        self._folder / "runs" / ids[-1], f"{title[:70]} {len(own) + 1}".encode(errors="replace")
                    )
            return ids

    def _require_turns(self, count: int) -> None:
        if sum(run.status().active for run in self.runs().values()) + count > MOST_GOING:
            raise LabError(
                _("In a classroom, you may have {most} runs going at once. Wait for one, or stop it.").format(
                    most=MOST_GOING
                )
            )
        if sum(run.status().active for run in _class_runs().values()) + count > MOST_QUEUED:
            raise LabError(
                _("The queue is full, with {most} runs. Try again in a few minutes.").format(most=MOST_QUEUED)
            )

    def _shared(self, run_id: str) -> bool:
        self._run(run_id)
        return sum((each / "runs" / run_id).exists() for each in students_folder().iterdir()) > 1

    def stop(self, *run_ids: str) -> None:
        """A shared run keeps training for the other students; only this student's claim is removed."""
        with _one_change_at_a_time:
            for each in run_ids:
                if self._shared(each):
                    (self._folder / "runs" / each).unlink()
                else:
                    super().stop(each)

    def resume(self, *run_ids: str, steps: int | None = None) -> None:
        with _one_change_at_a_time:
            for each in run_ids if steps else ():
                if self._shared(each):
                    raise LabError(
                        _("Others share this run, so it cannot be changed. Start a new one with more steps.")
                    )
                self.require_size(self._run(each).config.changed({"train.steps": steps}))
            self._require_turns(len(run_ids))
            self.require_room(0)
            super().resume(*run_ids, steps=steps)

    def delete(self, run_id: str) -> None:
        with _one_change_at_a_time:
            if not self._shared(run_id):
                delete_run(run_id, self._run(run_id))
            (self._folder / "runs" / run_id).unlink()

    def store_upload(self, files: Sequence[tuple[str, bytes]]) -> str:
        with _one_change_at_a_time:
            self.require_room(sum(len(content) for _name, content in files))
            upload = super().store_upload(files)
            write_atomically(self._folder / "uploads" / upload, b"")
        return upload

    def uploaded_files(self, upload: str) -> tuple[str, ...]:
        found = super().uploaded_files(upload)
        return found if found and (self._folder / "uploads" / upload).exists() else ()


def _run_bytes(config: RunConfig) -> int:
    return BYTES_A_PARAMETER * parameter_count(config.model)
