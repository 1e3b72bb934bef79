"""A model folder: config.json, model.safetensors and tokenizer.model."""

import dataclasses
import hashlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor

from attnlab.config import ModelConfig
from attnlab.data.tokenizer import Tokenizer
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.model.building import build_network
from attnlab.model.counting import parameter_count
from attnlab.model.network import Network
from attnlab.storage import damaged, read_versioned, write_atomically, write_json

FORMAT, VERSION = "attnlab-model", 1
WEIGHTS, TOKENIZER = "model.safetensors", "tokenizer.model"


def save_model(folder: Path, config: ModelConfig, weights: Mapping[str, Tensor], tokenizer: Tokenizer) -> None:
    largest = torch.finfo(torch.float16).max
    halved = {name: tensor.detach().cpu().clamp(-largest, largest).half() for name, tensor in weights.items()}
    files = {WEIGHTS: safetensors.torch.save(halved), TOKENIZER: tokenizer.serialised}
    for name, content in files.items():
        write_atomically(folder / name, content)
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    # Last, so that a folder with a config.json is complete.
    write_json(
        folder / "config.json",
        {"format": FORMAT, "version": VERSION, "model": dataclasses.asdict(config), "sha256": checksums},
    )


def read_model(folder: Path) -> tuple[Network, Tokenizer]:
    path = folder / "config.json"
    stored = read_versioned(path, FORMAT, VERSION)
    try:
        config = ModelConfig.from_stored(stored["model"])
        checksums = {name: stored["sha256"][name] for name in (WEIGHTS, TOKENIZER)}
    except (KeyError, TypeError, LabError) as error:
        raise damaged(path, error) from error
    files = {name: _read_checked(folder / name, checksum) for name, checksum in checksums.items()}
    try:
        network = network_with(config, safetensors.torch.load(files[WEIGHTS]), path)
    except safetensors.SafetensorError as error:
        raise damaged(folder / WEIGHTS, error) from error
    return network, Tokenizer(files[TOKENIZER])


def network_with(config: ModelConfig, weights: Mapping[str, Tensor], settings: Path) -> Network:
    """Compares parameter counts before building, since a wrong size in `settings` could exhaust the memory."""
    if config.own_parts or parameter_count(config) == sum(each.numel() for each in weights.values()):
        network = build_network(config)
        with suppress(RuntimeError):
            network.load_state_dict(weights)
            return network
    if config.own_parts:
        raise LabError(_("The stored weights do not fit these parts. Give the parts that the model was trained with."))
    raise damaged(settings, _("it does not describe the weights beside it"))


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
