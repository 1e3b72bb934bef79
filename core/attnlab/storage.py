"""Where files live, and how they are written so that a crash leaves the old version whole."""

import json
import os
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

from attnlab.errors import LabError
from attnlab.i18n import _

PACKAGE = Path(__file__).resolve().parent


def bundled(folder: str) -> Path:
    """`app`, `pages` or `pretrained`: inside the package in a wheel, at the top of a checkout."""
    wheel = PACKAGE / "_bundle"
    return (wheel if wheel.is_dir() else PACKAGE.parent.parent) / folder


def home() -> Path:
    """The folder for runs and downloads. Written out because a bare GPU server has no platformdirs."""
    if chosen := os.environ.get("ATTNLAB_HOME"):
        return Path(chosen).expanduser().absolute()
    variable, default = {
        "win32": ("LOCALAPPDATA", "AppData/Local"),
        "darwin": ("", "Library/Application Support"),
    }.get(sys.platform, ("XDG_DATA_HOME", ".local/share"))
    return Path(os.environ.get(variable) or Path.home() / default) / "attention-lab"


def require_path(path: object) -> None:
    if not isinstance(path, str | os.PathLike):
        raise LabError(_("Give a name or a path, not {value!r}.").format(value=path))


def cannot_write(path: Path, error: OSError) -> LabError:
    return LabError(
        _("Cannot write {path}: {cause}. Check the folder and the free disk space, then try again.").format(
            path=path, cause=error.strerror or error
        )
    )


def _replace(partial: Path, path: Path) -> None:
    """Windows refuses while a reader has `path` open, and a page reads a run's status every second."""
    for _attempt in range(20):
        with suppress(PermissionError):
            partial.replace(path)
            return
        time.sleep(0.05)
    partial.replace(path)


def write_atomically(path: Path, content: bytes) -> None:
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            _replace(partial, path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(path, error) from error


def json_bytes(content: dict[str, Any]) -> bytes:
    return (json.dumps(content, indent=2, ensure_ascii=False) + "\n").encode()


def write_json(path: Path, content: dict[str, Any]) -> None:
    write_atomically(path, json_bytes(content))


def damaged(path: Path, cause: object) -> LabError:
    if isinstance(cause, OSError) and cause.strerror:
        cause = cause.strerror
    elif isinstance(cause, RecursionError):
        cause = _("it is nested too deeply")
    elif isinstance(cause, KeyError):
        cause = _("it lacks {key}").format(key=cause)
    return LabError(_("{path} is missing or damaged ({cause}). Restore it from a copy.").format(path=path, cause=cause))


def read_versioned(path: Path, format_name: str, newest: int) -> dict[str, Any]:
    """A JSON object that declares its `format` and a `version` that this release can read."""
    try:
        content = json.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise damaged(path, error) from error
    return check_version(content, path, format_name, newest)


def check_version(content: dict[str, Any], path: Path, format_name: str, newest: int) -> dict[str, Any]:
    try:
        found, too_new = content["format"], content["version"] > newest
    except (KeyError, TypeError) as error:
        raise damaged(path, _("it names no Attention Lab format and version")) from error
    if found != format_name:
        raise damaged(path, _("its format is not {name}").format(name=format_name))
    if too_new:
        raise LabError(
            _("{path} has format version {version}, from a newer Attention Lab. Upgrade to open it.").format(
                path=path, version=content["version"]
            )
        )
    return content
