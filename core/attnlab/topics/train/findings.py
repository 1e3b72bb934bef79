"""What the Train page says of a run."""

from attnlab import counts
from attnlab.analysis.circuit import CIRCUIT
from attnlab.analysis.progress import Progress
from attnlab.figures import style
from attnlab.i18n import _, joined
from attnlab.saved.metrics import Row
from attnlab.views.link import Link
from attnlab.views.run_words import duration, place_and_wait

FORMED, SUDDEN = 0.8, (0.3, 0.9)  # an induction head's score; the shares of right repeats between which the step lies


def _circuit_finding(progress: Progress, row: Row) -> str:
    score = _("At step {step:,}, it gets {score:.0%} of the repeated letters right.").format(
        step=row["step"], score=row["repeats"]
    )
    if progress.run.config.model.layers == 1 and row["repeats"] < SUDDEN[1]:
        return joined(
            score, _("An induction head builds on a head of an earlier layer, and this model has only one layer.")
        )
    if "induction" not in row:
        return score
    if (row["induction"] or 0) < FORMED or row["repeats"] < SUDDEN[1]:
        return joined(score, _("No induction head has formed yet."))
    last = next(each["step"] for each in progress.validation if each["repeats"] >= SUDDEN[1])
    first = max(
        (each["step"] for each in progress.validation if each["repeats"] < SUDDEN[0] and each["step"] < last), default=0
    )
    heads = {name: style.head_title(row[f"{name}_layer"], row[f"{name}_head"]) for name in CIRCUIT}
    circuit = _(
        "It learned that between steps {first:,} and {last:,}, as two heads formed. {previous_token} looks at the "
        "letter before. {induction} uses that to find what followed this letter last time."
    )
    return joined(score, circuit.format(first=first, last=last, **heads))


def finding(link: Link, progress: Progress, step: int | None) -> str:
    """The answer to the Train page's question, at `step` or at the latest."""
    state = progress.status.state
    if state in ("starting", "queued") and (waiting := place_and_wait(link, progress.run)):
        return waiting
    if state == "diverged":
        return _("Training diverged: the loss stopped being finite at step {step}. Try a lower learning rate.").format(
            step=progress.step
        )
    row = next((row for row in reversed(progress.validation) if step in (None, row["step"])), None)
    if row is None:
        return _("Preparing the data and the model…") if progress.status.active else _("It has not taken a step yet.")
    values = {"step": row["step"], "time": duration(row["seconds"]), "score": row[progress.metric]}
    if progress.metric == "repeats":
        return _circuit_finding(progress, row)
    if progress.metric == "exact_match":
        return _("At step {step:,}, after {time}, it gets {score:.0%} of new inputs exactly right.").format(**values)
    if progress.metric == "accuracy":
        return _("At step {step:,}, after {time}, it guesses {score:.0%} of the next tokens in new text.").format(
            **values
        )
    if progress.metric == "f1":
        return _("At step {step:,}, after {time}, its parse trees score F1 {score:.1f} on new sentences.").format(
            **values
        )
    return _("At step {step:,}, after {time}, it scores BLEU {score:.1f} on new sentences.").format(**values)


def pace(progress: Progress) -> str:
    parts = [_("step {step:,} of {steps:,}").format(step=progress.step, steps=progress.run.config.train.steps)]
    if progress.status.state == "finished":
        parts = [counts.steps(progress.step)]
    if progress.train:
        parts.append(_("{count:,.0f} tokens/s").format(count=progress.train[-1]["tokens_per_second"]))
    if progress.status.state == "running" and (left := progress.seconds_left()) is not None:
        parts.append(_("{time} left").format(time=duration(left)))
    return " · ".join(parts)
