"""Downloading a Hugging Face model, after checking that the lab can open it."""

import re
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from pathlib import Path

import filelock

from attnlab.download_faults import explain_failure, http_status
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.resources import bytes_in, free_disk_bytes, free_host_bytes
from attnlab.storage import cannot_write, home
from attnlab.subjects.hub.files import checked, folder_in, has_vocabulary, is_whole, move_into_place

# Settings, vocabularies and weights. Never code, and never a pickle.
_WANTED = re.compile(
    r"(generation_|tokenizer_|preprocessor_|processor_)?config\.json|(tokenizer|vocab|special_tokens_map|added_tokens)\.json|(vocab|merges)\.txt"
    r"|chat_template\.jinja|[\w.]+\.(model|spm)|model(-\d+-of-\d+)?\.safetensors(\.index\.json)?"
)
_TIMEOUT = 20


@contextmanager
def _talking_to_hub(name: str) -> Iterator[None]:
    from huggingface_hub import constants

    if constants.ENDPOINT != "https://huggingface.co":
        constants.HF_HUB_DISABLE_XET = True  # Xet would bypass the mirror and use Hugging Face's own storage
    try:
        yield
    except LabError:
        raise
    except Exception as error:  # huggingface_hub lets the exceptions of its HTTP library through
        message = _("Cannot download '{name}'. {advice} A shipped model needs no download.")
        if http_status(error) in (401, 403, 404):
            message = _("Hugging Face has no open model '{name}'. Check its spelling, and whether it needs a login.")
        raise LabError(message.format(name=name, advice=explain_failure(error, constants.ENDPOINT))) from error


def download_sizes(name: str) -> dict[str, int]:
    """The size in bytes of each file that `download` would fetch."""
    from huggingface_hub import HfApi, get_hf_file_metadata, hf_hub_url

    with _talking_to_hub(name):
        listed = HfApi().model_info(checked(name), timeout=_TIMEOUT).siblings or []
        files = [each.rfilename for each in listed if _WANTED.fullmatch(each.rfilename)]
        if "config.json" not in files or not any(file.endswith(".safetensors") for file in files):
            raise LabError(
                _("'{name}' has no config.json with safetensors weights. Other formats could run code.").format(
                    name=name
                )
            )
        return {file: get_hf_file_metadata(hf_hub_url(name, file), timeout=_TIMEOUT).size or 0 for file in files}


def vetted_sizes(name: str) -> dict[str, int]:
    """Like `download_sizes`, but raises if the model is unsupported, has no tokenizer or exceeds free memory."""
    from huggingface_hub import hf_hub_download

    sizes = download_sizes(name)
    from attnlab.subjects.hub.opening import read_config  # `transformers` takes seconds to import

    with tempfile.TemporaryDirectory() as folder:
        with _talking_to_hub(name):
            hf_hub_download(name, "config.json", local_dir=folder, etag_timeout=_TIMEOUT)
        read_config(Path(folder), name)
    if not has_vocabulary(sizes):
        raise LabError(_("{name} has no tokenizer files, so it cannot read text.").format(name=name))
    if (size := sum(sizes.values())) > (free := free_host_bytes()):
        message = _("{name} is {size:,.1f} GB, but {free:,.1f} GB of memory is free. Choose a smaller model.")
        raise LabError(message.format(name=name, size=size / 1e9, free=free / 1e9))
    return sizes


def download(
    name: str,
    sizes: dict[str, int],
    progress: Callable[[float], object] = lambda _share: None,
    root: Path | None = None,
) -> Path:
    """Downloads to a temporary folder, renamed when complete. If `progress` raises, the download continues."""
    folder, size = folder_in(root or home() / "data", name), sum(sizes.values())
    partial = folder.with_name(f".{folder.name}.partial")
    try:
        partial.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise cannot_write(folder, error) from error
    if size - bytes_in(partial) > (free := free_disk_bytes(folder)):
        message = _("{name} is {size:,.0f} MB, but the disk of {folder} has {free:,.0f} MB free. Make room.")
        raise LabError(message.format(name=name, size=size / 1e6, folder=folder.parent, free=free / 1e6))
    job: Future[None] = Future()

    def work() -> None:
        try:
            _fetch(name, list(sizes), partial, folder)
            job.set_result(None)
        except Exception as error:
            job.set_exception(error)

    threading.Thread(target=work, daemon=True).start()  # a pool's thread would make Ctrl-C wait for the whole file
    while not wait([job], 0.3).done:
        progress(min(1.0, bytes_in(partial) / max(1, size)))
    job.result()
    return folder


def _fetch(name: str, files: list[str], partial: Path, folder: Path) -> None:
    from huggingface_hub import hf_hub_download

    with _talking_to_hub(name), filelock.FileLock(partial.with_suffix(".lock")):
        if is_whole(folder):  # another process has finished the download
            return
        for cut_short in partial.rglob("*.incomplete"):
            cut_short.unlink()
        for file in files:
            hf_hub_download(name, file, local_dir=partial, etag_timeout=_TIMEOUT)
        shutil.rmtree(partial / ".cache", ignore_errors=True)
        move_into_place(partial, folder)
