"""A hub model's name, and where its files lie. Nothing here imports PyTorch."""

import filecmp
import json
import os
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.outputs import set_aside
from attnlab.storage import cannot_write, home

PREFIX = "hf:"
_VOCABULARY = re.compile(r"(tokenizer|vocab|preprocessor_config)\.json|vocab\.txt|[\w.]+\.(model|spm)")
_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)


def is_hub_folder(folder: Path) -> bool:
    with suppress(OSError, ValueError, TypeError, RecursionError):
        return "model_type" in json.loads((folder / "config.json").read_text(encoding="utf-8-sig"))
    return False


def hub_name(model: str) -> str | None:
    """NAME, if `model` is hf:NAME or the address of that model's page."""
    found = re.fullmatch(r"(?:hf:|https?://huggingface\.co/)\s*(.*?)/?", model.strip(), re.IGNORECASE)
    return found[1] if found else None


def is_path(name: str) -> bool:
    """The prefix hf: may also precede a local folder."""
    return Path(name).is_absolute() or name.startswith((".", "~"))


def checked(name: str) -> str:
    if not _NAME.fullmatch(name) or ".." in name or "--" in name:
        raise LabError(
            _("'{name}' is not a Hugging Face name, such as hf:distilbert/distilgpt2.").format(name=PREFIX + name)
        )
    return name


def folder_in(root: Path, name: str) -> Path:
    return root / "hub" / checked(name).replace("/", "--")


def has_vocabulary(files: Iterable[str]) -> bool:
    return any(map(_VOCABULARY.fullmatch, files))


def is_whole(folder: Path) -> bool:
    """False if a file is missing or truncated, as after an interrupted download or copy."""
    import safetensors  # not at the top, since a browser lacks it

    index, weights = folder / "model.safetensors.index.json", {"model.safetensors"}
    with suppress(OSError, ValueError, LookupError, safetensors.SafetensorError):
        if index.exists():
            weights = set(json.loads(index.read_bytes())["weight_map"].values())
        for each in weights:
            safetensors.safe_open(folder / each, "numpy")  # checks the file's length against its header
        return is_hub_folder(folder) and has_vocabulary(each.name for each in folder.iterdir())
    return False


def data_folders() -> list[Path]:
    return [*(Path(each).expanduser() for each in [os.environ.get("ATTNLAB_DATA")] if each), home() / "data"]


def local_copy(name: str) -> Path | None:
    """In ATTNLAB_DATA, in ATTNLAB_HOME, or in the cache that `transformers` keeps."""
    from huggingface_hub import try_to_load_from_cache

    folders = [folder_in(root, name) for root in data_folders()]
    with suppress(ValueError):  # not a valid repository name
        # None means never requested. A file that the repository lacks has a marker in the cache instead.
        vocabulary, settings = (try_to_load_from_cache(name, f"tokenizer{each}.json") for each in ("", "_config"))
        if isinstance(vocabulary, str) and settings is not None:
            folders.append(Path(vocabulary).parent)
    return next(filter(is_whole, folders), None)


def move_into_place(partial: Path, folder: Path) -> None:
    """Merges into an existing folder. An existing file with different content is set aside, not overwritten."""
    if not folder.exists():
        partial.rename(folder)
        return
    for each in partial.iterdir():
        if (there := folder / each.name).exists() and not filecmp.cmp(each, there, shallow=False):
            set_aside(there)
        each.replace(there)
    partial.rmdir()


def copy_into(copy: Path, name: str, root: Path) -> None:
    folder = folder_in(root, name)
    try:
        partial = shutil.copytree(
            copy, folder.with_name(f".{folder.name}.copy"), ignore=shutil.ignore_patterns(".*"), dirs_exist_ok=True
        )
        move_into_place(partial, folder)
    except OSError as error:
        raise cannot_write(folder, error) from error
