"""The paper's recipe for training: warmup and label smoothing."""

import numpy as np

from attnlab.analysis.predictions import Predictions
from attnlab.i18n import _
from attnlab.recipes import train_command
from attnlab.runs.metrics import read_rows
from attnlab.runs.registry import recorded_run
from attnlab.runs.run import gone
from attnlab.subjects.abilities import Ability
from attnlab.topics.schedule.controls import SMOOTHINGS, WARMUPS
from attnlab.topics.schedule.figures import confidence_figure, schedule_figure, smoothed_target, smoothing_figure
from attnlab.training.schedules import warmup_rate
from attnlab.views.blocks import Caption, Chart, Command, Finding, Formula, Notice, Text, View
from attnlab.views.link import Link
from attnlab.views.race import racetrack
from attnlab.views.sentence import sentence
from attnlab.views.source import chosen_model
from attnlab.views.spelling import distinct


def schedule(link: Link) -> View:
    recorded = {f"recorded/{name}": recorded_run(name) for name in ("reverse-equation-3", "reverse", "en-de-quick")}
    runs = recorded | (link.visitor.runs() if link.visitor else {})
    names = {key: key if key in recorded else run.name for key, run in runs.items()}
    d_model = link.get("schedule_d_model")
    if link.asked("rates_of") not in (None, *runs):
        yield Notice(str(gone()), "warning")
    run = runs[link.get("rates_of", distinct(names))]
    sweep = link.sweep("warmup")
    warmup, rows = sweep.value, read_rows(run.metrics_path, "train")
    finding = _(
        "The rate climbs to {peak:.2g} at step {warmup:,}, then falls with 1/√step: half the peak at step {half:,}."
    )
    yield Finding(finding.format(peak=warmup_rate(warmup, d_model, warmup), warmup=warmup, half=4 * warmup))
    yield Chart(schedule_figure(d_model, WARMUPS, warmup, run.config, rows), "rates", sweep=sweep)
    yield Text(
        _(
            "At first the gradients are large and change fast, so a full-size step can wreck a deep model for good. "
            "The next tab races that."
        )
    )
    linear = _("The run on the right decays linearly, and not by Equation 3. Its command:")
    yield Caption(linear if run.config.train.schedule == "linear" else _("The command of the run on the right:"))
    yield Command(train_command(run.recipe, run.config, run.device))


def race(link: Link) -> View:
    remark = _(
        "The paper's layers put the norm after the sum; pre-norm puts it before the sub-layer. **The effect "
        "fades** at a lower rate or with one layer: choose either in the sidebar, and run it live. The paper "
        "reports no such run."
    )
    arms = {"warmup": _("with warmup"), "no-warmup": _("without"), "pre-norm": _("pre-norm, without warmup")}
    yield from racetrack(link, "warmup", arms, remark)


def smoothing(link: Link) -> View:
    sweep = link.sweep("smoothing")
    finding = _("With ε = {value:.2f} the loss is lowest at {best:.0%} confidence, and being any surer is punished.")
    if not sweep.value:
        finding = _("With ε = 0 the loss keeps falling up to 100% confidence, so the scores grow without end.")
    yield Finding(finding.format(value=sweep.value, best=smoothed_target(sweep.value)[0]))
    yield Chart(smoothing_figure(SMOOTHINGS, sweep.value), "smoothing_chart", sweep=sweep)
    yield Text(
        _(
            "A model that stays a little unsure has a worse perplexity but translates better: in the paper's Table 3, "
            "ε = 0.1 takes perplexity from 4.67 to 4.92, and BLEU from 25.3 to 25.8."
        )
    )
    yield Caption(
        _(
            "The right token also gets its share of ε, so its target is 1 − ε + ε ÷ 10 here, and 1 − ε in a large "
            "vocabulary."
        )
    )


def in_a_model(link: Link) -> View:
    opened = chosen_model(link, Ability.PAPER)
    predictions = Predictions.of((yield from sentence(link, opened, ["logits"])))
    best, confidences = 0.9 + 0.1 / len(opened.own.tokenizer), np.exp(-predictions.losses)
    finding = _(
        "Its surest token gets {surest:.0%}, and the median one {median:.0%}. The paper's ε = 0.1 aims at {best:.0%}."
    )
    yield Finding(finding.format(surest=confidences.max(), median=np.median(confidences), best=best))
    yield Chart(confidence_figure(predictions, best), "confidence")
    yield Caption(
        _(
            "Every shipped translator was trained with ε = 0.1. That is a pull and not a cap, so a token can lie "
            "above the "
            "line."
        )
    )


def view(link: Link) -> View:
    return link.tabs("level", {"schedule": schedule, "race": race, "smoothing": smoothing, "model": in_a_model})


def question() -> str:
    return _("Why warm up, and why smooth the labels?")


def formula() -> Formula:
    return Formula(
        r"\text{rate} = d_\text{model}^{-0.5} \cdot \min\big(\text{step}^{-0.5},\ \text{step} \cdot "
        r"\text{warmup}^{-1.5}\big)",
        _("Label smoothing takes a share ε from the right token and spreads it over the whole vocabulary."),
        ["training.schedules:warmup_rate", "training.loss:smoothed_loss"],
        twin="training.loss:smoothed_loss",
    )
