"""Runs started from the app: each is a detached `attnlab resume --queue`, which waits for its lane's lock.

A lane is a queue that trains one run at a time. All runs share one lane, except that a race's arms use several.
Nothing here imports PyTorch, so a waiting worker is small.
"""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import filelock
import psutil

from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.saved.registry import list_runs
from attnlab.saved.run import Run
from attnlab.storage import PACKAGE, cannot_write, home

POLL_SECONDS, LONGEST_POLL_SECONDS = 0.25, 3


def spawn(run: Run) -> None:
    """The worker outlives this process, and a Ctrl-C in this terminal does not reach it."""
    detached: dict[str, Any] = {"start_new_session": True}
    if sys.platform == "win32":
        detached = {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
    search_path = os.pathsep.join(filter(None, [str(PACKAGE.parent), os.environ.get("PYTHONPATH")]))
    try:
        with run.log_path.open("wb") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", "attnlab", "resume", "--queue", str(run.folder)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
                env={**os.environ, "PYTHONPATH": search_path, "PYTHONUTF8": "1", "ATTNLAB_LANG": "en"},
                **detached,
            )
    except OSError as error:
        raise cannot_write(run.log_path, error) from error
    threading.Thread(target=process.wait, daemon=True).start()  # reaps the child, to avoid a zombie


def continue_in_background(run: Run, steps: int | None = None) -> None:
    """Resume a run, or lengthen it to `steps`."""
    if run.status().active:
        raise LabError(_("This run is already going."))
    with run.owned():
        if steps == run.config.train.steps:  # another tab has already trained the run to `steps`
            return
        run.store(run.lengthened(steps))
        run.clear_stop()
        run.set_status("starting")
    spawn(run)


def runs_ahead(run: Run, running_too: bool = False) -> list[Run]:
    """The runs that have waited for longer in the same lane."""
    since = run.status().since
    others = (
        (each, each.status()) for each in list_runs()[0].values() if each.lane == run.lane and each.folder != run.folder
    )
    return [
        each
        for each, status in others
        if (running_too if status.state == "running" else status.active and status.since < since)
    ]


@contextmanager
def turn(run: Run) -> Iterator[bool]:
    """Waits for the lane's lock. Yields False if the run was stopped first. The caller holds `run.owned()`."""
    with suppress(psutil.Error):  # lower priority, so that the app stays responsive
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 5))
    before = run.status()  # the queue is ordered by request time, however slowly this process started
    run.set_status("queued", since=before.since if before.state == "starting" else None)
    slot = filelock.FileLock(home() / f"lane-{run.lane}.lock")
    while not run.stop_requested():
        ahead = len(runs_ahead(run))
        with suppress(filelock.Timeout):
            if not ahead:
                slot.acquire(timeout=0)
                run.set_status("running")
                break
        time.sleep(min(LONGEST_POLL_SECONDS, POLL_SECONDS * (1 + ahead)))  # poll less often further back
    try:
        yield slot.is_locked
    finally:
        slot.release()
