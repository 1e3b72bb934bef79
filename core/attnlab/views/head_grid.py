"""What Heads shows of any source, be it text, a picture or a sound: the grid of heads, and the downloads."""

from dataclasses import replace
from functools import partial

from attnlab.analysis.maps import AttentionMaps, Head
from attnlab.analysis.traits import head_traits, strongest_link
from attnlab.exports import traces as export
from attnlab.figures import style
from attnlab.figures.heads import grid_figure, grid_order, head_figure
from attnlab.i18n import _
from attnlab.trace import Trace
from attnlab.views.blocks import (
    Block,
    Caption,
    Chart,
    Columns,
    File,
    Finding,
    Folded,
    Notice,
    Popover,
    Row,
    Sidebar,
    Table,
    Values,
    View,
    Widget,
)
from attnlab.views.controls import WHOLE, Buttons, Clicked, Controls, Menu, only
from attnlab.views.heads import attention_control
from attnlab.views.link import Link

MOST_WEIGHTS_AS_TEXT = 3_000_000


def grid_controls() -> Controls:
    of_a_head = "model", "trace", "attention"
    slides = dict.fromkeys(("project", "compare", "mix", "join", "dimension", WHOLE), "")
    return {
        **attention_control(),
        "layer": Menu(_("Layer"), place="half", of=of_a_head),
        "head": Menu(_("Head"), place="half", of=of_a_head),
        "sort": Menu(_("Sort the grid by"), {"layer": _("Layer and head")} | style.trait_names()),
        "token": Menu(_("Token"), place="inline", labelled=False, of=("text", "media", "trace", "attention")),
        "slide": Clicked(choices=slides),
        "dimension": Menu(_("Dimension"), place="inline", of=("model",), always=False, width=130),
        "saved": Buttons(_("What to save"), {"one": _("The open head"), "all": _("All heads")}, place="inline"),
    }


def choose_order(link: Link, maps: AttentionMaps) -> str | None:
    """The trait that sorts the grid, if any."""
    order = link.get("sort", only(link.controls["sort"], ["layer", *head_traits(maps)]))
    return None if order == "layer" else order


def _traits(maps: AttentionMaps) -> View:
    """Computed only while it is open, since a class of thirty reruns this page at once."""
    layers, heads = zip(*maps.all_heads(), strict=True)
    traits = {style.trait_names()[name]: each.ravel().tolist() for name, each in head_traits(maps).items()}
    yield Table({_("Layer"): list(layers), _("Head"): list(heads), **traits})
    yield Caption(
        _(
            "Each is the mean weight that a query gives to that key, on this sentence. The sentence end is the"
            " end token and the full stop before it. Entropy is 0 when each query looks at one key. Cross "
            "attention has no previous, next or own token, because its keys lie in the other sentence."
        )
    )


def grid(maps: AttentionMaps, layer: int, head: Head, trait: str | None) -> View:
    weights = maps.head(layer, head)
    query, key = strongest_link(maps, weights)
    finding = _("{head}: “{query}” puts {weight:.0%} of its attention on “{key}”.")
    if head == "max":
        finding = _(
            "{head}: in one head, “{query}” puts {weight:.0%} of its attention on “{key}”. A row of maxima need not "
            "sum to 1."
        )
    title = style.head_title(layer, head, maps.kind)
    yield Finding(finding.format(head=title, query=maps.queries[query], key=maps.keys[key], weight=weights[query, key]))

    def open_tile(index: int) -> Values:
        return dict(zip(("layer", "head"), grid_order(maps, trait)[index], strict=True))

    tiles = Chart(grid_figure(maps, (layer, head), trait), "grid", open_tile)
    yield Columns([[tiles], [Chart(head_figure(maps, layer, head), "large_head")]], [4, 5])
    hint = _("Click any tile to open it.")
    yield Caption(hint + " " + _("Each map has a colour scale of its own.") if maps.media else hint)
    yield Folded(_("The traits of every head"), "traits", partial(_traits, maps))


def _files(link: Link, trace: Trace, shown: export.View) -> View:
    if everything := link.get("saved") == "all":
        shown = replace(shown, head=None)
    yield Widget("saved")
    name = "-".join(map(str, ["attention", shown.attention, *(shown.head or ())]))
    weights = sum(each.size for site, each in trace.arrays.items() if site.name == "weights")
    too_large = [] if weights <= MOST_WEIGHTS_AS_TEXT else ["json", "csv"] if everything else ["json"]

    def content(extension: str) -> bytes:
        return export.export(trace, extension, shown).content

    def button(kind: str) -> File:
        chart = ("grid" if everything else "large_head") if kind in export.PICTURES else ""
        printed, make = bool(chart) or kind == "html", partial(content, kind)
        return File(kind.upper(), f"{name}.{kind}", make, printed, chart, icon=None, disabled=kind in too_large)

    yield Row(list(map(button, export.MEDIA_TYPES)))
    if too_large:
        yield Caption(_("{count:,} weights are too many for a text file. NPZ holds them all.").format(count=weights))
    yield from (Notice(note, "warning") for note in export.font_notes(trace))
    yield Caption(_("HTML opens offline and includes BertViz. NPZ and JSON always hold the whole trace."))


def downloads(link: Link, trace: Trace, kind: str, head: tuple[int, Head], words: bool = False) -> Block:
    files = partial(_files, link, trace, export.View(kind, head, words))
    return Sidebar([Popover(_("Download"), "saving", files, "download", wide=True)])
