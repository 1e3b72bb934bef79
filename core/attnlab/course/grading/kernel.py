"""One process for a student's code, with limits on its time and memory.

All that passes between us goes through its pipes. A file in its folder could be a link to one of the teacher's.
"""

import io
import os
import pickle
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, cast

import psutil
import torch

from attnlab.course.grading import sandbox
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.resources import bytes_in

MOST_BYTES, MOST_REPLY_BYTES, SECONDS_TO_START = 2e9, 10**8, 180
LOOK_SECONDS = 0.05
IDLE_SECONDS, IDLE_SHARE = 1.0, 0.05  # a process that uses less of a core, over that time, is waiting


class Lost(Exception):
    """The kernel is of no more use. The message says why."""


class Kernel:
    """Its time is what it computes or waits by its own choice, so a busy machine does not use that up."""

    def __init__(self, process: subprocess.Popen[bytes], scratch: Path, timeout: float) -> None:
        self._process, self._scratch, self._timeout = process, scratch, timeout
        self._family = {psutil.Process(process.pid): 0.0}  # each process that was seen, and its processor seconds
        self._idle, self._deadline, self._cause = 0.0, float(SECONDS_TO_START), ""
        self._done = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    def restart_clock(self) -> None:
        self._deadline = self._seconds() + self._timeout

    def ask(self, request: str, *arguments: Any) -> Any:
        """Call a method of `inside.Notebook`. Its reply is read as plain data, and never run."""
        requests, replies = cast(tuple[IO[bytes], IO[bytes]], (self._process.stdin, self._process.stdout))
        with suppress(OSError):
            requests.write(pickle.dumps((request, arguments)))
            requests.flush()
            if 0 < (size := int.from_bytes(replies.read(8))) <= MOST_REPLY_BYTES:
                reply = replies.read(size)
                try:
                    return torch.load(io.BytesIO(reply), weights_only=True)
                except Exception:  # whatever a student's code hands back must not end the class's marking
                    size = 1
            if size and not self._cause:
                raise Lost(_("Its result cannot be read. Return one tensor or number, of the expected size."))
        raise Lost(self._cause or _("It ended the Python process."))

    def close(self) -> None:
        self._done.set()
        self._watcher.join()
        self._kill()

    def _seconds(self) -> float:
        return sum(list(self._family.values())) + self._idle

    def _measure(self) -> tuple[int, bool]:
        """The memory of the process and all that it started, and whether one of them is waiting for the machine."""
        size, held_up = 0, False
        with suppress(psutil.Error):
            for child in next(iter(self._family)).children(recursive=True):
                self._family.setdefault(child, 0.0)
        for each in list(self._family):
            with suppress(psutil.Error), each.oneshot():
                self._family[each] = sum(each.cpu_times()[:2])
                size += each.memory_info().rss
                held_up |= psutil.LINUX and each.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
        return size, held_up

    def _watch(self) -> None:
        since, seconds, on_disk = time.monotonic(), 0.0, 0
        while not self._cause and not self._done.wait(LOOK_SECONDS):
            size, held_up = self._measure()
            if time.monotonic() - since >= IDLE_SECONDS:
                if self._seconds() - seconds < IDLE_SHARE * IDLE_SECONDS and not held_up:
                    self._idle += IDLE_SECONDS
                with suppress(OSError, RecursionError):
                    on_disk = bytes_in(self._scratch)
                since, seconds = time.monotonic(), self._seconds()
            if max(size, on_disk) > MOST_BYTES:
                self._cause = _("It took more than {size:g} GB of memory or disk.").format(size=MOST_BYTES / 1e9)
            elif self._seconds() > self._deadline:
                self._cause = _("It did not finish in {seconds:g} seconds.").format(seconds=self._timeout)
        self._kill()

    def _kill(self) -> None:
        self._measure()
        if hasattr(os, "killpg"):
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        for each in self._family:
            with suppress(psutil.Error):
                each.kill()


@contextmanager
def new_kernel(exercises: list[str], timeout: float, sandboxed: bool) -> Iterator[Kernel]:
    """With this Python, whatever the notebook names, in an empty folder."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, tempfile.TemporaryFile() as errors:
        scratch, pipe = Path(folder).resolve(), subprocess.PIPE
        place: dict[str, Any] = {"cwd": scratch, "env": sandbox.environment(scratch), "start_new_session": True}
        process = subprocess.Popen(sandbox.command(scratch, sandboxed), stdin=pipe, stdout=pipe, stderr=errors, **place)
        kernel = Kernel(process, scratch, timeout)
        try:
            try:
                kernel.ask("watch", exercises)
            except Lost as lost:
                errors.seek(0)
                cause = [str(lost), *errors.read().decode(errors="replace").splitlines()][-1]
                raise LabError(_("A kernel could not load the lab: {cause}").format(cause=cause)) from None
            yield kernel
        finally:
            kernel.close()
            with suppress(OSError), process:  # closes its pipes, and waits
                pass
