"""Finding the heads in which one token attends most to another."""

from collections.abc import Generator

from attnlab.analysis.maps import AttentionMaps, grouped_tokens
from attnlab.analysis.tokens import word_spans
from attnlab.analysis.traits import strongest_link
from attnlab.figures import style
from attnlab.figures.head_scores import rows_figure, scores_figure
from attnlab.i18n import _
from attnlab.trace import Trace
from attnlab.views.blocks import Block, Chart, Columns, Finding, Values, Widget
from attnlab.views.controls import numbered
from attnlab.views.heads import choose_ranked_head
from attnlab.views.link import Link


def following_the_words(link: Link, trace: Trace, kind: str) -> Values:
    """When pieces have just been merged, or parted: the chosen tokens stay in their words."""
    settings = {}
    for key, tokens in zip(("from_token", "to_token"), grouped_tokens(trace, kind), strict=True):
        spans = word_spans(tokens)
        if link.now("words"):
            moved = {at: word for word, span in enumerate(spans) for at in span}
        else:
            moved = {word: span.start for word, span in enumerate(spans)}
        if link.now(key) in moved:
            settings[key] = moved[link.now(key)]
    return settings


def search(link: Link, maps: AttentionMaps) -> Generator[Block, None, tuple[int, int]]:
    """Returns the head that it shows."""
    strongest = strongest_link(maps, maps.weights.max(axis=(0, 1)))
    query, key = (
        link.get("from_token", numbered(maps.queries), strongest[0]),
        link.get("to_token", numbered(maps.keys), strongest[1]),
    )
    yield Columns([[Widget("from_token")], [Widget("to_token")]])
    scores = maps.weights[:, :, query, key]
    head, click = choose_ranked_head(link, scores)
    finding = _(
        "{head}: “{query}” puts {weight:.0%} of its attention on “{key}”. The mean over all heads is {mean:.0%}."
    )
    if maps.kind == "decoder" and key > query:
        finding = _("Every head gives a weight of 0: “{key}” comes after “{query}”, so the causal mask hides it.")
    title, tokens = style.head_title(*head), {"query": maps.queries[query], "key": maps.keys[key]}
    yield Finding(finding.format(head=title, weight=scores[head], mean=scores.mean(), **tokens))
    ranked = Chart(scores_figure(scores, _("That weight, in every head"), head, 350), "ranked_chart", click)
    row = Chart(rows_figure([(title, maps.keys, maps.weights[head][query])], 350), "ranked_row")
    yield Columns([[ranked], [row]], [2, 3])
    return head
