"""The command that runs a race or a study."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from attnlab.cli.options import Settings, tell
from attnlab.config import RunConfig
from attnlab.errors import LabError
from attnlab.experiments.races import EXPERIMENTS, Experiment
from attnlab.experiments.studies import STUDIES, Study
from attnlab.i18n import _
from attnlab.outputs import require_writable, set_aside
from attnlab.recipes import parse_overrides, quoted

if TYPE_CHECKING:
    from attnlab.training.listeners import Listener


def experiment(
    name: Annotated[str | None, typer.Argument(help="Leave it out to list the experiments.")] = None,
    seed: Annotated[int, typer.Option(help="Shared by all arms.")] = 1,
    settings: Settings = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    record: Annotated[
        Path | None, typer.Option(help="Run the seeds and arms of a study's record, and write them to this file.")
    ] = None,
    keep: Annotated[
        Path | None, typer.Option(help="Keep each arm's run in this folder, and take up those there.")
    ] = None,
    device: Annotated[str, typer.Option(help="Models this small are fastest on a CPU.")] = "cpu",
) -> None:
    """Train models that differ in one part, and compare them."""
    everything: dict[str, Experiment | Study] = {**EXPERIMENTS, **STUDIES}
    if name is None:
        lines = (f"{each.name:14} {' / '.join(each.arms)}" for each in everything.values())
        print(json.dumps(list(everything)) if as_json else "\n".join(lines))
        return
    if name not in everything:
        raise LabError(
            _("There is no experiment '{name}'. Choose from: {choices}.").format(
                name=name, choices=", ".join(everything)
            )
        )
    chosen, changes = everything[name], parse_overrides(settings or [])
    seed = changes.pop("train.seed", seed)

    from attnlab.devices import hardware, pick_device
    from attnlab.experiments.records import Record, settings_of
    from attnlab.experiments.results import summary, verdict_sentence
    from attnlab.experiments.runner import run_race, run_study
    from attnlab.training.fast.tuning import tune_process

    tune_process()
    if isinstance(chosen, Experiment):
        if record:
            raise LabError(_("--record is for a study. Choose from: {choices}.").format(choices=", ".join(STUDIES)))
        race = run_race(chosen, seed, changes, device, _announce, keep)
        print(
            json.dumps(summary(chosen, seed, race))
            if as_json
            else verdict_sentence(chosen, [race], {arm: arm for arm in race})
        )
        return
    if record:
        require_writable(record)
    results, chosen = {}, chosen.as_recorded() if record else chosen
    for each in chosen.seeds if record else (seed,):
        results[each] = arms = run_study(chosen, each, changes, device, _announce, keep)
        print(json.dumps({"experiment": name, "seed": each, "arms": arms}) if as_json else _table(arms), flush=True)
        if record:  # after each seed, so that an interruption keeps the earlier ones
            options = [part for setting in settings or [] for part in ("--set", setting)]
            command = quoted(["attnlab", "experiment", name, *options, "--record", record.name])
            if len(results) == 1:
                set_aside(record)
            Record(name, command, hardware(pick_device(device)), settings_of(chosen, changes), results).write(record)


def _table(arms: dict[str, dict[str, float]]) -> str:
    """Leaves the curve of a translation run to --json."""
    curve = ("validation_bleu@", "seconds@", "flops@")
    lines = (
        (arm, [f"{name} {value:g}" for name, value in each.items() if not name.startswith(curve)])
        for arm, each in arms.items()
    )
    return "\n".join(f"{arm:22} {', '.join(values)}" for arm, values in lines)


def _announce(arm: str, config: RunConfig) -> "Listener":
    from attnlab.cli.progress import ProgressBar

    tell(_("Arm '{arm}':").format(arm=arm))
    return ProgressBar(config)
