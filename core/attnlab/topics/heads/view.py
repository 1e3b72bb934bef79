"""Every head of a model on one sentence."""

from dataclasses import dataclass
from typing import Any

from attnlab.analysis.maps import AttentionMaps, Head
from attnlab.analysis.traits import head_traits, strongest_link
from attnlab.figures import bertviz, export, style
from attnlab.figures.heads import grid_figure, grid_order, head_figure
from attnlab.i18n import _
from attnlab.model.attention import MultiHeadAttention, explicit_attention
from attnlab.subjects.abilities import Ability
from attnlab.topics.heads.along_time import Heard, aligning_heads, along_time
from attnlab.topics.heads.comparison import comparison
from attnlab.topics.heads.corpus_view import many_sentences
from attnlab.topics.heads.inside import sites_for
from attnlab.topics.heads.inside_view import inside
from attnlab.topics.heads.on_a_picture import alike_positions, how_far, on_the_picture
from attnlab.topics.heads.search import following_the_words, search
from attnlab.trace import Site, Trace
from attnlab.views.blocks import (
    Caption,
    Chart,
    Columns,
    Control,
    Document,
    Finding,
    Formula,
    Live,
    Row,
    Settings,
    Sidebar,
    View,
)
from attnlab.views.heads import choose_attention, choose_head
from attnlab.views.link import Link
from attnlab.views.models import OpenModel, require
from attnlab.views.sentence import sentence


@dataclass(frozen=True)
class Traits(Live):
    """A table that is computed only when it is opened, since a class of thirty reruns this page at once."""

    maps: AttentionMaps

    def columns(self) -> dict[str, list[Any]]:
        heads = self.maps.all_heads()
        table: dict[str, list[Any]] = {_("Layer"): [each[0] for each in heads], _("Head"): [each[1] for each in heads]}
        return table | {
            style.trait_names()[name]: each.ravel().tolist() for name, each in head_traits(self.maps).items()
        }


@dataclass(frozen=True)
class Download(Live):
    trace: Trace
    shown: export.View


def grid(maps: AttentionMaps, layer: int, head: Head, trait: str | None) -> View:
    weights = maps.head(layer, head)
    query, key = strongest_link(maps, weights)
    finding = _("{head}: “{query}” puts {weight:.0%} of its attention on “{key}”.")
    if head == "max":
        finding = _("{head}: some head gives “{key}” {weight:.0%} from “{query}”. Maxima do not sum to 1.")
    title = style.head_title(layer, head)
    yield Finding(finding.format(head=title, query=maps.queries[query], key=maps.keys[key], weight=weights[query, key]))

    def open_tile(index: int) -> Settings:
        return dict(zip(("layer", "head"), grid_order(maps, trait)[index], strict=True))

    tiles = Chart(grid_figure(maps, (layer, head), trait), "grid", open_tile)
    yield Columns([[tiles], [Chart(head_figure(maps, layer, head), "large_head")]], [4, 5])
    yield Caption(
        _("Click any tile to open it.") + (" " + _("Each map has a colour scale of its own.")) * bool(maps.media)
    )
    yield Traits(maps)


def in_bertviz(link: Link, maps: AttentionMaps, layer: int) -> View:
    of_heads = link.choose("bertviz", {"head": _("Head view"), "model": _("Model view")}, "head") == "head"
    hint = _("Point at a token to follow it. The coloured squares switch heads on and off.")
    yield Row([Control("bertviz"), Caption(hint if of_heads else _("Click a head to enlarge it."))])
    if len(bertviz.layers_that_fit(maps, layer)) < maps.layers:
        yield Caption(
            _("This text is long, so only layer {layer} is drawn. The sidebar changes it.").format(layer=layer)
        )
    yield Document(bertviz.head_view(maps, layer) if of_heads else bertviz.model_view(maps, layer))


