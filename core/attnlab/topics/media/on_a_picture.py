"""The tabs for a model that reads patches."""

import base64
import io
from collections.abc import Sequence

import numpy as np

from attnlab.analysis.maps import AttentionMaps, Head
from attnlab.analysis.places import mean_distance, patch_distances, rollout
from attnlab.analysis.vectors import cosines
from attnlab.figures import style
from attnlab.figures.heads import tile_targets
from attnlab.figures.panels import Panel, Spec, axis, bold, colour_bar, dots, grid_of_panels, heatmap, label_axis, line
from attnlab.i18n import _
from attnlab.trace import Array, Media
from attnlab.views.blocks import Button, Caption, Chart, Columns, File, Finding, Html, Row, Values, View, Widget
from attnlab.views.controls import numbers
from attnlab.views.link import Link

IN_A_ROW = 30  # patches


def _address(picture: Array) -> str:
    from PIL import Image

    Image.fromarray(picture).save(content := io.BytesIO(), "JPEG", quality=90)
    return "data:image/jpeg;base64," + base64.b64encode(content.getvalue()).decode()


def patches_figure(
    grid: Sequence[int], title: str, cells: Spec, chosen: int | None, picture: Array | None = None
) -> Spec:
    """`cells` lies over the picture. A click's index is a patch's."""
    rows, columns = grid
    places = [divmod(at, columns) for at in range(rows * columns)]
    hover = [f"{row},{column}: {value:.3f}" for (row, column), value in zip(places, np.ravel(cells["z"]), strict=True)]
    hidden = {"visible": False, "constrain": "domain"}
    panel = Panel(
        bold(title),
        {**hidden, "range": [0, columns], "constraintoward": "left"},
        {**hidden, "range": [rows, 0], "scaleanchor": "x"},
    )
    layout: Spec = grid_of_panels([panel], 1, 340) | {"hovermode": "closest", "dragmode": False, "shapes": []}
    if picture is not None:
        whole = {"x": 0, "y": 0, "sizex": columns, "sizey": rows, "xref": "x", "yref": "y", "sizing": "stretch"}
        layout["images"] = [{"source": _address(picture), "layer": "below", **whole}]
    if chosen is not None:
        row, column = places[chosen]
        corners = {"x0": column, "x1": column + 1, "y0": row, "y1": row + 1}
        layout["shapes"] = [{"type": "rect", "line": {"color": style.ACCENT, "width": 4}, **corners}]
    placed = cells | {"x0": 0.5, "y0": 0.5, "hoverinfo": "skip", "hovertemplate": None}
    return {"data": [placed, tile_targets(places, hover, 0)], "layout": layout}


