"""Commands that train."""

import signal
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from attnlab.cli.options import Device, Settings, tell
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.recipes import load_recipe, parse_overrides, quoted
from attnlab.runs.run import SETTINGS_FILE, Run

if TYPE_CHECKING:
    from attnlab.training.material import Material


def train(
    recipe: Annotated[str, typer.Argument(help="A shipped recipe, such as reverse, en-de or base, or a TOML file.")],
    data: Annotated[list[Path] | None, typer.Option(help="Twice: the source file, then the target file.")] = None,
    settings: Settings = None,
    out: Annotated[Path | None, typer.Option(help="A new folder. By default, one under ATTNLAB_HOME/runs.")] = None,
    encoding: Annotated[str | None, typer.Option(help="The encoding of the data files. By default, UTF-8.")] = None,
    device: Device = None,
) -> None:
    """Train a model, and print its run folder."""
    overrides = parse_overrides(settings or [])
    if encoding:
        overrides["data.encoding"] = encoding
    config = load_recipe(recipe).changed(overrides)
    # Absolute, so that the run resumes from any folder.
    config = config.changed({"data.files": [str(Path(each).resolve()) for each in data or config.data.files]})

    from attnlab.cli.progress import ProgressBar
    from attnlab.training.session import create_run

    run, material = create_run(config, recipe, out, device, ProgressBar(config))
    with run.owned():
        _finish(run, device, material)


def resume(
    folder: Annotated[Path, typer.Argument(help="A run folder.")],
    steps: Annotated[int | None, typer.Option(help="Train for longer, up to this many steps in all.")] = None,
    queue: Annotated[bool, typer.Option("--queue", help="Wait in line with the runs that the app started.")] = False,
    device: Device = None,
) -> None:
    """Finish an interrupted or stopped run, and print its folder."""
    from attnlab.training.worker import turn

    if not (folder / SETTINGS_FILE).exists():
        raise LabError(_("{folder} is not a run folder: it has no run.json.").format(folder=folder))
    run = Run(folder)
    with run.owned():
        state = run.status().state
        if state != "starting":  # a stop sent to a worker that is just starting still counts
            run.clear_stop()
        if steps is not None and steps != run.config.train.steps:
            run.lengthen(steps)
        elif state == "finished":
            tell(_("This run has finished. To train it for longer, give --steps."))
            print(run.folder)
            return
        with turn(run) if queue else nullcontext(True) as go_ahead:
            if go_ahead:
                _finish(run, device)
            else:
                run.set_status("stopped")


def _finish(run: Run, device: str | None, material: "Material | None" = None) -> None:
    from attnlab.cli.progress import ProgressBar
    from attnlab.training import session

    def stop_after_this_step(*_signal: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a second Ctrl-C ends it at once
        run.request_stop()

    earlier_handler = signal.signal(signal.SIGINT, stop_after_this_step)
    try:
        with ProgressBar(run.config) as progress:
            state = session.train(run, progress, device, material)
    finally:
        signal.signal(signal.SIGINT, earlier_handler)
    print(run.folder)
    if state == "diverged":
        raise LabError(
            _(
                "The run diverged: its loss stopped being finite. Its curves are kept. Try a lower train.rate or a "
                "longer train.warmup."
            )
        )
    if state == "stopped":
        tell(_("Stopped. Continue with: {command}").format(command=quoted(["attnlab", "resume", str(run.folder)])))
        raise typer.Exit(130)
