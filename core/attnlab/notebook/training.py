"""Training in the caller's own process, which is left as it was."""

import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from html import escape
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import torch

from attnlab.analysis.progress import Progress
from attnlab.config import OWN_PARTS, ModelConfig, RunConfig, plain_number
from attnlab.errors import LabError
from attnlab.figures.curves import run_figure
from attnlab.figures.panels import Spec
from attnlab.i18n import _, joined
from attnlab.model.variants.own_parts import OwnParts, using
from attnlab.notebook.display import Output, kernel_shell
from attnlab.saved.metrics import Row
from attnlab.saved.run import SETTINGS_FILE, Run
from attnlab.storage import require_path
from attnlab.subjects.loading import load_model
from attnlab.subjects.torch_subject import TorchSubject
from attnlab.training import session
from attnlab.training.custom import recipe_with
from attnlab.training.laws import broken_laws
from attnlab.training.listeners import Listener
from attnlab.views.run_words import score_text, state_badge
from attnlab.web.stills import still_html

Place = str | PathLike[str]
REDRAW_SHARE = 0.1  # of the time, at most


def config_of(
    recipe: Place, settings: Mapping[str, Any] | None, data: Any, start: Any, parts: OwnParts | None
) -> RunConfig:
    """Call it while `using(parts)`."""
    if not isinstance(settings := {} if settings is None else settings, Mapping):
        raise LabError(
            _("The settings must be a dictionary, such as {example}.").format(example='{"train.steps": 500}')
        )
    changes = {str(key): plain_number(value) for key, value in settings.items()}
    files = [] if data is None else data if isinstance(data, list | tuple) else [data]
    start = start.folder if isinstance(start, TrainedRun) else start
    for each in (recipe, *files, *filter(None, [start])):
        require_path(each)
    if parts:
        replaced = (name for part in parts for name in OWN_PARTS.get(part, ()))
        own = {f"model.{name}": getattr(ModelConfig, name) for name in replaced}
        changes = own | changes | {"model.own_parts": sorted(parts)}
    changes |= {"data.files": [str(Path(each).resolve()) for each in files]} if files else {}
    return recipe_with(fspath(recipe), changes | ({"train.start": fspath(start)} if start else {}))


@contextmanager
def leaving_no_trace(parts: OwnParts | None) -> Iterator[None]:
    with torch.random.fork_rng(range(torch.cuda.device_count())), torch.enable_grad(), using(parts):
        yield


def require_laws(config: RunConfig) -> None:
    if config.model.own_parts and (broken := list(broken_laws(config.model))):
        raise LabError(
            joined(_("Your code breaks a law that every model must obey."), *broken),
            _("To train it all the same, give check=False."),
        )


def figure_html(figure: Spec, caption: str) -> str:
    return f"<p>{escape(caption)}</p>" + "".join(still_html([{"type": "Chart", "figure": figure}], caption))


class LiveCurves(Listener):
    def __init__(self, output: Output, title: str = "") -> None:
        self.run: Run | None = None
        self._output, self._title, self._due = output, title, 0.0

    def note(self, message: str) -> None:
        if not self._title:  # a race would repeat it for every run
            print(message, file=sys.stderr)

    def row(self, row: Row) -> None:
        if (now := time.perf_counter()) >= self._due and row["step"] > 1:
            self.draw()
            self._due = now + (time.perf_counter() - now) / REDRAW_SHARE

    def draw(self) -> None:
        if self.run and kernel_shell():
            caption = " · ".join(filter(None, [self._title, _standing(progress := Progress.of(self.run))]))
            self._output.show({"text/html": figure_html(run_figure(progress), caption), "text/plain": caption})


def _standing(progress: Progress) -> str:
    steps = _("step {step:,} of {steps:,}").format(step=progress.step, steps=progress.run.config.train.steps)
    return " · ".join(filter(None, [state_badge(progress.status.state, markdown=False), steps, score_text(progress)]))


def carry_on(run: Run, curves: LiveCurves, steps: int | None = None, prepared: Any = None) -> str:
    """Trains it from where it stands, and returns the state that it ends in."""
    with run.owned():
        config, curves.run = run.lengthened(steps), run
        if config != run.config or run.status().state not in ("finished", "diverged"):
            prepared = prepared or session.resumable(run, config, None, curves)
            run.store(config)
            run.clear_stop()
            try:
                with session.stopping_on_interrupt(run):
                    session.train(run, curves, None, prepared)
            except KeyboardInterrupt:
                run.set_status("stopped")
    return run.status().state


class TrainedRun:
    def __init__(self, run: Run, parts: OwnParts | None) -> None:
        self._run, self._parts, self.folder = run, parts, run.folder

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r}: {_standing(Progress.of(self._run))})"

    @property
    def state(self) -> str:
        """finished, stopped or diverged."""
        return self._run.status().state

    @property
    def metrics(self) -> list[Row]:
        """In order of step. Each row's `kind` is train or validation."""
        progress = Progress.of(self._run)
        return sorted([*progress.train, *progress.validation], key=lambda row: row["step"])

    @cached_property
    def model(self) -> TorchSubject:
        with leaving_no_trace(self._parts):
            return load_model(self.folder, self._run.device)

    def resume(self, steps: int | None = None) -> "TrainedRun":
        """Finishes it, or trains on up to `steps` in all."""
        return self._trained(plain_number(steps))

    def _trained(self, steps: int | None = None, prepared: Any = None) -> "TrainedRun":
        vars(self).pop("model", None)
        with leaving_no_trace(self._parts):
            state = carry_on(self._run, curves := LiveCurves(Output()), steps, prepared)
        curves.draw()
        if state == "stopped":
            curves.note(_("Stopped. Continue with: {command}").format(command="run.resume()"))
        if state == "diverged":
            curves.note(
                _(
                    "The run diverged: its loss stopped being finite. Its curves are kept. Try a lower train.rate or "
                    "a longer train.warmup."
                )
            )
        return self


def train(
    recipe: Place,
    settings: Mapping[str, Any] | None,
    data: Any,
    start: Any,
    out: Place | None,
    parts: OwnParts | None,
    device: str | None,
    check: bool,
) -> TrainedRun:
    """If `out` holds a run with these very settings, that one goes on."""
    if out is not None:
        require_path(out)
    with leaving_no_trace(parts):
        config, folder = config_of(recipe, settings, data, start, parts), Path(out) if out else None
        if check:
            require_laws(config)
        earlier = Run(folder) if folder and (folder / SETTINGS_FILE).exists() else None
        # A finished one may have been trained with other code.
        if earlier and earlier.config == config and not (parts and earlier.status().state == "finished"):
            run, prepared = earlier, None
        else:
            run, prepared = session.create_run(config, fspath(recipe), folder, device, LiveCurves(Output()))
    return TrainedRun(run, parts)._trained(None, prepared)
