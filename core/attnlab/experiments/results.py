"""What a race measured, the verdict on it, and the results that ship with the lab."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from attnlab.analysis.progress import Progress
from attnlab.experiments.races import Experiment
from attnlab.i18n import _
from attnlab.saved.run import Run
from attnlab.saved.snapshots import Sample, read_snapshots
from attnlab.storage import bundled, read_versioned

FORMAT, VERSION = "attnlab-experiment", 1
CLEAR_GAP, SMALL_GAP = 0.5, 0.1

Curve = list[tuple[int, float | None]]


@dataclass(frozen=True)
class ArmResult:
    state: str
    curves: dict[str, Curve]
    samples: list[Sample]

    @classmethod
    def of(cls, run: Run, experiment: Experiment) -> Self:
        progress, curves = Progress.of(run), {}
        for name in experiment.curves:
            rows = progress.train if progress.train and name in progress.train[0] else progress.validation
            curves[name] = [(row["step"], row[name] and float(f"{row[name]:.5g}")) for row in rows]
        snapshots = read_snapshots(run.snapshots_path)
        return cls(progress.status.state, curves, snapshots[-1].samples if snapshots else [])

    @property
    def ended(self) -> bool:
        return self.state in ("finished", "diverged")

    def last(self, name: str) -> float | None:
        """A model that diverged gets nothing right, whatever it scored before."""
        if self.state == "diverged":
            return 0.0 if name == "exact_match" else None
        return self.curves[name][-1][1] if self.curves[name] else None


Race = Mapping[str, ArmResult]  # one seed's arms


def scores(experiment: Experiment, races: Sequence[Race], arm: str) -> list[float]:
    return [race[arm].last(experiment.metric) or 0.0 for race in races]


@dataclass(frozen=True)
class Verdict:
    """On the paper's arm against the second, at the last step. A score can fall and rise again before that."""

    outcome: str  # holds, weak, no gap, reversed or undertrained
    gap: float  # the median over seeds

    @classmethod
    def on(cls, experiment: Experiment, races: Sequence[Race]) -> Self:
        papers, others = (scores(experiment, races, arm) for arm in list(experiment.arms)[:2])
        gap = round(statistics.median(first - second for first, second in zip(papers, others, strict=True)), 6)
        if max(statistics.median(papers), statistics.median(others)) < CLEAR_GAP:
            return cls("undertrained", gap)
        if abs(gap) < SMALL_GAP:
            return cls("no gap", gap)
        return cls("holds" if gap >= CLEAR_GAP else "weak" if gap > 0 else "reversed", gap)


def summary(experiment: Experiment, seed: int, race: Race) -> dict[str, Any]:
    verdict = Verdict.on(experiment, [race])
    arms = {arm: {name: result.last(name) for name in experiment.curves} for arm, result in race.items()}
    return {"experiment": experiment.name, "seed": seed, "arms": arms, "gap": verdict.gap, "verdict": verdict.outcome}


def recorded_races(experiment: Experiment) -> dict[int, Race]:
    """By seed."""
    stored = read_versioned(bundled("pretrained") / "experiments" / f"{experiment.name}.json", FORMAT, VERSION)
    return {
        int(seed): {
            arm: ArmResult(each["state"], each["curves"], [Sample(**sample) for sample in each["samples"]])
            for arm, each in race.items()
        }
        for seed, race in stored["seeds"].items()
    }


def verdict_sentence(experiment: Experiment, races: Sequence[Race], names: Mapping[str, str]) -> str:
    opening = {
        "holds": _("It matters."),
        "weak": _("It helps, but by the last step the gap is narrow."),
        "no gap": _("By the last step, the gap is too small to count."),
        "reversed": _("Here the paper's choice loses."),
        "undertrained": _("Neither model learned the task, so this shows nothing."),
    }[Verdict.on(experiment, races).outcome]
    medians = [f"{name} {statistics.median(scores(experiment, races, arm)):.0%}" for arm, name in names.items()]
    return opening + " " + _("New inputs reversed exactly: {scores}.").format(scores="; ".join(medians))
