"""Creating a run, and taking one from wherever it stands to its end."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

import torch

from attnlab.config import RunConfig
from attnlab.devices import pick_device
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.model.variants.own_parts import parts_for
from attnlab.resources import naming_exhaustion
from attnlab.saved.checkpoints import Checkpoints
from attnlab.saved.model_files import read_tokenizer
from attnlab.saved.registry import list_runs, new_id, register, runs_folder
from attnlab.saved.run import Run, refuse_used_folder
from attnlab.saved.worker import spawn
from attnlab.storage import write_atomically
from attnlab.training.distributed.group import process_group
from attnlab.training.feasibility import refuse_impossible
from attnlab.training.learner import out_of_memory
from attnlab.training.listeners import Listener, TensorBoardListener
from attnlab.training.loop import TrainingLoop, require_same_corpus
from attnlab.training.preparation import PreparedData, prepare


def create_run(
    config: RunConfig, recipe: str, out: Path | None, device: str | None, listener: Listener
) -> tuple[Run, PreparedData]:
    """Bad settings or data are refused first, so they leave no folder behind."""
    folder = out or runs_folder() / new_id(recipe)
    refuse_used_folder(folder)
    parts_for(config.model)
    refuse_impossible(config, process_group().device(device), folder)
    prepared = prepare(config, tell=listener.note)
    run = Run.create(folder, config, recipe, device)
    try:
        register(run)
    except LabError as error:
        listener.note(_("The app will not list this run. {cause}").format(cause=error))
    return run, prepared


def resumable(run: Run, config: RunConfig, device: str | None, listener: Listener) -> PreparedData:
    """Raises unless `run` can go on under `config`. It changes nothing, so a refusal costs the run nothing."""
    parts_for(config.model)
    refuse_impossible(config, process_group().device(device or run.device), run.folder)
    if missing := [each for each in config.data.files if not Path(each).exists()]:
        message = _(
            "The corpus is no longer at {path}. Put it back, or name its new place: `attnlab resume --data FILE`."
        )
        raise LabError(message.format(path=missing[0]))
    prepared = prepare(
        config, read_tokenizer(run.tokenizer_path) if run.tokenizer_path.exists() else None, listener.note
    )
    if checkpoint := Checkpoints(run.checkpoint_folder).newest(lambda _message: None):
        require_same_corpus(checkpoint, prepared)
    return prepared


def start_in_background(config: RunConfig, recipe: str, device: str | None, title: str, lane: int = 0) -> str:
    """Create a run for a worker to train, named `title` and a number, and return its id."""
    refuse_impossible(config, pick_device(device))
    run = Run.create(runs_folder() / new_id(recipe), config, recipe, device, lane)
    taken = {each.name for each in list_runs()[0].values()}
    run.rename(next(name for number in count(1) if (name := f"{title[:70]} {number}") not in taken))
    spawn(run)
    return run.folder.name


@contextmanager
def stopping_on_interrupt(run: Run) -> Iterator[None]:
    """The first interrupt stops the run after its step, with a checkpoint. A second ends it at once."""

    def stop_after_this_step(*_signal: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        run.request_stop()

    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, stop_after_this_step))
        yield


def train(run: Run, listener: Listener, device: str | None = None, prepared: PreparedData | None = None) -> str:
    """Return the state that the run ends in. The caller owns the run."""
    try:
        run.set_status("running")
        with naming_exhaustion(out_of_memory()):
            state = _train(run, listener, device, prepared or resumable(run, run.config, device, listener))
    except LabError as error:
        with suppress(LabError):  # on a full disk this fails too, and the run shows as interrupted
            run.set_status("failed", error.message)
        raise
    run.set_status(state)
    return state


def _train(run: Run, listener: Listener, device: str | None, prepared: PreparedData) -> str:
    if not run.tokenizer_path.exists():
        write_atomically(run.tokenizer_path, prepared.tokenizer.serialised)
    with ExitStack() as stack:
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(run.config.train.threads or torch.get_num_threads())
        if run.config.train.tensorboard:
            listener = stack.enter_context(TensorBoardListener(run.tensorboard_folder, listener))
        return TrainingLoop(run, prepared, process_group().device(device or run.device), listener).run()
