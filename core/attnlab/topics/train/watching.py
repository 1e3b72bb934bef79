"""One run: its curves, its outputs and its heads."""

import random
from collections.abc import Mapping
from functools import partial

from attnlab import counts
from attnlab.analysis.fine_tuning import BeforeAndAfter
from attnlab.analysis.progress import Progress
from attnlab.classroom.access import RUN, Access
from attnlab.data.tasks import INDUCTION, repeating_text
from attnlab.figures.curves import run_figure
from attnlab.i18n import _
from attnlab.recipes import train_command
from attnlab.saved.run import Run
from attnlab.saved.snapshots import Snapshot, read_snapshots
from attnlab.topics.train.findings import finding, pace
from attnlab.topics.train.head_figures import snapshot_figure, spread_evenly
from attnlab.topics.train.tables import forgetting_html, samples_html
from attnlab.views.blocks import (
    Action,
    Block,
    Caption,
    Chart,
    Columns,
    Command,
    Finding,
    Html,
    Notice,
    Pointer,
    Row,
    Section,
    Sweep,
    Text,
    Values,
    View,
    Widget,
)
from attnlab.views.controls import numbers
from attnlab.views.heads import choose_attention
from attnlab.views.link import Link
from attnlab.views.markdown import plain
from attnlab.views.run_words import model_file, state_badge, trained_on, while_going


def messages(progress: Progress) -> View:
    status = progress.status
    if status.message:
        yield Notice(status.message, "error")
    elif status.state == "diverged":
        yield Caption(
            _(
                "The curves and heads stop at their last finite values, so they are almost empty if the run diverged "
                "early."
            )
        )
    elif status.state == "interrupted":
        yield Notice(
            _("The training process ended unexpectedly. “Continue” resumes it from its last checkpoint."), "warning"
        )


def buttons(visitor: Access, progress: Progress, recorded: bool) -> View:
    run, state = progress.run, progress.status.state

    def resume(steps: int | None = None) -> Values:
        visitor.resume(visitor.id_of(run), steps=steps)
        return {"step": None}

    def to_heads() -> Pointer:
        model = f"recorded/{run.recipe}" if recorded else RUN + visitor.id_of(run)
        repeating = {"text": repeating_text(random.Random(0))} if run.config.data.name == INDUCTION else {}
        return Pointer("", "heads", {"model": model, **repeating})

    if progress.status.active:
        label = _("Stopping…") if (stopping := run.stop_requested()) else _("Stop")
        yield Action(label, lambda: visitor.stop(visitor.id_of(run)), aside=True, key="stop", disabled=stopping)
    elif state in ("stopped", "interrupted", "failed"):
        yield Action(_("Continue"), resume, aside=True)
    elif state == "finished" and not recorded:
        more = min([run.config.train.steps, *run.config.train.earlier_ends])
        hint = _("Another {count}").format(count=counts.steps(more))
        yield Action(_("Train longer"), partial(resume, run.config.train.steps + more), aside=True, help=hint)
        yield model_file(run, "model_zip")
    yield Action(_("Open on Heads"), to_heads, key="open_heads", disabled=not run.has_model())


def heads(link: Link, snapshot: Snapshot, frames: Mapping[int, Snapshot]) -> View:
    if not snapshot.trace.kinds:
        yield Notice(_("This model has no attention, so there are no heads to watch."))
        return
    kind = choose_attention(link, snapshot.trace)
    yield Row([Widget("attention"), Caption(_("Every head, on the first input"))])
    captions = {each: _("Step {step:,}").format(step=each) for each in frames}
    sweep = Sweep(link.controls["step"].label, "step", captions, snapshot.step) if frames else None
    yield Chart(snapshot_figure(snapshot, kind, list(frames.values())), "forming", sweep=sweep)


def watched(link: Link, run: Run, recorded: bool) -> View:
    """One run: live while it trains, and with a sweep over its steps afterwards."""
    live = (progress := Progress.of(run)).status.active
    snapshots = {each.step: each for each in spread_evenly(read_snapshots(run.snapshots_path))}
    step = last = max(snapshots, default=None)
    if last is not None and not live:
        step = link.get("step", numbers(snapshots), last)
    change = BeforeAndAfter.of(progress, None if live else step)
    origin = _("seed {seed}").format(seed=run.config.train.seed) if recorded else plain(run.name)
    badge = state_badge("recorded" if recorded else progress.status.state)
    facts = " · ".join(filter(None, [origin, pace(progress), "" if live else trained_on(run.config.data)]))
    answer = Finding(change.finding() if change else finding(link, progress, None if live else step))
    offered = buttons(link.visitor, progress, recorded) if link.visitor else ()
    yield Row([Section([answer, Text(f"{badge} {facts}")], tight=True), *offered], "run_header")
    yield Section(list(messages(progress)))
    left: list[Block] = [Chart(run_figure(progress, step if step != last else None), "curves")]
    right: list[Block] = []
    if step is not None:
        left.append(Html(samples_html(snapshots[step].samples, by_position=progress.metric == "exact_match")))
        right += heads(link, snapshots[step], {} if live or len(snapshots) == 1 else snapshots)
    yield Columns([left, right], [11, 10])
    if change and change.outputs:
        yield Html(forgetting_html(change.outputs))


def run_view(link: Link, run: Run, recorded: bool) -> View:
    yield while_going(link, [run], partial(watched, link, run, recorded))
    yield from (Notice(note, "quiet") for note in run.notes())
    yield Caption(_("This command reproduces the run above:"))
    yield Command(train_command(run.recipe, run.config, run.device))
