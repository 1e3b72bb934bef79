"""What can be known of a run before it starts."""

import dataclasses
import importlib.util
import statistics
import time
from functools import lru_cache
from pathlib import Path

import torch

from attnlab.analysis.cost import device_bytes, disk_bytes, host_bytes, training_bytes
from attnlab.config import ModelConfig, RunConfig
from attnlab.data.corpus import PAIRS_IN_MEMORY
from attnlab.data.datasets import DATASETS
from attnlab.data.text import WORKBOOKS
from attnlab.devices import alone_on, free_bytes
from attnlab.errors import LabError
from attnlab.i18n import _, joined
from attnlab.model.counting import parameter_count
from attnlab.resources import bytes_in, free_disk_bytes, free_host_bytes
from attnlab.saved.registry import runs_folder
from attnlab.saved.run import CHECKPOINTS
from attnlab.training.distributed.group import process_group
from attnlab.training.learner import Learner

_TIMED_LAYERS = 2
_TIMED_WORK = 2e9  # parameters × tokens: a step of about a second, at the worst
_STAND_IN = ModelConfig(2000, _TIMED_LAYERS, d_model=256, d_ff=1024, heads=4, dropout=0.0)  # for any larger model
_SENTENCE = [4] * 7
_RECORDING_SHARE = 0.1
_BYTES_A_BYTE = 15  # of memory for each of a corpus's, as measured on files of 53 and 92 MB
_HELD_BYTES = 150 * PAIRS_IN_MEMORY


def corpus_bytes(config: RunConfig) -> int:
    """The memory for its texts, for learning its vocabulary and for augmenting it. Toy tasks need next to none."""
    data = config.data
    packed = (*WORKBOOKS, ".gz")
    size = sum(bytes_in(path) * (4 if path.suffix.lower() in packed else 1) for path in map(Path, data.files))
    if not data.files and data.name in DATASETS:
        size = _HELD_BYTES if data.name.startswith("en-de") and data.name != "en-de-short" else _HELD_BYTES // 6
    # Plain text is held whole, and pairs only up to a fixed number.
    return _BYTES_A_BYTE * (size if config.model.task == "continue" else min(size, _HELD_BYTES))


def refuse_impossible(config: RunConfig, device: torch.device, folder: Path | None = None) -> None:
    """`folder` is the run's, if it has a place already."""
    if config.train.tensorboard and importlib.util.find_spec("tensorboard") is None:
        raise LabError(_("train.tensorboard needs TensorBoard. Install it with: pip install tensorboard"))
    too_large = joined(
        _(
            "This model has {parameters:,} parameters and needs about {needed:,.1f} GB of memory to train, but "
            "{free:,.1f} GB is free."
        ),
        _("Lower {model.layers} or {model.d_model}."),
        _("Or lower {train.batch_tokens}, or raise {train.accumulate}."),
    )
    ranks, folder = process_group().size, folder or runs_folder() / "new"
    needs = [(training_bytes(config, ranks) + corpus_bytes(config), free_host_bytes(), too_large)]
    if device.type == "cuda":
        on_host = joined(
            _(
                "Saving this model's checkpoints needs about {needed:,.1f} GB of main memory, beside the card's, but "
                "{free:,.1f} GB is free. Close other programs."
            ),
            _("Or lower {model.layers} or {model.d_model}."),
        )
        needs = [
            (device_bytes(config, ranks), free_bytes(device), too_large),
            (host_bytes(config) + corpus_bytes(config), free_host_bytes(), on_host),
        ]
    on_disk = joined(
        _(
            "This run's checkpoints need about {needed:,.1f} GB, but the disk of {folder} has {free:,.1f} GB free. "
            "Make room, which `attnlab clean` helps with."
        ),
        _("Or lower {train.average}, or train a smaller model."),
    )
    needs.append((disk_bytes(config) - bytes_in(folder / CHECKPOINTS), free_disk_bytes(folder), on_disk))
    for needed, free, message in needs:
        if needed > free:
            sizes = {"parameters": parameter_count(config.model), "needed": needed / 1e9, "free": free / 1e9}
            raise LabError(message.format(folder=folder.absolute().parent, **sizes))


def estimated_seconds(config: RunConfig, device: torch.device) -> float:
    """From real updates on this device, with a smaller model and batch where the real ones would take long."""
    model = dataclasses.replace(config.model, layers=min(config.model.layers, _TIMED_LAYERS), dropout=0.0)
    if parameter_count(model) > parameter_count(_STAND_IN):
        model = _STAND_IN
    tokens = max(1, min(config.train.batch_tokens, int(_TIMED_WORK / parameter_count(model))))
    larger = parameter_count(config.model) / parameter_count(model) * config.train.batch_tokens / tokens
    with alone_on(device):
        step = _step_seconds(model, tokens, config.train.optimizer, device) * larger
    return step * config.train.steps * (1 + _RECORDING_SHARE)


@lru_cache(maxsize=64)
def _step_seconds(model: ModelConfig, tokens: int, optimizer: str, device: torch.device) -> float:
    learner = Learner(RunConfig(model).changed({"train.optimizer": optimizer}), device)
    examples = [(_SENTENCE, _SENTENCE)] * max(1, tokens // (len(_SENTENCE) + 1))
    # On a CPU, count only this thread's own work: the page is busy drawing while it asks.
    clock = time.thread_time if device.type == "cpu" else time.perf_counter
    times: list[float] = []
    while len(times) < 2 or (len(times) < 10 and sum(times) < 0.5):
        started = clock()
        learner.update(learner.rank_batch(examples), step=1).loss.item()
        times.append(clock() - started)
    return statistics.median_low(times)
