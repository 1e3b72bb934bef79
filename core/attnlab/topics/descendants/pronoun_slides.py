"""The pronoun in three slides: a case that works, the rate, and the famous case that does not."""

from collections.abc import Sequence
from math import comb

from attnlab.figures import style
from attnlab.figures.head_scores import rates_figure, rows_figure
from attnlab.i18n import _
from attnlab.topics.descendants.pronouns import Case, Pronouns
from attnlab.views.blocks import Caption, Chart, Finding, View


def _pair(found: Pronouns, pair: Sequence[Case], key: str) -> tuple[Chart, dict[str, object]]:
    """Its chart, and the words and numbers for its finding."""
    said: dict[str, object] = {"head": style.head_title(*found.head)}
    for number, case in enumerate(pair, 1):
        meant, other = case.on_nouns[:, *found.head]
        said |= {f"pronoun_{number}": case.pronoun, f"noun_{number}": case.nouns[0]}
        said |= {f"meant_{number}": meant, f"other_{number}": other}
    title = _("Where “{pronoun}” looks in: {text}")
    rows = [(title.format(pronoun=each.pronoun, text=each.text), each.keys, each.weights[found.head]) for each in pair]
    return Chart(rows_figure(rows), key), said


def works(found: Pronouns) -> View:
    chart, said = _pair(found, found.clearest(), "pronoun_works")
    finding = _(
        "{head} links a pronoun to its noun: “{pronoun_1}” puts {meant_1:.0%} of its attention on “{noun_1}”, and "
        "“{pronoun_2}” {meant_2:.0%} on “{noun_2}”."
    )
    yield Finding(finding.format(**said))
    yield chart
    note = _(
        "This head was chosen as the best on {count} sentences, and this is their clearest pair. A fair test needs new "
        "sentences."
    )
    yield Caption(note.format(count=len(found.choosing)))


def rate(found: Pronouns) -> View:
    finding = _(
        "In {right} of {count} new sentences, the same head attends more to the right noun than to the other. Guessing "
        "would get half."
    )
    count, right = len(found.held_out), found.right(found.held_out)
    if sum(comb(count, each) for each in range(right, count + 1)) / 2**count > 0.05:  # so many could be luck
        finding = _(
            "The same head prefers the right noun in {right} of {count} new sentences, which could be chance. Try BERT "
            "in English."
        )
    yield Finding(finding.format(count=count, right=right))
    sets = {_("Sentences that chose the head"): found.choosing, _("New sentences"): found.held_out}
    title = _("{head}: the right noun gets more weight than the other").format(head=style.head_title(*found.head))
    counts = {name: (found.right(cases), len(cases)) for name, cases in sets.items()}
    yield Chart(rates_figure(counts, title), "pronoun_rate")
    yield Caption(
        _(
            "The sentences are model-written. In each, number or gender shows which noun the pronoun means. Each "
            "appears twice, once for either noun, so a head that uses only position scores 50%."
        )
    )


def exception(found: Pronouns) -> View:
    chart, said = _pair(found, found.by_sense[:2], "pronoun_exception")
    finding = _(
        "When only meaning decides, the head is right in {right} of {count} sentences. Here “{noun_1}” gets a weight "
        "of {meant_1:.0%} when it is meant, and {other_2:.0%} when it is not."
    )
    yield Finding(finding.format(right=found.right(found.by_sense), count=len(found.by_sense), **said))
    yield chart
    yield Caption(
        _(
            "Resolving this famous pair needs world knowledge, which may not show in one head's attention weights. A "
            "decoder such as DistilGPT2 cannot even see the deciding word, which comes after the pronoun."
        )
    )
