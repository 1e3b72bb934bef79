"""A race between a user's own arms, judged by the Claims page's rule."""

import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from os import fspath
from pathlib import Path
from statistics import fmean
from typing import Any

from plotly import graph_objects

from attnlab.analysis.progress import Progress, over_seeds
from attnlab.config import RunConfig, plain_number
from attnlab.devices import pick_device
from attnlab.errors import LabError
from attnlab.experiments import claims
from attnlab.experiments.verdicts import FEWEST_SEEDS, Finding, Test
from attnlab.figures.curves import groups_figure
from attnlab.figures.tables import table_html
from attnlab.i18n import _
from attnlab.model.variants.own_parts import OwnParts
from attnlab.notebook.display import Output
from attnlab.notebook.training import (
    LiveCurves,
    Place,
    carry_on,
    config_of,
    figure_html,
    leaving_no_trace,
    require_laws,
)
from attnlab.saved.run import Run
from attnlab.training.feasibility import refuse_impossible
from attnlab.views.verdicts import spelled_value

_MARGINS = {"bleu": claims.BLEU_MARGIN, "f1": claims.F1_MARGIN, "loss": claims.LOSS_MARGIN}


def _last(run: Progress, metric: str, name: str) -> dict[str, float]:
    """A run that diverged gets nothing right, and has no loss."""
    if run.status.state == "diverged":
        return {} if metric == "loss" else {name: 0.0}
    return {name: run.validation[-1][metric]}


@dataclass(frozen=True, repr=False)
class Race:
    runs: Mapping[str, Sequence[Progress]]  # by arm, in the order of the seeds
    seeds: Sequence[int]

    @property
    def _first(self) -> Progress:
        return next(iter(self.runs.values()))[0]

    @property
    def metric(self) -> str:
        """As on the Claims page, models of plain text are judged by their validation loss."""
        return "loss" if self._first.metric == "accuracy" else self._first.metric

    @property
    def verdicts(self) -> dict[str, str]:
        """Each later arm against the first: better, worse, level, close or undertrained."""
        metric, (first, *others) = self.metric, self.runs
        name = "exact_match" if metric == "repeats" else metric  # a share too, which must reach the same bar
        results = {
            seed: {arm: _last(runs[at], metric, name) for arm, runs in self.runs.items()}
            for at, seed in enumerate(self.seeds)
        }

        def verdict(arm: str, relation: str) -> str:
            return Finding.of(
                Test("", (arm, name), relation, (first, name), _MARGINS.get(name, claims.SHARE_MARGIN)), results
            ).verdict

        words = {"holds": "better", "fails": "worse"}
        found = {arm: verdict(arm, "below" if metric == "loss" else "above") for arm in others}
        return {
            arm: "level" if verdict(arm, "near") == "holds" else words.get(each, each) for arm, each in found.items()
        }

    @property
    def verdict(self) -> str:
        texts = {
            "better": _("“{arm}” beats “{first}”."),
            "worse": _("“{arm}” loses to “{first}”."),
            "level": _("“{arm}” is level with “{first}” on every seed."),
            "close": _("“{arm}” against “{first}” is too close to call."),
            "undertrained": _(
                "“{arm}” against “{first}” is undertrained: neither learned the task, or a run diverged."
            ),
        }
        said = [texts[each].format(arm=arm, first=next(iter(self.runs))) for arm, each in self.verdicts.items()]
        few = _("A verdict needs at least {count} seeds.").format(count=FEWEST_SEEDS)
        return " ".join(said + [few] * (len(self.seeds) < FEWEST_SEEDS))

    @property
    def table(self) -> list[dict[str, Any]]:
        """A row for each arm, with its score at the last step."""
        scores = {
            arm: [_last(each, self.metric, "score").get("score", float("nan")) for each in runs]
            for arm, runs in self.runs.items()
        }
        return [
            {
                "arm": arm,
                "metric": self.metric,
                "mean": fmean(each),
                "seeds": each,
                "verdict": self.verdicts.get(arm, ""),
            }
            for arm, each in scores.items()
        ]

    @property
    def curves(self) -> dict[str, dict[str, dict[str, Any]]]:
        """By arm and metric: each `step`, with the `mean`, `low` and `high` over the seeds."""

        def summary(runs: Sequence[Progress], metric: str) -> dict[str, Any]:
            steps, values = over_seeds(runs, metric)
            return {"step": steps, "mean": values.mean(axis=0), "low": values.min(axis=0), "high": values.max(axis=0)}

        return {
            arm: {each: summary(runs, each) for each in ("loss", self._first.metric)} for arm, runs in self.runs.items()
        }

    @property
    def figure(self) -> graph_objects.Figure:
        return graph_objects.Figure(groups_figure(self.runs, ["loss", self._first.metric]), skip_invalid=True)

    def __repr__(self) -> str:
        return "\n".join([self.verdict, *(f"{row['arm']}: {self.metric} {row['mean']:.3g}" for row in self.table)])

    def _repr_html_(self) -> str:
        metric = "exact_match" if self.metric == "repeats" else self.metric
        headings = [self.metric, _("mean"), *(_("seed {seed}").format(seed=each) for each in self.seeds)]
        rows = (
            [escape(row["arm"]), *(spelled_value(each, metric) for each in (row["mean"], *row["seeds"]))]
            for row in self.table
        )
        return figure_html(groups_figure(self.runs, ["loss", self._first.metric]), self.verdict) + table_html(
            "race", headings, rows
        )


