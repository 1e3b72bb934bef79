"""How pages speak of tasks and runs."""

from collections.abc import Callable, Collection, Iterable
from functools import partial

from attnlab.analysis.progress import Progress
from attnlab.config import DataConfig
from attnlab.i18n import _
from attnlab.saved.registry import zip_model
from attnlab.saved.run import Run
from attnlab.views.blocks import Block, File, Notice, Polling, View
from attnlab.views.link import Link

STARTING_SECONDS = 4  # to import PyTorch and prepare the data
POLL_SECONDS, CLASSROOM_POLL_SECONDS = 0.7, 3


def task_names() -> dict[str, str]:
    """By recipe."""
    return {
        "copy": _("Copy"),
        "reverse": _("Reverse"),
        "sort": _("Sort"),
        "addition": _("Addition"),
        "dates": _("Dates"),
        "en-de-quick": _("English–German"),
        "shakespeare": _("Shakespeare"),
        "induction": _("Induction"),
    }


def trained_on(data: DataConfig) -> str:
    """What a small model has seen. It fails on anything else."""
    digits = _("5 to 8 digits, with spaces between")
    scopes = {
        **dict.fromkeys(("copy", "reverse", "sort"), digits),
        "addition": _("two three-digit numbers, with no spaces"),
        "dates": _("dates from 1950 to 2049"),
        "long-copy": _("4 to 32 digits, with spaces between"),
        "induction": _("random letters that repeat"),
        "en-de-short": _("sentences of up to five words"),
    }
    return "" if data.files else scopes.get(data.name, "")


def duration(seconds: float) -> str:
    if seconds < 100:
        return _("{count:.0f} s").format(count=max(1, seconds))
    if seconds < 6000:
        return _("{count:.0f} min").format(count=seconds / 60)
    return _("{count:,.0f} h").format(count=seconds / 3600)


def state_badge(state: str, markdown: bool = True) -> str:
    colour, name = {
        "recorded": ("violet", _("Recorded")),
        "starting": ("blue", _("Starting")),
        "queued": ("blue", _("Queued")),
        "running": ("blue", _("Running")),
        "finished": ("green", _("Finished")),
        "stopped": ("gray", _("Stopped")),
        "diverged": ("orange", _("Diverged")),
        "failed": ("red", _("Failed")),
    }.get(state, ("orange", _("Interrupted")))
    return f":{colour}-badge[{name}]" if markdown else name


def score_text(progress: Progress, step: int | None = None) -> str:
    return "" if (score := progress.score(step)) is None else spelled_score(score, progress.metric)


def spelled_score(score: float, metric: str) -> str:
    texts = {
        "exact_match": _("{score:.0%} exact"),
        "accuracy": _("{score:.0%} of next tokens right"),
        "repeats": _("{score:.0%} of repeated letters right"),
        "bleu": _("BLEU {score:.1f}"),
        "f1": "F1 {score:.1f}",
    }
    return texts[metric].format(score=score)


def place_and_wait(link: Link, run: Run) -> str:
    """Nothing, if no run is in its way."""
    from attnlab.saved.worker import runs_ahead  # which a browser cannot import

    if not (visitor := link.visitor) or not (ahead := list(map(Progress.of, runs_ahead(run, running_too=True)))):
        return ""
    with link.work.computing():
        seconds = sum(
            each.seconds_left() or STARTING_SECONDS + visitor.training_seconds(each.run.config, "cpu") for each in ahead
        )
    place = 1 + sum(each.status.state != "running" for each in ahead)
    where = (
        _("Runs train one at a time. This is number {place} in the queue.")
        if place > 1
        else _("Runs train one at a time. This one is next.")
    )
    return where.format(place=place) + " " + _("It should start in about {time}.").format(time=duration(seconds))


def setting_labels() -> dict[str, str]:
    return {
        "model.layers": _("Layers"),
        "model.heads": _("Heads"),
        "model.d_model": "d_model",
        "model.kv_heads": _("K/V heads"),
        "model.d_k": "d_k",
        "model.d_ff": "d_ff",
        "model.dropout": _("Dropout"),
        "train.label_smoothing": _("Smoothing"),
        "train.warmup": _("Warmup"),
        "train.rate": _("Peak rate"),
        "train.steps": _("Steps"),
        "train.seed": _("Seed"),
    }


def while_going(link: Link, runs: Collection[Run], view: Callable[[], View], seconds: float = POLL_SECONDS) -> Polling:
    """Draws `view` again and again while any of `runs` is going."""

    def state() -> tuple[bool, bool]:
        return any(run.status().active for run in runs), all(run.exists() for run in runs)

    if link.visitor and not link.visitor.unlimited:
        seconds = max(seconds, CLASSROOM_POLL_SECONDS)
    return Polling(state, view, seconds if state()[0] else None)


def failures(runs: Iterable[Run]) -> list[Block]:
    return [Notice(message, "error") for message in dict.fromkeys(run.status().message for run in runs) if message]


def model_file(run: Run, key: str) -> File:
    hint = _("A model folder as ZIP. Unzip it, and `attnlab.load` or the Model menu opens it on any machine.")
    return File(_("Model"), f"{run.folder.name}-model.zip", partial(zip_model, run), key=key, help=hint)
