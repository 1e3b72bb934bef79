"""Every head of a model on one picture or sound."""

from typing import Any

from attnlab.analysis.inside_head import sites_for
from attnlab.analysis.maps import AttentionMaps, Head
from attnlab.figures import style
from attnlab.figures.heads import head_figure
from attnlab.i18n import _
from attnlab.subjects.abilities import Ability
from attnlab.subjects.subject import Subject
from attnlab.topics.media.along_time import Heard, aligning_heads, along_time
from attnlab.topics.media.on_a_picture import alike_positions, how_far, on_the_picture
from attnlab.trace import Media, Site, Trace
from attnlab.views.blocks import Chart, Finding, View
from attnlab.views.controls import only
from attnlab.views.head_grid import choose_order, downloads, grid
from attnlab.views.heads import choose_attention, choose_head
from attnlab.views.inside_head import inside
from attnlab.views.link import Link
from attnlab.views.sentence import sentence
from attnlab.views.source import chosen_model

TABS = {"patches": ("picture", "far", "places", "grid", "inside"), "frames": ("time", "aligning", "grid", "listening")}


def encoder_head(link: Link, model: Subject, trace: Trace, media: Media, layer: int, head: Head) -> View:
    """One layer at a time, since Whisper's encoder has 1,500 positions."""
    site = Site("encoder", min(layer, model.heads["encoder"][0] - 1), "self", "weights")
    one = link.work.cached(
        "encoder",
        (trace, site),
        lambda: AttentionMaps.of(model.retrace(trace, [site]), "encoder"),
        _("Running the model…"),
    )
    weights = one.head(one.first_layer, "mean" if head == "max" else head)
    share = weights[:-1, -1].mean() if media.shape[0] < len(trace.source_tokens) else 0
    finding = _("{head}: the frames with sound give the padding {share:.0%} of their attention.")
    yield Finding(finding.format(head=style.head_title(layer, head), share=share))
    yield Chart(head_figure(one, one.first_layer, head), "encoder_head")


def view(link: Link) -> View:
    opened = chosen_model(link, Ability.ATTENTION, any_source=True)
    model: Any = opened.subject
    trace = yield from sentence(link, opened, sites_for(model))
    kind, media = choose_attention(link, trace), trace.media
    assert media
    maps = link.work.cached("maps", (trace, kind), lambda: AttentionMaps.of(trace, kind))
    (layer, head), order = choose_head(link, maps), choose_order(link, maps)
    match tab := link.get("view", only(link.controls["view"], TABS[media.kind])):
        case "picture":
            yield from on_the_picture(link, maps, media, layer, head)
        case "far":
            yield from how_far(maps, media)
        case "places":
            yield from alike_positions(link, model.positions())
        case "grid":
            yield from grid(maps, layer, head, order)
        case "inside":
            head = yield from inside(link, trace, kind, layer, head)
        case "listening":
            yield from encoder_head(link, model, trace, media, layer, head)
        case _:
            heard = link.work.cached("heard", trace, lambda: Heard.of(trace, media))
            yield from (
                along_time(link, heard, media, layer, head)
                if tab == "time"
                else aligning_heads(heard, model.alignment_heads)
            )
    yield downloads(link, trace, kind, (layer, head))
