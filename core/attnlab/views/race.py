"""A race between models that differ in one part."""

from collections.abc import Mapping, Sequence
from functools import partial
from html import escape

from attnlab.config import RunConfig
from attnlab.experiments.races import EXPERIMENTS, RECIPE, Experiment
from attnlab.experiments.reruns import going_rerun
from attnlab.experiments.results import ArmResult, Race, recorded_races, scores, verdict_sentence
from attnlab.figures.curves import race_figure
from attnlab.figures.tables import coloured_name, output_html, table_html
from attnlab.i18n import _
from attnlab.recipes import quoted
from attnlab.saved.run import Run
from attnlab.views.blocks import (
    Action,
    Block,
    Caption,
    Chart,
    Command,
    Finding,
    Html,
    Row,
    Section,
    Sidebar,
    Text,
    Values,
    View,
)
from attnlab.views.controls import Buttons, Clicked, Controls, captioned
from attnlab.views.link import Link
from attnlab.views.run_words import failures, place_and_wait, setting_labels, state_badge, while_going


def race_controls(name: str) -> Controls:
    """The key of a live race holds its runs' ids, with slashes between."""
    knobs = EXPERIMENTS[name].knobs
    return {f"race-{name}": Clicked()} | {
        f"{name}-{setting}": Buttons(setting_labels()[setting], captioned(values, str))
        for setting, values in knobs.items()
    }


def racetrack(link: Link, name: str, arms: Mapping[str, str], remark: str) -> View:
    """Recorded over five seeds, or live with a new one. `arms` are their labels."""
    experiment, key = EXPERIMENTS[name], f"race-{name}"
    if not (visitor := link.visitor):
        yield from [*_recorded(experiment, arms), Text(remark)]
        yield Caption(_("The live race and its sidebar are in the installed lab: start “attnlab app”."))
        yield from _command(experiment, _recorded_config(experiment))
        return
    if not (link.asked(key) or link.now(key)) and (found := going_rerun(experiment, visitor.own_runs())):
        link.change({key: "/".join(found.values())})
    ids, known = link.get(key).split("/"), visitor.runs()
    runs = {each: known[each] for each in ids} if len(set(ids) & set(known)) == len(ids) == len(arms) else {}
    yield Sidebar([Caption(_("Change these, then run it live") if experiment.knobs else "")])
    changes = {setting: link.get(f"{name}-{setting}") for setting in experiment.knobs}

    def start() -> Values:
        return {key: "/".join(visitor.start_arms(name, experiment.configs(visitor.new_seed(), changes), RECIPE))}

    going = any(run.status().active for run in runs.values())
    button = Action(_("Run it live, with a new seed"), start, look="primary", icon="play_arrow", disabled=going)
    yield Row(
        [button, Caption(_("Small models learn to reverse 5 to 8 digits, with the same seed, data and steps."))],
        "race_row",
    )
    if runs:
        yield while_going(link, runs.values(), partial(_live, link, experiment, runs, arms))
    else:
        yield from _recorded(experiment, arms)
    yield Text(remark)
    yield from _command(experiment, runs[ids[0]].config if runs else _recorded_config(experiment))


def _recorded_config(experiment: Experiment) -> RunConfig:
    return next(iter(experiment.configs(min(recorded_races(experiment))).values()))


def _recorded(experiment: Experiment, arms: Mapping[str, str]) -> View:
    by_seed = recorded_races(experiment)
    races, seeds = list(by_seed.values()), _("seeds {seeds} · lines and scores are medians, and bands span the seeds")
    facts = f"{state_badge('recorded')} {seeds.format(seeds=', '.join(map(str, by_seed)))}"
    yield Section([Finding(verdict_sentence(experiment, races, arms)), Text(facts)], "race_header", tight=True)
    yield from results(experiment, races, arms, _recorded_config(experiment).train.steps)


def _live(link: Link, experiment: Experiment, runs: Mapping[str, Run], arms: Mapping[str, str]) -> View:
    """`runs` are by id, in the order of the arms."""
    assert link.visitor
    race = {arm: ArmResult.of(run, experiment) for arm, run in zip(experiment.arms, runs.values(), strict=True)}
    going = {run_id: run for run_id, run in runs.items() if run.status().active}
    unfinished = [run_id for run_id, result in zip(runs, race.values(), strict=True) if not result.ended]
    config, buttons = next(iter(runs.values())).config, list[Block]()
    if not unfinished:
        finding = verdict_sentence(experiment, [race], arms)
    elif not going:
        finding = _("The race was cut short, so there is no verdict.")
        buttons.append(Action(_("Continue"), partial(link.visitor.resume, *unfinished), aside=True))
    else:
        waiting = all(run.status().state != "running" for run in going.values())
        finding = (waiting and place_and_wait(link, next(iter(going.values())))) or _(
            "The verdict comes at the last step."
        )
    if going:
        buttons.append(Action(_("Stop"), partial(link.visitor.stop, *going), aside=True))
    else:
        buttons.append(Action(_("Back to the record"), lambda: {f"race-{experiment.name}": None}))
    knobs = [f"{setting_labels()[each]} {config.settings()[each]}" for each in experiment.knobs]
    facts = " · ".join([_("live, seed {seed}").format(seed=config.train.seed), *knobs])
    badge = state_badge("running" if going else "stopped" if unfinished else "finished")
    yield Row([Section([Finding(finding), Text(f"{badge} {facts}")], tight=True), *buttons], "race_header")
    yield Section(failures(runs[each] for each in unfinished))
    yield from results(experiment, [race], arms, config.train.steps)


def _command(experiment: Experiment, config: RunConfig) -> View:
    yield Caption(
        _(
            "Label smoothing keeps the loss above 0.6 even when every output is right. The learning rate falls "
            "linearly to zero, since Equation 3's schedule gives noisy results in so short a run. This command repeats "
            "the race:"
        )
    )
    words = ["attnlab", "experiment", experiment.name, "--seed", str(config.train.seed)]
    for setting, values in experiment.knobs.items():
        if (value := config.settings()[setting]) != values[0]:
            words += ["--set", f"{setting}={value}"]
    yield Command(quoted(words))


def results(experiment: Experiment, races: Sequence[Race], names: Mapping[str, str], steps: int) -> View:
    yield Chart(race_figure(races, experiment.curves, names, steps), "race")
    samples = next((result.samples for result in races[0].values() if result.samples), None)
    rows = []
    for index, (arm, name) in enumerate(names.items()):
        result = races[0][arm]
        state = (
            "" if result.state == "finished" or len(races) > 1 else f" ({state_badge(result.state, markdown=False)})"
        )
        matches = ", ".join(f"{each:.0%}" for each in scores(experiment, races, arm))
        rows.append(
            [
                coloured_name(name, index),
                matches + state,
                output_html(result.samples[0], True) if result.samples else "",
            ]
        )
    output = _("Its output for {source}").format(source=escape(samples[0].source)) if samples else ""
    matches = _("Exact match, seed by seed") if len(races) > 1 else _("Exact match")
    yield Html(table_html("symbols race", [_("Arm"), matches, output], rows))
