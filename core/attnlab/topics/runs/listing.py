"""A row for each run, with what a user can do to it."""

from collections.abc import Mapping
from functools import partial

from attnlab.analysis.progress import Progress, seed_groups
from attnlab.classroom.access import RUN, Access
from attnlab.figures import style
from attnlab.figures.tables import coloured_name
from attnlab.i18n import _
from attnlab.saved.metrics import metrics_csv
from attnlab.saved.registry import zip_run, zipped
from attnlab.saved.run import Run
from attnlab.subjects.loading import load_model
from attnlab.subjects.marian import marian_files
from attnlab.views.blocks import (
    Action,
    Block,
    Button,
    Caption,
    Columns,
    File,
    Form,
    Html,
    Notice,
    Popover,
    Row,
    Section,
    Text,
    Tick,
    Values,
    View,
    Widget,
)
from attnlab.views.link import Link
from attnlab.views.markdown import plain
from attnlab.views.run_words import model_file, score_text, state_badge, while_going

MOST_LINES = len(style.SERIES_COLOURS)
MOST_COMPARED = 5 * MOST_LINES

RUNS_A_PAGE, POLL_SECONDS = 10, 2


def _menu(visitor: Access, run_id: str, run: Run) -> View:
    status = run.status()
    yield Form(_("Name"), f"rename {run_id}", run.name, _("Rename"), run.rename)
    file = partial(File, icon=None)
    buttons: list[Block] = [
        file(_("Metrics as CSV"), f"{run_id}.csv", partial(metrics_csv, run.metrics_path), key=f"csv {run_id}"),
        file(_("Run as ZIP"), f"{run_id}.zip", partial(zip_run, run, visitor.without_folders), key=f"zip {run_id}"),
    ]
    if status.state == "finished":
        about = _("A Marian folder as ZIP, which Hugging Face's transformers opens without the lab.")
        marian = file(
            _("For transformers"), f"{run_id}-marian.zip", partial(_marian_zip, run), key=f"marian {run_id}", help=about
        )
        buttons += [model_file(run, f"model {run_id}"), marian]
    hint = _("Stop the run first.") if status.active else None
    yield Row(
        [*buttons, Button(_("Delete…"), {"deleting": run_id}, key=f"ask {run_id}", disabled=status.active, help=hint)]
    )
    if visitor.unlimited:
        yield Caption(plain(str(run.folder)))


def _marian_zip(run: Run) -> bytes:
    return zipped(f"{run.folder.name}-marian", marian_files(load_model(run.folder, "cpu")))


def _confirmation(link: Link, visitor: Access, run_id: str, run: Run) -> Row:
    def delete() -> Values:
        visitor.delete(run_id)
        return {"model": None} if link.now("model") in (RUN + run_id, str(run.folder)) else {}

    question = _("Delete “{name}” and its model from {folder}? This cannot be undone.")
    warning = Notice(
        question.format(name=run.name, folder=run.folder if visitor.unlimited else _("your runs")), "warning"
    )
    answers = Action(_("Delete for good"), delete, aside=True, look="primary"), Button(_("Keep it"), {"deleting": None})
    return Row([warning, *answers], wrap=False)


def _state(run: Run) -> View:
    progress = Progress.of(run)
    steps = _("step {step:,} of {steps:,}").format(step=progress.step, steps=run.config.train.steps)
    yield Text(f"{state_badge(progress.status.state)} {' · '.join(filter(None, [steps, score_text(progress)]))}")


def _whose(codes: list[str]) -> str:
    if len(codes) > 3:
        return _("{count} students").format(count=len(codes))
    return _("Student {code}").format(code=", ".join(codes)) if codes else _("Yours")


def _row(link: Link, visitor: Access, run_id: str, run: Run, compared: Mapping[str, Run], owner: str) -> Columns:
    def tick(ticked: bool) -> Values:
        """From the list as it is now, since several quick clicks can arrive together."""
        before = link.now("compare").split("/") if link.now("compare") else list(compared)
        others = [each for each in before if each not in (run_id, "")]
        return {"compare": "/".join([*others, run_id] if ticked else others) or "/"}

    chosen, label = run_id in compared, _("Compare {name}").format(name=plain(run.name))
    groups = seed_groups([*compared.values(), *[run] * (not chosen)])
    is_full = len(compared) >= MOST_COMPARED or len(groups) > MOST_LINES
    box = Tick(label, f"compare {run_id}", chosen, tick, disabled=not chosen and is_full)
    series = next(at for at, each in enumerate(groups) if run in each) % MOST_LINES
    name = Html(coloured_name(run.name, series if chosen else None) + f" <small>{owner}</small>")
    buttons = [
        Button(_("Open"), {"run": run_id}, "train", key=f"open {run_id}"),
        Popover(_("More"), f"manage {run_id}", partial(_menu, visitor, run_id, run), closes=True),
    ]
    state = while_going(link, [run], partial(_state, run), POLL_SECONDS)
    return Columns([[box], [name], [state], [Row(buttons, align="right")]], [1, 11, 14, 7], align="center")


def run_list(link: Link, visitor: Access, runs: Mapping[str, Run], compared: list[str]) -> View:
    first, owners = 0, visitor.owners()
    if len(runs) > RUNS_A_PAGE:
        label, starts = _("Runs {first} to {last}"), range(0, len(runs), RUNS_A_PAGE)
        first = link.get(
            "from", {at: label.format(first=at + 1, last=min(len(runs), at + RUNS_A_PAGE)) for at in starts}
        )
        yield Widget("from")
    for run_id, run in list(runs.items())[first : first + RUNS_A_PAGE]:
        if link.now("deleting") == run_id:
            row: Block = _confirmation(link, visitor, run_id, run)
        else:
            row = _row(
                link,
                visitor,
                run_id,
                run,
                {each: runs[each] for each in compared},
                _whose(owners.get(run_id, [])) if owners else "",
            )
        yield Section([row], f"row {run_id}", border=True)
