"""Corpora that came through the app. They are kept in ATTNLAB_HOME/uploads, since a resume reads them again."""

import gzip
import hashlib
import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

from attnlab.data.text import WORKBOOKS
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.storage import home, write_atomically

MOST_BYTES = 200_000_000
_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*]')  # in a file's name, on some system


def _unpacked_bytes(name: str, content: bytes, most: int) -> int:
    """Counting stops just past the limit. Damage is left for the reader to name."""
    size = 0
    try:
        if name.lower().endswith((*WORKBOOKS, ".npz")):
            return sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(content)).infolist())
        if name.lower().endswith(".gz"):
            with gzip.open(io.BytesIO(content)) as stream:
                while size <= most and (part := stream.read(2**22)):
                    size += len(part)
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile):
        pass
    return max(size, len(content))


def store_upload(files: Sequence[tuple[str, bytes]], most: int | None = None) -> str:
    """Returns an id that the names and bytes alone decide, so a second upload of them takes no more room."""
    if len(files) > 2:
        raise LabError(
            _("Give one table of pairs, or two aligned files, and not {count} files.").format(count=len(files))
        )
    most = most or MOST_BYTES
    if sum(_unpacked_bytes(*each, most) for each in files) > most:
        raise LabError(
            _(
                "An upload may hold {most:,.0f} MB once unpacked, and this is more. "
                "`attnlab train custom --data FILE` takes any size."
            ).format(most=most / 1e6)
        )
    digest = hashlib.sha256()
    for name, content in files:
        digest.update(f"{name!r}{len(content)}".encode())
        digest.update(content)
    upload = digest.hexdigest()[:16]
    for number, (name, content) in enumerate(files, 1):
        write_atomically(
            upload_folder(upload) / str(number) / (_UNSAFE.sub("_", name)[-60:].strip(". ") or "corpus"), content
        )
    return upload


def upload_folder(upload: str) -> Path:
    return home() / "uploads" / upload


def uploaded_files(upload: str) -> tuple[str, ...]:
    """Nothing, for an id that no upload has."""
    paths = sorted(upload_folder(upload).glob("[12]/[!.]*")) if re.fullmatch("[0-9a-f]{16}", upload) else []
    return tuple(map(str, paths))


def upload_of(files: Sequence[str]) -> str:
    """The id that gives `files`, or nothing if they came another way."""
    upload = Path(files[0]).parent.parent.name if files else ""
    return upload if uploaded_files(upload) == tuple(files) else ""


def by_name(text: str) -> str:
    """With each uploaded file's name in place of its path, which nobody chose."""
    parts = map(re.escape, (*filter(None, re.split(r"[\\/]", str(home()))), "uploads"))
    return re.sub(r"[\\/]*" + r"[\\/]+".join([*parts, "[0-9a-f]{16}", "[12]", ""]), "", text)