def _arm(given: Any) -> tuple[dict[str, Any], OwnParts | None]:
    """Its settings stand beside `parts`, or under `settings`."""
    if not isinstance(given := given or {}, Mapping) or not isinstance(inner := given.get("settings") or {}, Mapping):
        raise _refused_arms()
    return {key: each for key, each in given.items() if key not in ("settings", "parts")} | dict(inner), given.get(
        "parts"
    )


def _refused_arms() -> LabError:
    example = '{"paper": {}, "mine": {"settings": {"model.heads": 4}, "parts": {"attention": f}}}'
    return LabError(_("A race needs two arms or more, each with a name, such as {example}.").format(example=example))


def _exam(config: RunConfig) -> tuple[object, ...]:
    pieces = config.data.tokens, config.model.vocab_size, config.train.label_smoothing
    return config.data.name, config.data.files, config.model.task, pieces if config.model.task == "continue" else ()


def race(
    recipe: Place,
    arms: Any,
    seeds: int | Iterable[int],
    settings: Mapping[str, Any] | None,
    data: Any,
    device: str | None,
    check: bool,
) -> Race:
    if not isinstance(arms, Mapping) or len(arms) < 2:
        raise _refused_arms()
    numbers = (
        list(map(plain_number, seeds))
        if isinstance(seeds, Iterable)
        else list(range(1, seeds + 1))
        if type(seeds := plain_number(seeds)) is int
        else []
    )
    if not numbers or len(set(numbers)) < len(numbers):
        raise LabError(_("seeds must be a count, such as 3, or a list of different seeds."))
    ready = {}
    for name, (own, parts) in zip(map(str, arms), map(_arm, arms.values()), strict=True):  # every refusal comes first
        with leaving_no_trace(parts):
            config = config_of(recipe, {**(settings or {}), **own}, data, None, parts)
            ready[name] = [config.changed({"train.seed": each}) for each in numbers], parts
            refuse_impossible(config, pick_device(device))
            if check:
                require_laws(config)
    if len({_exam(configs[0]) for configs, _parts in ready.values()}) > 1:
        raise LabError(
            _("These arms differ in their data, or in how their loss is counted, so no score can rank them.")
        )
    runs, output = {name: list[Progress]() for name in ready}, Output()
    with tempfile.TemporaryDirectory() as folder:
        for at, seed in enumerate(numbers):
            for place, (name, (configs, parts)) in enumerate(ready.items()):
                run = Run.create(Path(folder, f"{place}-{at}"), configs[at], fspath(recipe), device)
                with leaving_no_trace(parts):
                    if (
                        carry_on(run, LiveCurves(output, f"{name} · " + _("seed {seed}").format(seed=seed)))
                        == "stopped"
                    ):
                        raise KeyboardInterrupt
                runs[name].append(Progress.of(run))
    output.show({"text/plain": ""})
    return Race(runs, numbers)
