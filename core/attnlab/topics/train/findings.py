"""What the Train page says of a run."""

from attnlab import counts
from attnlab.analysis.progress import Progress
from attnlab.i18n import _
from attnlab.views.link import Link
from attnlab.views.run_words import duration, place_and_wait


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
