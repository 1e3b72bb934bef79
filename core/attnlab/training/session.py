"""Creating a run, and taking one from wherever it stands to its end."""

from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path

import torch

from attnlab.config import RunConfig
from attnlab.devices import naming_exhaustion, pick_device
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.runs.model_folder import read_tokenizer
from attnlab.runs.registry import list_runs, new_id, register, runs_folder
from attnlab.runs.run import Run, refuse_used_folder
from attnlab.storage import write_atomically
from attnlab.training.distributed import current_team
from attnlab.training.feasibility import refuse_impossible
from attnlab.training.learner import out_of_memory
from attnlab.training.listeners import Listener, TensorBoardListener
from attnlab.training.loop import TrainingLoop
from attnlab.training.material import Material, prepare
from attnlab.training.tuning import tune_process
from attnlab.training.worker import spawn


def create_run(
    config: RunConfig, recipe: str, out: Path | None, device: str | None, listener: Listener
) -> tuple[Run, Material]:
    """Bad settings or data are refused first, so they leave no folder behind."""
    folder = out or runs_folder() / new_id(recipe)
    refuse_used_folder(folder)
    refuse_impossible(config, current_team().device(device))
    material = prepare(config, tell=listener.note)
    run = Run.create(folder, config, recipe, device)
    try:
        register(run)
    except LabError as error:
        listener.note(_("The app will not list this run. {cause}").format(cause=error))
    return run, material


def start_in_background(config: RunConfig, recipe: str, device: str | None, title: str, lane: int = 0) -> str:
    """Create a run for a worker to train, named `title` and a number, and return its id."""
    refuse_impossible(config, pick_device(device))
    run = Run.create(runs_folder() / new_id(recipe), config, recipe, device, lane)
    taken = {each.name for each in list_runs()[0].values()}
    run.rename(next(name for number in count(1) if (name := f"{title[:70]} {number}") not in taken))
    spawn(run)
    return run.folder.name


def train(run: Run, listener: Listener, device: str | None = None, material: Material | None = None) -> str:
    """Return the state that the run ends in. The caller owns the run, and this tunes the whole process for it."""
    try:
        run.set_status("running")
        with naming_exhaustion(out_of_memory()):
            state = _train(run, listener, current_team().device(device or run.device), material)
    except LabError as error:
        with suppress(LabError):  # on a full disk this fails too, and the run shows as interrupted
            run.set_status("failed", str(error))
        raise
    run.set_status(state)
    return state


def _train(run: Run, listener: Listener, device: torch.device, material: Material | None) -> str:
    has_tokenizer = run.tokenizer_path.exists()
    if material is None:
        refuse_impossible(run.config, device)
        material = prepare(run.config, read_tokenizer(run.tokenizer_path) if has_tokenizer else None, listener.note)
    if not has_tokenizer:
        write_atomically(run.tokenizer_path, material.tokenizer.serialised)
    tune_process(run.config.train.threads)
    with ExitStack() as stack:
        if run.config.train.tensorboard:
            listener = stack.enter_context(TensorBoardListener(run.tensorboard_folder, listener))
        return TrainingLoop(run, material, device, listener).run()
