"""Running a race or a study in this process, one arm after another."""

from collections.abc import Callable
from pathlib import Path

from attnlab.config import RunConfig
from attnlab.experiments.arms import trained_arm
from attnlab.experiments.measures import measure
from attnlab.experiments.races import RECIPE, Experiment, Settings
from attnlab.experiments.records import Metrics
from attnlab.experiments.results import ArmResult, Race
from attnlab.experiments.studies import Study
from attnlab.training.listeners import Listener

ListenerFor = Callable[[str, RunConfig], Listener]


def _silence(_arm: str, _config: RunConfig) -> Listener:
    return Listener()


def run_race(
    experiment: Experiment,
    seed: int,
    changes: Settings | None = None,
    device: str | None = None,
    listener_for: ListenerFor = _silence,
    keep: Path | None = None,
) -> Race:
    race = {}
    for arm, config in experiment.configs(seed, changes).items():
        with trained_arm(config, RECIPE, device, listener_for(arm, config), keep) as run:
            race[arm] = ArmResult.of(run, experiment)
    return race


def run_study(
    study: Study,
    seed: int,
    changes: Settings | None = None,
    device: str | None = None,
    listener_for: ListenerFor = _silence,
    keep: Path | None = None,
) -> dict[str, Metrics]:
    results = {}
    for arm, config in study.configs(seed, changes).items():
        with trained_arm(config, study.recipe, device, listener_for(arm, config), keep) as run:
            results[arm] = measure(study, run, device)
    return results
