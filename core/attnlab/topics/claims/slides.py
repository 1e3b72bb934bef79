"""One claim at a time, and the contest in four slides."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from statistics import fmean

from attnlab import counts
from attnlab.analysis.sequential import longest_chain
from attnlab.experiments.claims import Claim
from attnlab.experiments.races import EXPERIMENTS
from attnlab.experiments.records import over_seeds
from attnlab.experiments.studies import STUDIES
from attnlab.i18n import _
from attnlab.topics.claims import figures
from attnlab.views.blocks import Caption, Chart, Finding, View
from attnlab.views.verdicts import finding_of, records, spelled_value, verdict_names, verdict_of, verdict_sentence

CHAIN_LENGTHS = (4, 8, 16, 32, 64)


def headline(claims: Sequence[Claim]) -> str:
    """One claim for each of two verdicts, and the paper's own come first."""
    by_verdict: dict[str, str] = {}
    for claim in sorted(claims, key=lambda each: each.source != "paper"):
        by_verdict.setdefault(verdict_of(claim), claim.statement)
    told = [verdict for verdict in verdict_names() if verdict in by_verdict][:2]
    return " ".join(verdict_sentence(by_verdict[verdict], verdict) for verdict in told)


def recall_seed_by_seed() -> str:
    """A mean would hide that attention either finds the trick or does not."""
    scores = {arm: over_seeds(records("recall"), arm, "recalled@24") for arm in ("attention", "mamba", "lstm")}
    finding = _(
        "On lists of 24 pairs, each seed's accuracy is {attention} for attention, {mamba} for Mamba, and {lstm} for an "
        "LSTM."
    )
    return finding.format(**{arm: ", ".join(f"{each:.0%}" for each in seeds) for arm, seeds in scores.items()})


def _conditions(claim: Claim) -> str:
    name = claim.test.experiment
    config = next(iter((EXPERIMENTS.get(name) or STUDIES[name]).configs(1).values()))
    text = _("Small-scale test: the task “{task}”, {layers} of width {width}, {steps:,} steps")
    return text.format(
        task=config.data.name,
        layers=counts.layers(config.model.layers),
        width=config.model.d_model,
        steps=config.train.steps,
    )


def one_claim(claim: Claim) -> View:
    found, metric = finding_of(claim), claim.test.first[1]
    yield Finding(verdict_sentence(claim.statement, found.verdict))
    labels = [spelled_value(fmean(each), metric) for each in (found.first, found.second)]
    yield Chart(figures.claim_figure(claim, found, labels, _conditions(claim)), "claim")


@cache
def _chains() -> dict[str, list[int]]:
    configs = STUDIES["contest"].configs(1)
    return {arm: [longest_chain(config.model, each) for each in CHAIN_LENGTHS] for arm, config in configs.items()}


def _steps() -> View:
    chains = _chains()
    finding = _(
        "For {length} tokens, an LSTM must do {recurrent} matrix products one after another. The Transformer needs "
        "{attention}, at any length."
    )
    ends = {"recurrent": chains["lstm-attention"][-1], "attention": chains["transformer"][-1]}
    yield Finding(finding.format(length=CHAIN_LENGTHS[-1], **ends))
    yield Chart(figures.chains_figure(CHAIN_LENGTHS, chains), "contest_steps")
    yield Caption(
        _(
            "The chart counts the longest chain of matrix products in which each needs the previous result, in one "
            "training pass of the models compared here. On a GPU, all other products can run in parallel. A single CPU "
            "core gains nothing from this."
        )
    )


def _long_inputs() -> View:
    scores = {arm: fmean(over_seeds(records("length"), arm, "exact_match@32")) for arm in STUDIES["length"].arms}
    finding = _(
        "The Transformer copies {first:.0%} of 32-digit inputs exactly, and recurrence alone (a GRU) {alone:.0%}. A "
        "GRU with attention copies {helped:.0%}."
    )
    yield Finding(finding.format(first=scores["transformer"], alone=scores["gru"], helped=scores["gru-attention"]))
    yield Chart(figures.length_figure(records), "contest_long")
    yield Caption(
        _("A GRU is a recurrent network, like an LSTM. These runs are those of the experiment “Long inputs”.")
    )


def _captions(modern: bool) -> View:
    scores = {arm: over_seeds(records("contest"), arm, "bleu") for arm in STUDIES["contest"].arms}
    scores |= {"modern": over_seeds(records("modern"), "modern", "bleu")} if modern else {}
    best = max(scores, key=lambda arm: fmean(scores[arm]))
    finding = (
        _("With today's parts, the Transformer goes from {own:.1f} BLEU to {modern:.1f}. The LSTM has {rival:.1f}.")
        if modern
        else _("On short captions, the Transformer of 2017 scores {own:.1f} BLEU. The best is: {best}, with {top:.1f}.")
    )
    named = {"own": "transformer", "top": best, "modern": "modern", "rival": "lstm-attention"}
    means = {name: fmean(scores[arm]) for name, arm in named.items() if arm in scores}
    yield Finding(finding.format(best=figures.arm_name(best), **means))
    yield Chart(figures.scores_figure(scores, _("BLEU on Multi30k's test set: higher is better")), "contest_captions")
    if modern:
        yield Caption(
            _(
                "Today's parts are pre-norm, RMSNorm, RoPE, SwiGLU and grouped queries. The rival models were not "
                "modernised."
            )
        )


CONTEST_SLIDES: dict[str, Callable[[], View]] = {
    "steps": _steps,
    "long": _long_inputs,
    "captions": partial(_captions, modern=False),
    "modern": partial(_captions, modern=True),
}
