"""Opening a model in PyTorch."""

from functools import lru_cache
from os import PathLike
from pathlib import Path

import torch

from attnlab.data.tokenizer import Tokenizer
from attnlab.data.word_counts import WordCounts
from attnlab.decoding.shared_steps import Shortcut
from attnlab.devices import alone_on, pick_device
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.model.network import Network
from attnlab.saved.checkpoints import Checkpoints
from attnlab.saved.model_files import read_tokenizer
from attnlab.saved.model_folder import network_with, read_model
from attnlab.saved.run import SETTINGS_FILE, Run
from attnlab.saved.word_file import read_words
from attnlab.subjects.finding import model_folder
from attnlab.subjects.hub import files
from attnlab.subjects.numpy_model import NumpyModel
from attnlab.subjects.subject import Subject
from attnlab.subjects.torch_model import Writer
from attnlab.subjects.torch_subject import TorchSubject
from attnlab.subjects.translator import Translator


def load_model(model: str | PathLike[str], device: str | torch.device | None = None) -> TorchSubject:
    chosen, folder = pick_device(device), model_folder(model)
    if files.is_hub_folder(folder):
        from attnlab.subjects.hub.opening import open_hub_model  # `transformers` takes seconds to import

        name = model if isinstance(model, str) and files.hub_name(model) else folder.name
        with alone_on(chosen):
            return open_hub_model(folder, name, chosen)
    network, tokenizer = _read_run(Run(folder)) if (folder / SETTINGS_FILE).exists() else read_model(folder)
    with alone_on(chosen):
        network = network.to(chosen).eval().requires_grad_(False)
    opened = own_model(folder.name, network, tokenizer, read_words(folder))
    opened.folder = folder
    if chosen.type == "cpu":
        opened.shortcut = Shortcut(network.config, opened.arrays)
    return opened


def in_pytorch(model: Subject) -> TorchSubject:
    """For work that needs the tensors themselves, such as a gradient. A NumPy model must have no edits."""
    if isinstance(model, NumpyModel) and not model._edits:
        return _opened_again(model.folder, model.shortcut)
    assert isinstance(model, TorchSubject)
    return model


@lru_cache(maxsize=2)
def _opened_again(folder: Path, _version: object) -> TorchSubject:
    return load_model(folder, "cpu")


def own_model(
    name: str, network: Network, tokenizer: Tokenizer, words: WordCounts | None = None
) -> Translator | Writer:
    return (Writer if network.config.task == "continue" else Translator)(name, network, tokenizer, words)


def _read_run(run: Run) -> tuple[Network, Tokenizer]:
    """The averaged model of a finished run, else the newest checkpoint."""
    if run.status().state == "finished":
        try:
            return read_model(run.model_folder)
        except LabError as error:
            if run.config.model.own_parts:
                raise
            advice = _("Or let `attnlab resume` rebuild it from the run's checkpoints.")
            raise LabError(error.message, advice) from error
    checkpoint = Checkpoints(run.checkpoint_folder).newest(note=lambda _message: None)
    if checkpoint is None:
        raise LabError(
            _("The run {folder} has no usable checkpoint yet. Let it train further.").format(folder=run.folder)
        )
    tokenizer = read_tokenizer(run.tokenizer_path)
    config = run.config.changed({"model.vocab_size": len(tokenizer)}).model
    return network_with(config, checkpoint.weights, run.folder / SETTINGS_FILE), tokenizer
