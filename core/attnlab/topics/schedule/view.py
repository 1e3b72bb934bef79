"""The paper's recipe for training: warmup and label smoothing."""

import numpy as np

from attnlab.analysis.predictions import Predictions
from attnlab.i18n import _
from attnlab.recipes import train_command
from attnlab.saved.metrics import read_rows
from attnlab.saved.registry import recorded_run
from attnlab.saved.run import gone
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
        yield Notice(gone().message, "warning")
    run = runs[link.get("rates_of", distinct(names))]
    sweep = link.sweep("warmup")
    warmup, rows = sweep.value, read_rows(run.metrics_path, "train")
    finding = _(
        "The learning rate rises to {peak:.2g} at step {warmup:,}, then falls as 1/√step, to half its peak at step "
        "{half:,}."
    )
    yield Finding(finding.format(peak=warmup_rate(warmup, d_model, warmup), warmup=warmup, half=4 * warmup))
    yield Chart(schedule_figure(d_model, WARMUPS, warmup, run.config, rows), "rates", sweep=sweep)
    yield Text(
        _(
            "Early gradients are large and change fast, so starting at the full learning rate can stop a deep model "
            "from ever learning. The next tab tests this."
        )
    )
    linear = _("In the run on the right, the learning rate decays linearly, and not by Equation 3. Its command:")
    yield Caption(linear if run.config.train.schedule == "linear" else _("The command of the run on the right:"))
    yield Command(train_command(run.recipe, run.config, run.device))


def race(link: Link) -> View:
    remark = _(
        "The paper applies LayerNorm after the residual sum (post-norm); pre-norm applies it before the sub-layer. "
        "**The effect fades** at a lower learning rate or with one layer: choose either in the sidebar, and run it "
        "live. The paper reports no such run."
    )
    arms = {"warmup": _("with warmup"), "no-warmup": _("without"), "pre-norm": _("pre-norm, without warmup")}
    yield from racetrack(link, "warmup", arms, remark)


def smoothing(link: Link) -> View:
    sweep = link.sweep("smoothing")
    finding = _(
        "With ε = {value:.2f} the loss is lowest when the right token gets a probability of {best:.0%}. A higher "
        "probability raises the loss."
    )
    if not sweep.value:
        finding = _(
            "With ε = 0 the loss keeps falling as the right token's probability nears 100%, so training pushes the "
            "logits apart without limit."
        )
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
        "The model's highest token probability is {surest:.0%}, and the median is {median:.0%}. With the paper's ε = "
        "0.1, the training target is {best:.0%}."
    )
    yield Finding(finding.format(surest=confidences.max(), median=np.median(confidences), best=best))
    yield Chart(confidence_figure(predictions, best), "confidence")
    yield Caption(
        _(
            "Every shipped translator was trained with ε = 0.1. Smoothing penalises higher probabilities but does not "
            "forbid them, so a bar can pass the line."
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
        _(
            "Label smoothing changes the training target: it takes a probability of ε from the right token and spreads "
            "it evenly over the whole vocabulary."
        ),
        ["training.schedules:warmup_rate", "training.loss:smoothed_loss"],
        twin="training.loss:smoothed_loss",
    )