def sentence_of_patches(media: Media, chosen: int | None) -> str:
    """Some of them in a row, as the model reads them."""
    rows, columns = media.shape
    first = max(0, min(rows * columns - IN_A_ROW, (chosen or 0) - IN_A_ROW // 2))
    cells = (
        f'<i style="background-position:{-26 * (at % columns)}px {-26 * (at // columns)}px;'
        f'outline:{3 * (at == chosen)}px solid {style.ACCENT}"></i>'
        for at in range(first, min(rows * columns, first + IN_A_ROW))
    )
    assert media.seen is not None
    css = (
        ".patches {display:flex; gap:3px; align-items:center; overflow:hidden; padding:3px; white-space:nowrap}"
        f".patches i {{flex:none; width:26px; height:26px; background:url({_address(media.seen)});"
        f"background-size:{26 * columns}px {26 * rows}px}}"
    )
    gap = "…" if first else ""
    return f'<style>{css}</style><div class="patches sentences"><b>[CLS]</b>{gap}{"".join(cells)}…</div>'


def on_the_picture(link: Link, maps: AttentionMaps, media: Media, layer: int, head: Head) -> View:
    count = int(np.prod(media.shape))
    extra, rolled = len(maps.keys) - count, link.get("rollout")
    query = link.get("patch", dict(enumerate(maps.queries)))
    weights = rollout(maps.weights[: layer + 1])[query] if rolled else maps.head(layer, head)[query]
    chosen, on_patches = query - extra if query >= extra else None, weights[extra:].reshape(media.shape).astype(float)
    source = _("Rollout up to layer {layer}").format(layer=layer) if rolled else style.head_title(layer, head)
    asker = _("the patch at {place}").format(place=maps.queries[query]) if chosen is not None else _("the class token")
    finding = _("{head}: {asker} gives {top:.0%} of its attention to its top ten of the {count} patches.")
    yield Finding(finding.format(head=source, asker=asker, top=np.sort(on_patches, axis=None)[-10:].sum(), count=count))

    def choose(index: int) -> Values:
        return {"patch": index + extra}

    others = np.delete(on_patches, chosen) if rolled and chosen is not None else on_patches  # half stays put in rollout
    cut = heatmap(1, on_patches.round(4), opacity=0)
    lit = heatmap(1, on_patches.round(5), opacity=style.OVERLAY, zmax=float(np.quantile(others, 0.98)) or 1.0)
    left = patches_figure(media.shape, _("What the model sees: click a patch"), cut, chosen, media.seen)
    for way, size in zip("xy", media.shape[::-1], strict=True):
        lines = (
            {f"{way}0": at, f"{way}1": at, f"{'yx'[way == 'y']}0": 0, f"{'yx'[way == 'y']}1": media.shape[way == "y"]}
            for at in range(size)
        )
        left["layout"]["shapes"] += [
            {"type": "line", "line": {"color": "#ffffff88", "width": 1}, **each} for each in lines
        ]
    right = patches_figure(media.shape, _("Where it looks: yellow is most"), lit, chosen, media.seen)
    yield Columns([[Chart(left, "patches", choose)], [Chart(right, "spotlight", choose)]])
    yield Html(sentence_of_patches(media, chosen))

    def saved() -> bytes:
        from attnlab.exports.overlays import overlay_picture

        assert media.seen is not None
        return overlay_picture(media.seen, on_patches[None, None], f"{source} · {asker}", "png")[0]

    yield Row(
        [
            File(_("This picture"), "attention-on-picture.png", saved),
            Button(_("Back to the class token"), {"patch": 0}, disabled=not query),
            Widget("rollout"),
        ]
    )
    note = _(
        "The picture is cut into {count} patches, which the model reads as a sequence of tokens. An extra first token, "
        "[CLS], represents the whole picture. Each map has its own colour scale. Many heads put their weight on a few "
        "empty patches, as heads on text do on the first token."
    )
    yield Caption(note.format(count=count))


def how_far(maps: AttentionMaps, media: Media) -> View:
    distances, even = mean_distance(maps.weights, media.shape), float(patch_distances(media.shape).mean())
    finding = _(
        "The heads' mean attention distance is {near:.1f} to {far:.1f} patches in the first layer, and {low:.1f} to "
        "{high:.1f} in the last."
    )
    first, last = distances[0], distances[-1]
    yield Finding(finding.format(near=first.min(), far=first.max(), low=last.min(), high=last.max()))
    layers = list(range(maps.layers))
    traces = [
        dots(1, layers, each.round(2), style.head_colour(head), _("Head {head}").format(head=head))
        for head, each in enumerate(distances.T)
    ]
    traces.append(line(1, [0, layers[-1]], [even] * 2, style.MUTED, _("Even attention"), "dot", showlegend=True))
    panel = Panel(
        bold(_("How far each head looks, in patches")),
        label_axis(list(map(str, layers)), _("Layer")),
        axis(rangemode="tozero"),
    )
    yield Chart(
        {"data": traces, "layout": grid_of_panels([panel], 1, 380) | {"legend": {"x": 1, "xanchor": "right", "y": 0}}},
        "distances",
    )
    yield Caption(
        _(
            "A convolutional network's first layer sees only nearby pixels. Attention can reach any patch from the "
            "first layer."
        )
    )


def alike_positions(link: Link, table: Array) -> View:
    side = round(len(table) ** 0.5)
    chosen = link.get("place", numbers(range(side * side)), (side // 3) * (side + 1))
    likeness, (row, column) = cosines(table[chosen][None], table)[0].reshape(side, side), divmod(chosen, side)
    away = patch_distances((side, side))[chosen].reshape(side, side)
    finding = _(
        "The embedding of position {row},{column} has a mean cosine of {near:.2f} with its neighbours, and {far:.2f} "
        "with the farther half of the positions."
    )
    yield Finding(
        finding.format(
            row=row, column=column, near=likeness[away == 1].mean(), far=likeness[away > np.median(away)].mean()
        )
    )
    cells = heatmap(1, likeness.astype(float).round(3), 1, **colour_bar(_("Cosine")))
    yield Chart(
        patches_figure((side, side), _("Learned positions: click one"), cells, chosen),
        "alike",
        lambda index: {"place": index},
    )
    yield Caption(
        _(
            "The model reads the patches as a flat sequence, with no rows or columns. Its position embeddings learned "
            "the grid in training."
        )
    )
