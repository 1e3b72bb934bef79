"""A run's status and metrics, read from its folder at one moment."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from attnlab.data.datasets import holds_trees, is_induction
from attnlab.data.tasks import TASKS
from attnlab.saved.metrics import Row, read_rows
from attnlab.saved.run import Run, Status
from attnlab.trace import Array


@dataclass(frozen=True)
class Progress:
    run: Run
    status: Status
    train: list[Row]
    validation: list[Row]

    @classmethod
    def of(cls, run: Run) -> Self:
        status = run.status()  # first, so that a finished run never lacks its last rows
        return cls(run, status, read_rows(run.metrics_path, "train"), read_rows(run.metrics_path, "validation"))

    @property
    def step(self) -> int:
        return self.train[-1]["step"] if self.train else 0

    @property
    def metric(self) -> str:
        """Toy tasks use exact match, since they have one right answer and outputs too short for BLEU."""
        data = self.run.config.data
        if self.run.config.model.task == "continue":
            return "repeats" if is_induction(data) else "accuracy"
        if holds_trees(data):
            return "f1"
        return "exact_match" if data.name in TASKS and not data.files else "bleu"

    @property
    def exam(self) -> tuple[object, ...]:
        """The evaluation setup: corpus, metric and tokens. Scores are comparable only if this matches."""
        data = self.run.config.data
        corpus = (data.files, data.encoding, data.columns, data.sheet, data.header) if data.files else data.name
        pieces = (data.tokens, self.run.config.model.vocab_size) if self.metric == "accuracy" else None
        return corpus, self.metric, pieces

    def score(self, step: int | None = None) -> float | None:
        """The validation score at `step`, by default the latest."""
        return next((row[self.metric] for row in reversed(self.validation) if step in (None, row["step"])), None)

    def seconds_left(self) -> float | None:
        """Extrapolated from the last 20 rows, so the time includes validation."""
        recent = self.train[-20:]
        if len(recent) < 2:
            return None
        pace = (recent[-1]["seconds"] - recent[0]["seconds"]) / (recent[-1]["step"] - recent[0]["step"])
        return pace * (self.run.config.train.steps - self.step)


def differing_settings(runs: Sequence[Run]) -> dict[str, list[Any]]:
    """The settings that differ between the runs, with each run's value: None if its model lacks that part."""
    settings = [run.config.settings() for run in runs]
    disputed = [key for key in (settings[0] if settings else ()) if len({each[key] for each in settings}) > 1]
    for run, each in zip(runs, settings, strict=True):
        each.update({f"model.{name}": None for name in run.config.model.unused()})
    values = {key: [each[key] for each in settings] for key in disputed}
    return {key: each for key, each in values.items() if len(set(each)) > 1}


def over_seeds(runs: Sequence[Progress], metric: str, validated: bool = False) -> tuple[list[int], Array]:
    """The steps that all the runs have reached, and their values as [run, step]. A score is of the validation data."""
    rows = [each.train if metric in ("loss", "learning_rate") and not validated else each.validation for each in runs]
    values = [{row["step"]: row.get(metric) for row in each} for each in rows]
    steps = [step for step in values[0] if all(step in each for each in values)]
    return steps, np.array([[each[step] for step in steps] for each in values], dtype=float)


def seed_groups(runs: Sequence[Run]) -> list[list[Run]]:
    """Runs that differ only in their seed belong together. A rerun of one seed stands alone."""
    groups: list[list[Run]] = []
    for run in runs:
        fitting = (
            each for each in groups if all(set(differing_settings([one, run])) == {"train.seed"} for one in each)
        )
        if (group := next(fitting, None)) is None:
            groups.append(group := [])
        group.append(run)
    return groups
