"""Finding and opening a model: by shipped name, model folder, run folder or hub name."""

import sys
from functools import cache
from os import PathLike
from pathlib import Path

import torch

from attnlab.data.tokenizer import Tokenizer
from attnlab.data.word_counts import WordCounts
from attnlab.devices import alone_on, pick_device
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.model.network import Network
from attnlab.saved.checkpoints import Checkpoints
from attnlab.saved.model_folder import TOKENIZER, network_with, read_model, read_tokenizer
from attnlab.saved.run import SETTINGS_FILE, Run
from attnlab.saved.word_file import read_words
from attnlab.storage import bundled, require_path
from attnlab.subjects.hub import downloading, files
from attnlab.subjects.torch_model import Writer
from attnlab.subjects.torch_subject import TorchSubject
from attnlab.subjects.translator import Translator


def shipped_names() -> list[str]:
    return sorted(path.parent.name for path in bundled("pretrained").glob("*/config.json"))


@cache
def bundled_names() -> tuple[str, ...]:
    return *shipped_names(), *(f"recorded/{path.name}" for path in bundled("pretrained").glob("recorded/*"))


def model_folder(model: str | PathLike[str]) -> Path:
    """Downloads a Hugging Face model if there is no local copy."""
    require_path(model)
    if isinstance(model, str) and (name := files.hub_name(model)) is not None:
        if files.is_path(name):
            return model_folder(name)
        return files.local_copy(name) or _download(name)
    if isinstance(model, str) and model in bundled_names():
        return bundled("pretrained") / model
    try:
        if str(model) and (folder := Path(model).expanduser()).is_dir():
            # Unzipping into a new folder leaves the model one level down.
            inner = [] if any(folder.glob("*.json")) else list(folder.glob(f"*/{TOKENIZER}"))
            return (inner[0].parent if len(inner) == 1 else folder).absolute()
    except (OSError, RuntimeError):  # an invalid path: too long, or under an unknown user's ~
        pass
    if str(model).lower().endswith(".zip"):
        raise LabError(_("Unzip {model} first, and give the folder that comes out.").format(model=model))
    raise LabError(
        _("There is no model '{model}'. Give a model folder, a run folder, hf:NAME, or one of: {choices}.").format(
            model=model, choices=", ".join(shipped_names())
        )
    )


def _download(name: str) -> Path:
    sizes = downloading.vetted_sizes(name)
    print(_("Downloading {name}: {size:,.0f} MB.").format(name=name, size=sum(sizes.values()) / 1e6), file=sys.stderr)
    return downloading.download(name, sizes)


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
    return opened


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
