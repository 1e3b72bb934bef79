"""Every head of a model on one sentence."""

from attnlab.analysis.inside_head import sites_for
from attnlab.analysis.maps import AttentionMaps
from attnlab.figures import bertviz
from attnlab.i18n import _
from attnlab.subjects.abilities import Ability
from attnlab.topics.heads.comparison import comparison
from attnlab.topics.heads.controls import controls
from attnlab.topics.heads.corpus_view import many_sentences
from attnlab.topics.heads.search import following_the_words, search
from attnlab.views.blocks import Caption, Document, Formula, Row, Sidebar, View, Widget
from attnlab.views.head_grid import choose_order, downloads, grid
from attnlab.views.heads import choose_attention, choose_head
from attnlab.views.inside_head import inside
from attnlab.views.link import Link
from attnlab.views.models import require
from attnlab.views.sentence import sentence
from attnlab.views.source import chosen_model


def in_bertviz(link: Link, maps: AttentionMaps, layer: int) -> View:
    of_heads = link.get("bertviz") == "head"
    hint = _("Point at a token to follow it. The coloured squares switch heads on and off.")
    yield Row([Widget("bertviz"), Caption(hint if of_heads else _("Click a head to enlarge it."))])
    if len(bertviz.layers_that_fit(maps, layer)) < maps.layers:
        yield Caption(
            _("This text is long, so only layer {layer} is drawn. The sidebar changes it.").format(layer=layer)
        )
    yield Document(bertviz.head_view(maps, layer) if of_heads else bertviz.model_view(maps, layer))


def view(link: Link) -> View:
    opened = chosen_model(link, Ability.ATTENTION)
    trace = yield from sentence(link, opened, sites_for(opened.subject))
    kind = choose_attention(link, trace)
    words = link.get("words", then=lambda: following_the_words(link, trace, kind))
    maps = link.work.cached("maps", (trace, kind, words), lambda: AttentionMaps.of(trace, kind, words))
    (layer, head), order = choose_head(link, maps), choose_order(link, maps)
    yield Sidebar([Widget("words")])
    match link.get("view", controls()["view"].choices):  # without the tabs of pictures and speech
        case "grid":
            yield from grid(maps, layer, head, order)
        case "inside":
            require(opened.subject, Ability.LAYERS)
            head, words = (yield from inside(link, trace, kind, layer, head)), False
        case "search":
            layer, head = yield from search(link, maps)
        case "compare":
            yield from comparison(link, opened, trace, maps, (layer, head), words)
        case "corpus":
            yield from many_sentences(link, opened, kind)
        case _:
            yield from in_bertviz(link, maps, layer)
    yield downloads(link, trace, kind, (layer, head), words)


def question() -> str:
    return _("What does each head look at?")


def formula() -> Formula:
    return Formula(
        r"\mathrm{Attention}(Q, K, V) = \mathrm{softmax}\!\left(\frac{QK^\top}{\sqrt{d_k}}\right) V",
        _(
            "Each row of an attention map is one query's softmax, so it sums to 1. A decoder position reads one token "
            "and predicts the next, and its label names both. A bright cell means a large attention weight, which does "
            "not prove that the output depends on that token."
        ),
        ["model.attention:explicit_attention", "model.attention:MultiHeadAttention.attend"],
        twin="model.attention:explicit_attention",
    )
