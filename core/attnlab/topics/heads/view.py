"""Every head of a model on one sentence."""

from collections.abc import Generator

from attnlab.analysis.inside_head import sites_for
from attnlab.analysis.maps import AttentionMaps
from attnlab.errors import LabError
from attnlab.figures import bertviz
from attnlab.figures.sentences import sentence_html, sentences_html
from attnlab.i18n import _
from attnlab.subjects.abilities import Ability
from attnlab.topics.heads.comparison import comparison
from attnlab.topics.heads.corpus_view import many_sentences
from attnlab.topics.heads.search import chosen_pair, following_the_words, search
from attnlab.trace import Trace
from attnlab.views.blocks import (
    Block,
    Button,
    Caption,
    Columns,
    Document,
    Formula,
    Html,
    Notice,
    Popover,
    Row,
    Sidebar,
    Upload,
    View,
    Widget,
)
from attnlab.views.controls import only
from attnlab.views.head_grid import choose_order, downloads, grid
from attnlab.views.heads import choose_attention, choose_head
from attnlab.views.inside_head import inside
from attnlab.views.link import Link
from attnlab.views.models import require
from attnlab.views.sentence import sentence
from attnlab.views.source import chosen_model

TABS = "grid", "inside", "compare", "corpus", "bertviz"  # without those of pictures and speech


def in_bertviz(link: Link, maps: AttentionMaps, layer: int) -> View:
    of_heads = link.get("bertviz") == "head"
    hint = _("Point at a token to follow it. The coloured squares switch heads on and off.")
    yield Row([Widget("bertviz"), Caption(hint if of_heads else _("Click a head to enlarge it."))])
    if len(bertviz.layers_that_fit(maps, layer)) < maps.layers:
        yield Caption(
            _("This text is long, so only layer {layer} is drawn. The sidebar changes it.").format(layer=layer)
        )
    yield Document(bertviz.head_view(maps, layer) if of_heads else bertviz.model_view(maps, layer))


def _saved_trace(link: Link, name: str) -> Generator[Block, None, Trace]:
    if not link.models.is_given(name):
        yield Sidebar([Button(_("Close this trace"), {"trace": None}, wide=True)])
    trace = link.work.cached("saved trace", name, lambda: link.models.trace(name))
    if not trace.kinds:
        raise LabError(_("{name} has no attention.").format(name=trace.model))
    lines = {_("Model"): trace.model, _("Input"): str(trace.source), _("Output"): trace.target}
    yield Html(
        sentences_html([sentence_html(caption, text[:300], minor=True) for caption, text in lines.items() if text])
    )
    yield from (Notice(note, "warning") for note in trace.notes)
    return trace


def _trace_upload() -> View:
    yield Upload(_("A .npz or .json file"), "trace_file", lambda upload: {"trace": upload})
    yield Caption(
        _("In a notebook, `attnlab.watch(model, ids).save('mine.npz')` writes one from your own PyTorch model.")
    )


def view(link: Link) -> View:
    tabs, opened = list(TABS), None
    if name := link.get("trace"):
        trace = yield from _saved_trace(link, name)
        has_vectors = any(site.name == "q" for site in trace.arrays) and not trace.media
        tabs = ["grid", *["inside"] * has_vectors, "bertviz"]
    else:
        opened = chosen_model(link, Ability.ATTENTION)
        trace = yield from sentence(link, opened, sites_for(opened.subject))
    kind = choose_attention(link, trace)
    words = not (trace.verbatim or trace.media) and link.get(
        "words", then=lambda: following_the_words(link, trace, kind)
    )
    maps = link.work.cached("maps", (trace, kind, words), lambda: AttentionMaps.of(trace, kind, words))
    (layer, head), order = choose_head(link, maps), choose_order(link, maps)
    yield Sidebar([Widget("words")] * (not (trace.verbatim or trace.media)))
    match link.get("view", only(link.controls["view"], tabs)):
        case "grid":
            if pair := chosen_pair(link, maps):
                layer, head = yield from search(link, maps, *pair)
            else:
                yield from grid(maps, layer, head, order)
            yield Columns([[Widget("from_token")], [Widget("to_token")]])
        case "inside":
            if opened:
                require(opened.subject, Ability.LAYERS)
            head, words = (yield from inside(link, trace, kind, layer, head)), False
        case "compare" if opened:
            yield from comparison(link, opened, trace, maps, (layer, head), words)
        case "corpus" if opened:
            yield from many_sentences(link, opened, kind)
        case _:
            yield from in_bertviz(link, maps, layer)
    yield downloads(link, trace, kind, (layer, head), words)
    yield Sidebar([Popover(_("Open a saved trace"), "own_trace", _trace_upload, "upload", wide=True, closes=True)])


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
