"""Commands that train."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from attnlab.cli.options import Columns, Device, Header, Settings, Sheet, reading, tell
from attnlab.config import RunConfig
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.recipes import load_recipe, parse_overrides, proposal, quoted
from attnlab.saved.run import SETTINGS_FILE, Run

if TYPE_CHECKING:
    from attnlab.training.preparation import PreparedData


def train(
    recipe: Annotated[str, typer.Argument(help="A shipped recipe, such as custom, reverse or base, or a TOML file.")],
    data: Annotated[
        list[Path] | None, typer.Option(help="A table of pairs. Or twice: source file, then target file.")
    ] = None,
    columns: Columns = None,
    header: Header = None,
    sheet: Sheet = None,
    start: Annotated[
        str | None,
        typer.Option("--from", help="Fine-tune: begin with the weights and vocabulary of one of our models."),
    ] = None,
    settings: Settings = None,
    out: Annotated[Path | None, typer.Option(help="A new folder. By default, one under ATTNLAB_HOME/runs.")] = None,
    encoding: Annotated[str | None, typer.Option(help="The encoding of the data files. By default, UTF-8.")] = None,
    device: Device = None,
) -> None:
    """Train a model, and print its run folder."""
    overrides = parse_overrides(settings or [])
    # Absolute, so that the run resumes from any folder.
    files = (
        data
        or load_recipe(recipe).changed({key: overrides[key] for key in overrides.keys() & {"data.files"}}).data.files
    )
    of_options = {
        "data.files": [str(Path(each).resolve()) for each in files],
        **{f"data.{name}": value for name, value in reading(encoding, columns, header, sheet).items()},
        "train.start": start,
    }
    overrides |= {key: value for key, value in of_options.items() if value}

    from attnlab.cli.progress import ProgressBar
    from attnlab.training.custom import recipe_with
    from attnlab.training.session import create_run

    with _leading():
        config = recipe_with(recipe, overrides)
        if recipe in proposal.SIZED:
            chosen = (f"{key}={config.settings()[key]}" for key in proposal.proposed(bool(config.train.start)))
            tell(_("For this corpus: {settings}").format(settings=" ".join(chosen)))
        run, prepared = create_run(config, recipe, out, device, ProgressBar(config))
        with run.owned():
            state = _train(run, device, prepared)
    _report(run, state)


def resume(
    folder: Annotated[Path, typer.Argument(help="A run folder.")],
    steps: Annotated[int | None, typer.Option(help="Train for longer, up to this many steps in all.")] = None,
    data: Annotated[list[Path] | None, typer.Option(help="The corpus's new place, if it has moved.")] = None,
    queue: Annotated[bool, typer.Option("--queue", help="Wait in line with the runs that the app started.")] = False,
    device: Device = None,
) -> None:
    """Finish an interrupted or stopped run, and print its folder."""
    from attnlab.saved.worker import turn

    with _leading(), (run := _run_in(folder)).owned():
        state = run.status().state
        if state != "starting":  # a stop sent to a worker that is just starting still counts
            run.clear_stop()
        config, prepared = _moved(run.lengthened(steps), data), None
        if state == "finished" and config == run.config and _has_its_model(run):
            print(run.folder)
            return
        if config != run.config or not queue:  # a waiting worker stays small
            from attnlab.cli.progress import ProgressBar
            from attnlab.training.session import resumable

            prepared = resumable(run, config, device, ProgressBar(config))
            run.store(config)
        with turn(run) if queue else nullcontext(True) as go_ahead:
            if not go_ahead:
                run.set_status("stopped")
                return
            state = _train(run, device, prepared)
    _report(run, state)


def _moved(config: RunConfig, files: list[Path] | None) -> RunConfig:
    if files and not config.data.files:
        raise LabError(_("This run learns from a built-in data set, so it has no corpus to move."))
    return config.changed({"data.files": [str(each.resolve()) for each in files]}) if files else config


def _has_its_model(run: Run) -> bool:
    from attnlab.training.finishing import model_is_whole, rebuild_model

    if model_is_whole(run):
        tell(_("This run has finished. To train it for longer, give --steps."))
        return True
    tell(_("Its model folder is damaged, so it is rebuilt from the checkpoints."))
    return rebuild_model(run, tell)


def _run_in(folder: Path) -> Run:
    if not (folder / SETTINGS_FILE).exists():
        raise LabError(_("{folder} is not a run folder: it has no run.json.").format(folder=folder))
    return Run(folder)


def _ranks() -> int:
    return int(os.environ.get("WORLD_SIZE", 1))


@contextmanager
def _leading() -> Iterator[None]:
    """Under torchrun, only rank 0 enters. The others follow it, and exit when it is done."""
    if _ranks() < 2:
        yield  # without importing PyTorch, which a queued worker does not need yet
        return

    from attnlab.training.distributed.follower import follow
    from attnlab.training.distributed.group import joined_process_group

    with joined_process_group() as group:
        if group.rank == 0:
            yield
            group.broadcast(None)
            return
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the leader finishes its step first
        follow(group)
    raise typer.Exit


def _train(run: Run, device: str | None, prepared: "PreparedData | None" = None) -> str:
    from attnlab.cli.progress import ProgressBar
    from attnlab.training import session
    from attnlab.training.fast.tuning import tune_process

    tune_process()
    with session.stopping_on_interrupt(run), ProgressBar(run.config) as progress:
        return session.train(run, progress, device, prepared)


def _report(run: Run, state: str) -> None:
    print(run.folder)
    if state == "finished" and run.config.train.start:
        from attnlab.analysis.fine_tuning import BeforeAndAfter
        from attnlab.analysis.progress import Progress

        if change := BeforeAndAfter.of(Progress.of(run)):
            tell(change.finding())
    if state == "diverged":
        raise LabError(
            _(
                "The run diverged: its loss stopped being finite. Its curves are kept. Try a lower train.rate or a "
                "longer train.warmup."
            )
        )
    if state == "stopped":
        command = ("torchrun … -m " if _ranks() > 1 else "") + quoted(["attnlab", "resume", str(run.folder)])
        tell(_("Stopped. Continue with: {command}").format(command=command))
        raise typer.Exit(130)
