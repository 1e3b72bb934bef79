"""Three well-known findings about BERT and GPT, on the real models."""

from collections.abc import Callable
from functools import partial

from attnlab.analysis.maps import AttentionMaps
from attnlab.analysis.tokens import same_word
from attnlab.errors import LabError
from attnlab.figures import style
from attnlab.figures.head_scores import rows_figure, scores_figure
from attnlab.figures.heads import head_figure
from attnlab.i18n import _
from attnlab.subjects.hub import catalogue
from attnlab.topics.descendants import compute, pronoun_slides
from attnlab.topics.descendants.controls import rankings
from attnlab.topics.descendants.pronouns import Pronouns
from attnlab.trace import Array, Trace
from attnlab.views.blocks import Chart, Columns, Finding, Formula, Text, View, Widget
from attnlab.views.controls import WHOLE, numbered
from attnlab.views.heads import choose_ranked_head
from attnlab.views.link import Link
from attnlab.views.sentence import traced
from attnlab.views.work import Report

ENGLISH_PAIR = (catalogue.TIRED, catalogue.WIDE), "it", "animal"
# The model, two sentences, and the pronoun and the noun in them.
READERS = {
    "bert": (catalogue.BERT, *ENGLISH_PAIR),
    "gpt": (catalogue.DISTIL_GPT_2, *ENGLISH_PAIR),
    "chinese": (catalogue.MULTILINGUAL_BERT, (catalogue.TIRED_ZH, catalogue.WIDE_ZH), "它", "狗"),
}


def pronouns(link: Link) -> View:
    reader = link.get("reader")
    opened = link.models.open(READERS[reader][0])

    def slide(view: Callable[[Pronouns], View]) -> Callable[[], View]:
        def measure(progress: Report) -> Pronouns:
            return Pronouns.of(opened.subject, "zh" if reader == "chinese" else "en", progress)

        return lambda: view(
            link.work.shared(("pronouns", opened.version), measure, _("Running the model on many sentences…"))
        )

    slides: dict[str, Callable[[], View]] = {
        "works": slide(pronoun_slides.works),
        "rate": slide(pronoun_slides.rate),
        "exception": slide(pronoun_slides.exception),
        WHOLE: partial(your_own, link, reader),
    }
    yield from link.slides(slides)


def your_own(link: Link, reader: str) -> View:
    name, pair, pronoun, noun = READERS[reader]
    opened, texts = (
        link.models.open(name),
        {"tired": link.get("tired", default=pair[0]), "wide": link.get("wide", default=pair[1])},
    )
    yield Columns([[Widget(key)] for key in texts])
    traces = [traced(link, opened, text, slot=key)[0] for key, text in texts.items()]
    maps = [AttentionMaps.of(trace, trace.kinds[0]) for trace in traces]
    keys = maps[0].keys
    query = link.get("pronoun", numbered(keys), keys.index(pronoun) if pronoun in keys else len(keys) - 1)
    key = link.get("noun", numbered(keys), keys.index(noun) if noun in keys else 0)
    order = link.get("rank_by")
    there = [same_word(keys, at, maps[1].keys) for at in (query, key)]
    if there[0] is None or there[1] is None:
        raise LabError(_("Choose two tokens that both sentences have."))
    first, second = maps[0].weights[:, :, query, key], maps[1].weights[:, :, there[0], there[1]]
    scores: Array = first if order == "most" else abs(first - second)
    head, click = choose_ranked_head(link, scores)
    finding = _(
        "{head}: “{query}” puts {first:.0%} of its attention on “{key}” in the first sentence, and {second:.0%} in the "
        "second."
    )
    tokens = {"query": keys[query], "key": keys[key]}
    yield Finding(finding.format(head=style.head_title(*head), first=first[head], second=second[head], **tokens))
    title = _("“{query}” → “{key}”").format(**{name: style.plotly_text(each) for name, each in tokens.items()})
    ranked = Chart(scores_figure(scores, f"{title}: {rankings()[order]}", head), "ranked_chart", click)
    sides = zip((_("First sentence"), _("Second sentence")), maps, (query, there[0]), strict=True)
    rows = Chart(rows_figure([(side, each.keys, each.weights[head][at]) for side, each, at in sides]), "pronoun_rows")
    yield Columns([[ranked], [rows]], [2, 3])
    note = _("Across all {count} heads, this weight changes by at most {change:.1%}.")
    if reader == "gpt":
        why = _(
            "DistilGPT2 has a causal mask: a token cannot see later words, so they cannot change its attention weights."
        )
    else:
        why = _(
            "BERT attends both ways, so a later word can change this weight. But check whether it rises or falls: the "
            "largest change among so many heads may be chance, and may go the wrong way."
        )
    yield Text(f"**{note.format(count=first.size, change=abs(first - second).max())}** {why}")


def ranked_heads(link: Link, trace: Trace, scores: Array, title: str) -> Columns:
    head, click = choose_ranked_head(link, scores)
    large = Chart(head_figure(AttentionMaps.of(trace, "decoder"), *head, height=390), "large_head")
    return Columns([[Chart(scores_figure(scores, title, head), "ranked_chart", click)], [large]], [2, 3])


def induction(link: Link) -> View:
    opened, text = link.models.open(catalogue.DISTIL_GPT_2), link.get("repeats")
    yield Widget("repeats")
    trace = traced(link, opened, text)[0]
    found = link.work.cached("induction", trace.source, lambda: compute.Induction.of(opened.subject, trace))
    finding = _(
        "DistilGPT2 gives the correct next token a mean probability of {first:.0%} the first time, and {repeated:.0%} "
        "when the text repeats."
    )
    yield Finding(finding.format(first=found.first_time, repeated=found.repeated))
    yield ranked_heads(link, trace, found.scores, _("Weight on what followed last time"))
    test = _(
        "**With the top {count} induction heads off, the probability in the repeat is {top:.0%}.** With {count} random "
        "other heads off it is {random:.0%} (mean of {draws} draws)."
    )
    without = {"top": found.without_top, "random": found.without_random}
    yield Text(test.format(count=compute.REMOVED, draws=compute.RANDOM_SETS, **without))


def sink(link: Link) -> View:
    opened, text = link.models.open(catalogue.DISTIL_GPT_2), link.get("sunk")
    yield Widget("sunk")
    trace = traced(link, opened, text)[0]
    scores, even = compute.sink(trace)
    finding = _(
        "DistilGPT2's heads give the first token, “{token}”, {mean:.0%} of their attention. An even spread would "
        "give it {even:.0%}."
    )
    yield Finding(finding.format(token=AttentionMaps.of(trace, "decoder").keys[0], mean=scores.mean(), even=even))
    yield ranked_heads(link, trace, scores, _("Weight on the first token"))
    yield Text(
        _(
            "Type another first word: it hardly matters which. Attention weights must sum to 1, so a head with nothing "
            "useful to attend to puts its weight on the first token, which every query can see."
        )
    )


def view(link: Link) -> View:
    return link.tabs("habit", {"pronoun": pronouns, "induction": induction, "sink": sink})


def question() -> str:
    return _("What do BERT's and GPT's heads do?")


def formula() -> Formula:
    return Formula(
        r"\text{BERT: } w_{ij} > 0 \text{ for all } j \qquad \text{GPT: } w_{ij} = 0 \text{ for } j > i",
        _("BERT is the paper's encoder alone, and GPT is its decoder without cross attention."),
        ["topics.descendants.compute:Induction.of", "topics.descendants.compute:sink"],
    )
