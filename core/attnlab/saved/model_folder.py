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
from attnlab.saved.model_files import CONFIG, FORMAT, TOKENIZER, VERSION, WEIGHTS, read_files
from attnlab.storage import damaged, write_atomically, write_json


def save_model(folder: Path, config: ModelConfig, weights: Mapping[str, Tensor], tokenizer: Tokenizer) -> None:
    largest = torch.finfo(torch.float16).max
    halved = {name: tensor.detach().cpu().clamp(-largest, largest).half() for name, tensor in weights.items()}
    files = {WEIGHTS: safetensors.torch.save(halved), TOKENIZER: tokenizer.serialised}
    for name, content in files.items():
        write_atomically(folder / name, content)
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    # Last, so that a folder with a config.json is complete.
    write_json(
        folder / CONFIG,
        {"format": FORMAT, "version": VERSION, "model": dataclasses.asdict(config), "sha256": checksums},
    )


def read_model(folder: Path) -> tuple[Network, Tokenizer]:
    config, weights, tokenizer = read_files(folder, safetensors.torch.load)
    return network_with(config, weights, folder / CONFIG), tokenizer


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
