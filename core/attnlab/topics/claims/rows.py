"""A claim as a row: its figures, its verdict, and what a rerun would take."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from statistics import fmean
from typing import Any

from attnlab.experiments import verdicts
from attnlab.experiments.claims import Claim
from attnlab.experiments.races import EXPERIMENTS
from attnlab.experiments.records import over_seeds
from attnlab.experiments.studies import STUDIES
from attnlab.i18n import _
from attnlab.views.verdicts import finding_of, records, spelled_value

RACE_ARM_SECONDS = 15


def _figures(finding: verdicts.Finding, metric: str) -> str:
    def side(values: Sequence[float]) -> str:
        if not values:
            return "–"
        low, mean, high = (spelled_value(each(values), metric) for each in (min, fmean, max))
        return f"<b>{mean}</b>" if low == high else f"<b>{mean}</b> <small>({low.rstrip('%')}–{high})</small>"

    return _("{first} and {second}").format(first=side(finding.first), second=side(finding.second))


def rerun_seconds(experiment: str) -> float:
    """Of one core, for one seed, as recorded."""
    if experiment in EXPERIMENTS:
        return RACE_ARM_SECONDS * len(EXPERIMENTS[experiment].arms)
    timed = (over_seeds(records(experiment), arm, "seconds") for arm in STUDIES[experiment].as_recorded().arms)
    return sum(map(fmean, filter(None, timed)))


def headings(seeded: bool) -> list[str]:
    return [_("Claim"), _("Published"), _("Ours: mean (lowest–highest seed)") if seeded else _("Ours"), _("Verdict")]


def cells(claim: Claim) -> list[str]:
    """As HTML: the claim, what was published, and what we measured."""
    finding = finding_of(claim)
    sources = {
        "paper": _("The paper"),
        "earlier": _("Earlier work"),
        "later": _("Later work"),
        "folklore": _("Folklore"),
    }
    figures = f"<code>attnlab experiment {claim.test.experiment}</code>"
    if finding.first or finding.second:
        figures = _figures(finding, claim.test.first[1])
    return [
        f"<b>{escape(claim.statement)}</b>",
        f"{escape(sources[claim.source])}<br><small>{escape(claim.published)}</small>",
        f"{figures}<br><small>{escape(claim.compared)}</small>",
    ]


def rerun_finding(claim: Claim, seed: int, arms: Any) -> str:
    """As HTML."""
    figures = _figures(verdicts.Finding.of(claim.test, {seed: arms}), claim.test.first[1])
    return _("Your rerun, seed {seed}: {figures}. One seed gives no verdict.").format(seed=seed, figures=figures)


@dataclass(frozen=True)
class PlainRow:
    """A claim that no training run decides."""

    cells: Sequence[str]
    verdict: str