def tabs_for(trace: Trace) -> dict[str, str]:
    grid, inside = {"grid": _("All heads")}, {"inside": _("Inside a head")}
    if trace.source_kind == "patches":
        return {"picture": _("On the picture"), "far": _("How far"), "places": _("Positions"), **grid, **inside}
    if trace.source_kind == "frames":
        return {"time": _("Along time"), "aligning": _("Which heads align"), **grid, "listening": _("The encoder")}
    others = {"search": _("Find a head"), "compare": _("Side by side"), "corpus": _("Many sentences")}
    return {**grid, **inside, **others, "bertviz": "BertViz"}


def of_media(
    link: Link, tab: str, opened: OpenModel, trace: Trace, maps: AttentionMaps, head: tuple[int, Head]
) -> View:
    model: Any = opened.subject
    media = trace.media
    assert media
    if tab == "picture":
        yield from on_the_picture(link, maps, media, *head)
    elif tab == "far":
        yield from how_far(maps, media)
    elif tab == "places":
        yield from alike_positions(link, model.positions())
    elif tab == "listening":
        site = Site("encoder", min(head[0], model.heads["encoder"][0] - 1), "self", "weights")
        one = link.cached(
            "encoder",
            (trace, site),
            lambda: AttentionMaps.of(model.retrace(trace, [site]), "encoder"),
            _("Running the model…"),
        )
        weights = one.head(one.first_layer, "mean" if head[1] == "max" else head[1])
        finding = _("{head}: the frames with sound give the padding {share:.0%} of their attention.")
        padded = media.shape[0] < len(trace.source_tokens)
        yield Finding(finding.format(head=style.head_title(*head), share=weights[:-1, -1].mean() * padded))
        yield Chart(head_figure(one, one.first_layer, head[1]), "encoder_head")
    else:
        heard = link.cached("heard", trace, lambda: Heard.of(trace, media))
        yield from (
            along_time(link, heard, media, *head) if tab == "time" else aligning_heads(heard, model.alignment_heads)
        )


def view(link: Link) -> View:
    opened = link.model(Ability.ATTENTION, any_source=True)
    trace = yield from sentence(link, opened, sites_for(opened.subject))
    kind = choose_attention(link, trace)
    words = not trace.media and link.flag("words", False, then=lambda: following_the_words(link, trace, kind))
    maps = link.cached("maps", (trace, kind, words), lambda: AttentionMaps.of(trace, kind, words))
    layer, head = choose_head(link, maps)
    orders = {"layer": _("Layer and head")} | {name: style.trait_names()[name] for name in head_traits(maps)}
    order = link.choose("sort", orders, "layer")
    yield Sidebar([Control("words")])
    tab = link.tab("view", tabs_for(trace))
    if tab == "grid":
        yield from grid(maps, layer, head, None if order == "layer" else order)
    elif tab == "inside":
        require(opened.subject, Ability.LAYERS)
        head, words = (yield from inside(link, trace, kind, layer, head)), False
    elif tab == "search":
        layer, head = yield from search(link, maps)
    elif tab == "compare":
        yield from comparison(link, opened, trace, maps, (layer, head), words)
    elif trace.media:
        yield from of_media(link, tab, opened, trace, maps, (layer, head))
    elif tab == "corpus":
        yield from many_sentences(link, opened, kind)
    else:
        yield from in_bertviz(link, maps, layer)
    yield Sidebar([Download(trace, export.View(kind, (layer, head), words))])


def question() -> str:
    return _("What does each head look at?")


def formula() -> Formula:
    return Formula(
        r"\mathrm{Attention}(Q, K, V) = \mathrm{softmax}\!\left(\frac{QK^\top}{\sqrt{d_k}}\right) V",
        _(
            "Each row of a head is one query's softmax, so it sums to 1. A decoder position reads one token and "
            "predicts the next, and its label names both. A bright cell shows where a head looks, not that the output "
            "depends on it."
        ),
        [explicit_attention, MultiHeadAttention.attend],
        twin=explicit_attention,
    )
