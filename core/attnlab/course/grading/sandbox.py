"""How a notebook's process is started: what it may read, what it is told, and what keeps it in."""

import importlib.util
import json
import os
import shutil
import site
import sys
import sysconfig
from functools import cache
from pathlib import Path

from attnlab.course.grading import linux_sandbox
from attnlab.errors import LabError
from attnlab.i18n import _, language
from attnlab.storage import PACKAGE, bundled

_SYSTEM = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/usr/share/zoneinfo", "/usr/share/locale"),
    *("/etc/ld.so.cache", "/etc/localtime", "/dev/urandom", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat"),
    *("/sys/devices/system/cpu", "/System/Library", "/opt/homebrew/Cellar", "/usr/local/Cellar"),
)
_TO_START_PYTHON = "SYSTEMROOT", "LD_LIBRARY_PATH"
_MACOS_PROFILE = """(version 1) (deny default) (import "system.sb") (deny network*) (deny mach-lookup)
(allow sysctl-read file-read-metadata) (allow signal (target self))
(allow process-exec file-read* {python}) (allow file-read* {readable}) (allow file-read* file-write* {scratch})"""
# It imports nothing that starts a thread before it is locked in.
_START = """import json, sys
paths, readable = json.loads(sys.argv.pop())
sys.path[:0] = [each for each in paths if each not in sys.path]
if readable:
    from pathlib import Path
    from attnlab.course.grading.linux_sandbox import lock_in
    lock_in(map(Path, [*readable, "/proc/self"]), [Path.cwd(), Path("/dev/null")])
from attnlab.course.grading.inside import serve
serve()"""


@cache
def _libraries() -> list[Path]:
    """Where packages are installed. The rest of the teacher's import path may be their own files."""
    origins = (importlib.util.find_spec(name) for name in ("torch", "numpy", "IPython"))
    folders = [
        *map(Path, site.getsitepackages()),
        *(Path(each.origin).parents[1] for each in origins if each and each.origin),
    ]
    return list(dict.fromkeys(folders))


@cache
def readable_paths() -> list[Path]:
    python = Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix, "lib"), Path(sys.prefix, "pyvenv.cfg")
    paths = [*map(Path, _SYSTEM), *python, *_libraries(), PACKAGE, bundled("pretrained")]
    return list(dict.fromkeys(each.resolve() for each in paths if each.exists()))


def require_sandbox(*private: Path) -> None:
    """Raises unless notebooks can be locked in, away from the `private` paths."""
    if not (linux_sandbox.landlock_abi() if sys.platform == "linux" else shutil.which("sandbox-exec")):
        raise LabError(
            _(
                "This system cannot isolate students' code. That takes macOS, or Linux 5.13 or later with Landlock, "
                "such as WSL 2 on Windows. To run their code with your own rights all the same, give --no-sandbox."
            )
        )
    for path in private:
        if root := next(filter(path.resolve().is_relative_to, readable_paths()), None):
            message = _("{path} lies inside {folder}, which every notebook can read. Choose a place outside it.")
            raise LabError(message.format(path=path, folder=root))


def _subpaths(*paths: Path) -> str:
    return " ".join(f"(subpath {json.dumps(str(each.resolve()), ensure_ascii=False)})" for each in paths)


def command(scratch: Path, sandboxed: bool) -> list[str]:
    by_itself = sandboxed and sys.platform == "linux"
    paths = list(map(str, [PACKAGE.parent, *_libraries()])), list(map(str, readable_paths())) if by_itself else []
    python = [sys.executable, "-I", "-B", "-c", _START, json.dumps(paths)]
    if by_itself or not sandboxed:
        return python
    profile = _MACOS_PROFILE.format(
        python=_subpaths(Path(sys.executable), Path(sys.base_prefix, "Resources"), Path(sys.base_prefix, "Python")),
        readable=f"{_subpaths(*readable_paths())} (literal {json.dumps(str(PACKAGE.parent), ensure_ascii=False)})",
        scratch=_subpaths(scratch),
    )
    return ["sandbox-exec", "-p", profile, *python]


def environment(scratch: Path) -> dict[str, str]:
    folders = "HOME", "USERPROFILE", "TMPDIR", "TEMP", "IPYTHONDIR", "MPLCONFIGDIR", "ATTNLAB_HOME"
    return {
        **{name: os.environ[name] for name in _TO_START_PYTHON if name in os.environ},
        **dict.fromkeys(folders, str(scratch)),
        **dict.fromkeys(("USER", "USERNAME"), "student"),
        **{"ATTNLAB_LANG": language(), "ATTNLAB_DEVICE": "cpu", "MPLBACKEND": "agg", "OMP_NUM_THREADS": "1"},
    }
