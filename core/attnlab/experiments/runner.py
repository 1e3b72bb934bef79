"""Running a race. Each arm is an ordinary run, so it has the one trainer and survives what any run survives."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from attnlab.config import RunConfig
from attnlab.devices import pick_device
from attnlab.experiments.races import RECIPE, Experiment, Settings
from attnlab.experiments.results import ArmResult, Race
from attnlab.runs.run import Run
from attnlab.training.feasibility import refuse_impossible
from attnlab.training.listeners import Listener
from attnlab.training.session import start_in_background, train


def run_race(
    experiment: Experiment,
    seed: int,
    changes: Settings | None = None,
    device: str | None = None,
    listener_for: Callable[[str, RunConfig], Listener] = lambda _arm, _config: Listener(),
) -> Race:
    """In this process, one arm after another, leaving no files."""
    race = {}
    for arm, config in experiment.configs(seed, changes).items():
        refuse_impossible(config, pick_device(device))
        with tempfile.TemporaryDirectory() as folder:
            run = Run.create(Path(folder), config, RECIPE, device)
            with run.owned(), listener_for(arm, config) as listener:
                train(run, listener)
            race[arm] = ArmResult.of(run, experiment)
    return race


def start_race(experiment: Experiment, seed: int, changes: Settings) -> list[str]:
    """In the background, side by side as far as the cores allow. Returns each arm's run id."""
    lanes = os.cpu_count() or 1
    return [
        start_in_background(config, RECIPE, "cpu", f"{experiment.name}: {arm}", lane=index % lanes)
        for index, (arm, config) in enumerate(experiment.configs(seed, changes).items())
    ]
