"""The free memory, disk and cores, and what the environment asks for."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from attnlab.errors import LabError

DEVICE_VARIABLE = "ATTNLAB_DEVICE"
MOST_THREADS = 8
_EXHAUSTED = (
    "out of memory",
    "OutOfMemory",
    "DefaultCPUAllocator",
    "ALLOC_FAILED",
    "Failed to allocate memory",
    "bad_alloc",
)

CGROUPS, OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
# By controller: the limit, the use, and the part of that use which is only cached files.
_CGROUP_FILES = {
    "": ("memory.max", "memory.current", ("active_file", "inactive_file")),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", ("total_active_file", "total_inactive_file")),
}


def _own_cgroups(wanted: str) -> Iterator[tuple[str, Path]]:
    """Each group that a container, JupyterHub or Slurm has put this process in. psutil sees only the machine.

    The controller is "" in version 2 of cgroups, and else `wanted`.
    """
    lines = OWN_CGROUPS.read_text().splitlines() if OWN_CGROUPS.exists() else []
    for _number, controllers, path in (line.split(":", 2) for line in lines):
        if not controllers or wanted in controllers.split(","):
            group = Path(path.lstrip("/"))
            yield from ((controllers and wanted, CGROUPS / controllers / each) for each in (group, *group.parents))


def _under_cgroup_limits() -> Iterator[int]:
    for controller, folder in _own_cgroups("memory"):
        limit, use, cached = _CGROUP_FILES[controller]
        with suppress(OSError, ValueError):  # no such group here, or "max"
            left = int((folder / limit).read_text()) - int((folder / use).read_text())
            counts = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
            yield left + sum(int(counts.get(name, 0)) for name in cached)


def usable_cores() -> int:
    """Within this process's affinity and its container's quota."""
    cores = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    for controller, folder in _own_cgroups("cpu"):
        with suppress(OSError, ValueError):
            names = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controller else ("cpu.max",)
            quota, period = map(int, " ".join((folder / name).read_text() for name in names).split())
            if quota > 0:
                cores.append(max(1, quota // period))
    return min(cores)


def free_host_bytes() -> int:
    import psutil  # not at the top, since a browser lacks it

    return min([int(psutil.virtual_memory().available), *_under_cgroup_limits()])


def free_disk_bytes(path: Path) -> int:
    """On the disk where `path` is, or would be made."""
    for folder in (path.absolute(), *path.absolute().parents):
        with suppress(OSError):
            return shutil.disk_usage(folder).free
    return 0


def bytes_in(path: Path) -> int:
    total = 0
    for each in path.rglob("*") if path.is_dir() else [path]:
        with suppress(OSError):  # a file has just been renamed
            total += each.stat().st_size * each.is_file()
    return total


def asked_device() -> str | None:
    asked = os.environ.get(DEVICE_VARIABLE, "").strip().lower()
    return None if asked in ("", "auto") else asked


def thread_count() -> int:
    """As for PyTorch, OMP_NUM_THREADS may ask for fewer than the cores."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(usable_cores(), int(asked) if asked.isdecimal() else MOST_THREADS))


@contextmanager
def naming_exhaustion(message: str) -> Iterator[None]:
    """Running out of memory, on any device, becomes `message`."""
    try:
        yield
    except Exception as error:
        # The allocators have no error class in common, and say so in a name or in words.
        if isinstance(error, MemoryError) or any(words in repr(error) for words in _EXHAUSTED):
            raise LabError(message) from error
        raise
