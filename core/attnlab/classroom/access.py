"""What a user of the app may see and start. The machine's owner and the lecturer have no limits."""

import secrets
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from attnlab.config import MAX_TRACE_TOKENS, RunConfig
from attnlab.data import uploads
from attnlab.resources import usable_cores
from attnlab.saved.registry import delete_run, list_runs
from attnlab.saved.run import Run, gone
from attnlab.saved.worker import continue_in_background
from attnlab.storage import home
from attnlab.training.listeners import Listener

RUN = "run:"  # the prefix of a run's id where a link uses the run as a model


def students_folder() -> Path:
    return home() / "classroom"


def student_code(folder: Path) -> str:
    """Students are anonymous, so the lecturer identifies them by this code."""
    return folder.name[:4].upper()


class Access:
    unlimited = True
    most_tokens = MAX_TRACE_TOKENS
    most_upload_bytes = uploads.MOST_BYTES

    def folder(self) -> Path:
        return home()

    def runs(self) -> dict[str, Run]:
        """By id, newest first."""
        return list_runs()[0]

    def own_runs(self) -> dict[str, Run]:
        """Excludes the runs of a classroom's students."""
        claimed = self.owners()
        return {run_id: run for run_id, run in self.runs().items() if run_id not in claimed}

    def owners(self) -> dict[str, list[str]]:
        """By run id, the codes of the students who have claimed the run."""
        found = defaultdict(list)
        for claim in sorted(students_folder().glob("*/runs/[!.]*")):
            found[claim.name].append(student_code(claim.parent.parent))
        return dict(found)

    def unreadable_runs(self) -> list[str]:
        return list_runs()[1]

    def model_place(self, name: str) -> str:
        """Converts a model's name in a link to the argument for `load_model`."""
        return str(self._run(name.removeprefix(RUN)).folder) if name.startswith(RUN) else name

    def model_name(self, place: str) -> str:
        """The inverse of `model_place`. This user's runs are named by id, so that links contain no path."""
        same = (
            run_id for run_id, run in self.runs().items() if place and run.folder.resolve() == Path(place).resolve()
        )
        return next((RUN + run_id for run_id in same), place)

    def without_folders(self, text: str) -> str:
        """Hides the server paths that this user may not see."""
        return text

    def require_model(self, model: str) -> None:
        """Raises unless this user may open `model`."""

    def require_size(self, config: RunConfig) -> None:
        """Raises unless this user may train a run of this size."""

    def require_room(self, size: int) -> None:
        """Raises unless this user may store `size` more bytes."""

    def training_seconds(self, config: RunConfig, device: str) -> float:
        from attnlab.devices import pick_device  # these import PyTorch
        from attnlab.training.feasibility import estimated_seconds

        return estimated_seconds(config, pick_device(device))

    def new_seed(self) -> int:
        return 100 + secrets.randbelow(10_000)

    def start(self, config: RunConfig, recipe: str, device: str | None, title: str, lane: int = 0) -> str:
        from attnlab.training.session import start_in_background

        return start_in_background(config, recipe, device, title, lane)

    def start_arms(self, experiment: str, configs: Mapping[str, RunConfig], recipe: str) -> list[str]:
        """Starts the runs in parallel, as far as the cores allow."""
        lanes, arms = usable_cores(), enumerate(configs.items())
        return [
            self.start(config, recipe, "cpu", f"{experiment}: {arm}", index % lanes) for index, (arm, config) in arms
        ]

    def stop(self, *run_ids: str) -> None:
        for each in run_ids:
            self._run(each).request_stop()

    def resume(self, *run_ids: str, steps: int | None = None) -> None:
        from attnlab.training.session import resumable

        for each in run_ids:
            run = self._run(each)
            if steps:  # validate first, so that a finished run cannot end up marked as failed
                resumable(run, run.lengthened(steps), None, Listener())
            continue_in_background(run, steps)

    def delete(self, run_id: str) -> None:
        delete_run(run_id, self._run(run_id))

    def id_of(self, run: Run) -> str:
        return next((run_id for run_id, each in self.runs().items() if each.folder == run.folder), "")

    def store_upload(self, files: Sequence[tuple[str, bytes]]) -> str:
        return uploads.store_upload(files, self.most_upload_bytes)

    def uploaded_files(self, upload: str) -> tuple[str, ...]:
        return uploads.uploaded_files(upload)

    def _run(self, run_id: str) -> Run:
        if run := self.runs().get(run_id):
            return run
        raise gone()
