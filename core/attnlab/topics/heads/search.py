"""Finding the heads in which one token attends most to another."""

from collections.abc import Generator

from attnlab.analysis.maps import AttentionMaps, grouped_tokens
from attnlab.analysis.tokens import word_spans
from attnlab.figures import style
from attnlab.figures.head_scores import scores_figure
from attnlab.figures.heads import head_figure
from attnlab.i18n import _
from attnlab.trace import Trace
from attnlab.views.blocks import Block, Chart, Columns, Finding, Values
from attnlab.views.controls import numbered
from attnlab.views.heads import choose_ranked_head
from attnlab.views.link import Link

ANY = "any"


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


def chosen_pair(link: Link, maps: AttentionMaps) -> tuple[int, int] | None:
    """A side that is left open gets the token that makes the strongest link."""
    query, key = (
        link.get(name, {ANY: _("any token")} | numbered(tokens))
        for name, tokens in (("from_token", maps.queries), ("to_token", maps.keys))
    )
    if query == key == ANY:
        return None
    strongest = maps.weights.max(axis=(0, 1))
    return int(strongest[:, key].argmax()) if query == ANY else query, int(
        strongest[query].argmax()
    ) if key == ANY else key


def search(link: Link, maps: AttentionMaps, query: int, key: int) -> Generator[Block, None, tuple[int, int]]:
    """In place of the grid. Returns the head that it shows."""
    scores = maps.weights[:, :, query, key]
    head, click = choose_ranked_head(link, scores)
    finding = _(
        "{head}: “{query}” puts {weight:.0%} of its attention on “{key}”. The mean over all heads is {mean:.0%}."
    )
    if maps.kind == "decoder" and key > query:
        finding = _("Every head gives a weight of 0: “{key}” comes after “{query}”, so the causal mask hides it.")
    title, tokens = style.head_title(*head, maps.kind), {"query": maps.queries[query], "key": maps.keys[key]}
    yield Finding(finding.format(head=title, weight=scores[head], mean=scores.mean(), **tokens))
    ranked = Chart(scores_figure(scores, _("That weight, in every head"), head, 350), "ranked_chart", click)
    yield Columns([[ranked], [Chart(head_figure(maps, *head), "large_head")]], [4, 5])
    return head
