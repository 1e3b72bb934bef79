"""The command that runs a race."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from attnlab.cli.options import Settings, tell
from attnlab.config import RunConfig
from attnlab.experiments.races import EXPERIMENTS, find_experiment
from attnlab.i18n import _
from attnlab.recipes import parse_overrides

if TYPE_CHECKING:
    from attnlab.training.listeners import Listener


def experiment(
    name: Annotated[str | None, typer.Argument(help="Leave it out to list the experiments.")] = None,
    seed: Annotated[int, typer.Option(help="Shared by all arms.")] = 1,
    settings: Settings = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    device: Annotated[str, typer.Option(help="Models this small are fastest on a CPU.")] = "cpu",
) -> None:
    """Race models that differ in one part."""
    if name is None:
        lines = (f"{each.name:12} {' / '.join(each.arms)}" for each in EXPERIMENTS.values())
        print(json.dumps(list(EXPERIMENTS)) if as_json else "\n".join(lines))
        return
    chosen, changes = find_experiment(name), parse_overrides(settings or [])
    seed = changes.pop("train.seed", seed)

    from attnlab.experiments.results import summary, verdict_sentence
    from attnlab.experiments.runner import run_race

    race = run_race(chosen, seed, changes, device, _announce)
    if as_json:
        print(json.dumps(summary(chosen, seed, race)))
    else:
        print(verdict_sentence(chosen, [race], {arm: arm for arm in race}))


def _announce(arm: str, config: RunConfig) -> "Listener":
    from attnlab.cli.progress import ProgressBar

    tell(_("Arm '{arm}':").format(arm=arm))
    return ProgressBar(config)
