"""A study's results as a small file, with the settings, seeds and hardware that gave them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from attnlab.config import RunConfig
from attnlab.experiments.races import Settings
from attnlab.experiments.studies import Study
from attnlab.storage import bundled, damaged, read_versioned, write_json

FORMAT, VERSION = "attnlab-study", 1

Metrics = dict[str, float]
MILESTONE_BLEU = 25

Results = Mapping[int, Mapping[str, Metrics]]  # by seed, then by arm


def settings_of(study: Study, changes: Settings | None = None) -> dict[str, dict[str, Any]]:
    return {arm: own_settings(config) for arm, config in study.configs(1, changes).items()}


@dataclass(frozen=True)
class Record:
    study: str
    command: str
    hardware: str
    settings: dict[str, dict[str, Any]]  # of each arm, where they are not the paper's
    seeds: Results

    def write(self, path: Path) -> None:
        write_json(path, {"format": FORMAT, "version": VERSION, **vars(self)})

    @classmethod
    def read(cls, path: Path) -> Self:
        stored = read_versioned(path, FORMAT, VERSION)
        try:
            seeds = {int(seed): arms for seed, arms in stored["seeds"].items()}
            return cls(stored["study"], stored["command"], stored["hardware"], stored["settings"], seeds)
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise damaged(path, error) from error


def shipped_record(study: str) -> Record | None:
    path = bundled("pretrained") / "studies" / f"{study}.json"
    return Record.read(path) if path.exists() else None


def over_seeds(results: Results, arm: str, metric: str) -> list[float]:
    """Leaves out a seed that lacks it, as one that diverged does."""
    return [arms[arm][metric] for arms in results.values() if metric in arms.get(arm, {})]


def along(results: Results, arm: str, metric: str) -> dict[int, list[float]]:
    """The values of METRIC@X, by X."""
    names = dict.fromkeys(name for arms in results.values() for name in arms[arm] if name.startswith(f"{metric}@"))
    return {int(name.partition("@")[2]): over_seeds(results, arm, name) for name in names}


def own_settings(config: RunConfig) -> dict[str, Any]:
    """Those that are not the paper's, so that a setting added later changes no record."""
    papers = RunConfig().settings()
    return {key: value for key, value in config.settings().items() if value != papers[key]}
