"""Set up `.venv`, with the build of PyTorch that suits this machine, and open the app: `python app/launch.py`.

Options go to `attnlab app`. With `--dev`, it also installs the tools for the tests, and opens nothing.
"""

import os
import runpy
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Nothing is installed yet that could translate these.
TOO_OLD = "Python 3.11 or later is needed, and this is {0}.\n需要 Python 3.11 或更高版本，当前是 {0}。"
NO_INDEX = "No PyTorch came from {0}, so pip's default build is used.\n未能从 {0} 获取 PyTorch，改用 pip 的默认版本。"
FAILED = "The set-up failed, for the reason above. Run this again to go on.\n安装失败，原因见上。再次运行即可继续。"


def _succeeds(*command: object, quietly: bool = False) -> bool:
    return subprocess.run(list(map(str, command)), cwd=ROOT, capture_output=quietly).returncode == 0


def install_torch(python: Path) -> None:
    """A PyTorch that is there stays. Its dependencies come later, with the lab's, from the usual index."""
    if sys.platform == "darwin" or _succeeds(python, "-m", "pip", "show", "torch", quietly=True):  # a Mac has one build
        return
    builds = runpy.run_path(str(ROOT / "core/attnlab/upkeep/torch_build.py"))
    wanted, index = builds["torch_build"](builds["nvidia_card"]())
    options = "--no-deps", "--retries", 1, "--timeout", 15, "--index-url", index
    if not _succeeds(python, "-m", "pip", "install", "-c", "constraints.txt", *options, wanted):
        print(NO_INDEX.format(index), file=sys.stderr)


def set_up(folder: Path, dev: bool) -> Path:
    """Gives the environment's Python. It needs no network unless the list of packages has changed."""
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    stamps = [folder / "installed", *[folder / "installed-dev"] * dev]
    changed = max((ROOT / name).stat().st_mtime for name in ("pyproject.toml", "constraints.txt"))
    if all(each.exists() and each.stat().st_mtime >= changed for each in stamps):
        return python
    if not (any(python.parent.glob("pip*")) or _succeeds(sys.executable, "-m", "venv", folder)):
        sys.exit(FAILED)
    install_torch(python)
    if not _succeeds(python, "-m", "pip", "install", "-c", "constraints.txt", "-e", ".[dev]" if dev else "."):
        sys.exit(FAILED)
    for each in stamps:
        each.touch()
    return python


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(TOO_OLD.format(sys.version.split()[0]))
    if "--help" in sys.argv:
        print(__doc__, flush=True)
    python = set_up(ROOT / ".venv", dev := "--dev" in sys.argv)
    command = [str(python), "-m", "attnlab", "app", *sys.argv[1:]]
    if dev:
        return
    if os.name == "nt":  # where exec would give the prompt back at once
        sys.exit(subprocess.run(command).returncode)
    os.execv(python, command)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
