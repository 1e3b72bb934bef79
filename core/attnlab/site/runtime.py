"""What a live site needs from elsewhere: Pyodide, its NumPy, a small Plotly, and a maker of QR codes."""

import hashlib
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Mapping
from pathlib import Path

from attnlab.download_faults import explain_failure
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.storage import home, write_atomically
from attnlab.subjects.hub.files import data_folders

FOLDER, CDN = "browser-runtime", "https://cdn.jsdelivr.net/npm"
PLOTLY, NUMPY = "plotly-cartesian.min.js", "numpy-2.6.0-cp314-cp314-pyemscripten_2026_0_wasm32.whl"
LIBRARY, QR = "python_stdlib.zip", "dist/qrcode.js"
PYODIDE = {
    "pyodide.mjs": "1bb8cc14f9405aaa7cd4e00c12edd0a8539de9cc026618d6ee5a9663f367dc70",
    "pyodide.asm.mjs": "22514b8be6980e28a02c8b1d6387ce8dfe666fc4edf8d547cff5dce29ff4d972",
    "pyodide.asm.wasm": "e14d49ceca9b4a0e274ea918f3a898de2d3880b6e5573a6cfe1a2267ecc70329",
    LIBRARY: "2bd3394a145bfbbe5bbc9d9d6ab9136abbb986c6fef6c142b3a2962227aa5c28",
}
PACKAGES = {
    "pyodide@314.0.8": PYODIDE,
    "plotly.js-cartesian-dist-min@4.1.1": {PLOTLY: "79542150855a52c567260e3137095dbe2b744e6d702a5cabe67da246942fba7a"},
    "qrcode-generator@2.0.4": {QR: "79ec86f82856005b1c887905cfccfcfbec3821ca61c7fd5a952faa5f778f791c"},
    "numpy==2.6.0": {NUMPY: "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc"},
}
MOST_SECONDS = 600


def _matches(content: bytes, checksum: str) -> bool:
    return hashlib.sha256(content).hexdigest() == checksum


def _kept(name: str, checksum: str, roots: list[Path]) -> bytes | None:
    paths = (root / FOLDER / name for root in roots)
    return next(
        (content for each in paths if each.is_file() and _matches(content := each.read_bytes(), checksum)), None
    )


def _run(command: list[str], folder: str) -> Path:
    """Returns the one file that `command` downloads into `folder`."""
    try:
        subprocess.run(
            command, cwd=folder, capture_output=True, check=True, timeout=MOST_SECONDS, text=True, errors="replace"
        )
    except (OSError, subprocess.SubprocessError) as error:
        cause = (getattr(error, "stderr", "") or str(error)).strip().splitlines()[-1][:200]
        raise LabError(_("Cannot download {name}: {cause}").format(name=command[-1], cause=cause)) from error
    return next(Path(folder).iterdir())


def _wheel(requirement: str) -> bytes:
    """Through pip, which knows this machine's mirror."""
    target = "--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14", "--only-binary", ":all:"
    with tempfile.TemporaryDirectory() as folder:
        return _run(
            [sys.executable, "-m", "pip", "download", "--no-deps", "--retries", "1", *target, requirement], folder
        ).read_bytes()


def _scripts(package: str, names: Mapping[str, str]) -> dict[str, bytes]:
    """From a CDN. Where that is blocked, npm may know a mirror."""
    import httpx2

    try:
        get = httpx2.Client(timeout=30, follow_redirects=True).get
        return {name: get(f"{CDN}/{package}/{name}").raise_for_status().content for name in names}
    except (OSError, ValueError, httpx2.HTTPError) as error:
        if not (npm := shutil.which("npm")):
            message = _("Cannot download {name}: {cause}").format(name=package, cause=explain_failure(error, CDN))
            raise LabError(message) from error
    command = [npm, "pack", "--ignore-scripts", "--fetch-retries=0", package]
    with tempfile.TemporaryDirectory() as folder, tarfile.open(_run(command, folder)) as archive:
        found = {each.name.removeprefix("package/"): archive.extractfile(each) for each in archive}
        return {name: file.read() if (file := found.get(name)) else b"" for name in names}


def runtime_files(root: Path | None = None) -> dict[str, bytes]:
    """From ATTNLAB_DATA or an earlier download, else downloaded now. A given `root` gets a copy of every file."""
    files: dict[str, bytes] = {}
    keep = (root or home() / "data") / FOLDER
    for package, checksums in PACKAGES.items():
        kept = {name: _kept(name, checksum, [keep.parent, *data_folders()]) for name, checksum in checksums.items()}
        found = {name: content for name, content in kept.items() if content}
        if missing := len(found) < len(kept):
            found = {NUMPY: _wheel(package)} if NUMPY in checksums else _scripts(package, checksums)
        for name, content in found.items():
            if not _matches(content, checksums[name]):
                raise LabError(_("The download of {name} does not match its checksum.").format(name=name))
            if missing or root:
                write_atomically(keep / name, content)
        files |= found
    return files
