"""A model folder's files, read and checked without PyTorch."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import safetensors

from attnlab.config import ModelConfig
from attnlab.data.tokenizer import Tokenizer
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.storage import damaged, read_versioned

T = TypeVar("T")
FORMAT, VERSION = "attnlab-model", 1
CONFIG, WEIGHTS, TOKENIZER = "config.json", "model.safetensors", "tokenizer.model"


def read_config(folder: Path) -> tuple[ModelConfig, dict[str, str]]:
    """With the checksums of the other two files."""
    stored = read_versioned(path := folder / CONFIG, FORMAT, VERSION)
    try:
        return ModelConfig.from_stored(stored["model"]), {name: stored["sha256"][name] for name in (WEIGHTS, TOKENIZER)}
    except (KeyError, TypeError, LabError) as error:
        raise damaged(path, error) from error


def read_files(folder: Path, load: Callable[[bytes], T]) -> tuple[ModelConfig, T, Tokenizer]:
    """`load` is safetensors' reader for tensors or for arrays."""
    config, checksums = read_config(folder)
    files = {name: _read_checked(folder / name, checksum) for name, checksum in checksums.items()}
    try:
        return config, load(files[WEIGHTS]), Tokenizer(files[TOKENIZER])
    except safetensors.SafetensorError as error:
        raise damaged(folder / WEIGHTS, error) from error


def read_tokenizer(path: Path) -> Tokenizer:
    try:
        return Tokenizer(path.read_bytes())
    except OSError as error:
        raise damaged(path, error) from error
    except RuntimeError as error:
        raise damaged(path, _("it is not a SentencePiece model")) from error


def _read_checked(path: Path, checksum: str) -> bytes:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise damaged(path, error) from error
    if hashlib.sha256(content).hexdigest() != checksum:
        raise damaged(path, _("it does not match its checksum"))
    return content
