"""Every head on one example, as it forms during training."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from attnlab.analysis.maps import AttentionMaps
from attnlab.analysis.tokens import END, START
from attnlab.figures import style
from attnlab.figures.heads import TILE_GAP, tile_axis, tiled_heatmap
from attnlab.figures.panels import Spec, colour_bar
from attnlab.i18n import _
from attnlab.saved.snapshots import Snapshot

HEIGHT = 400
MOST_TOKEN_LABELS = 30  # along one side; beyond that, the axis names heads or layers
MOST_FRAMES = 60


def spread_evenly(snapshots: Sequence[Snapshot]) -> list[Snapshot]:
    """At most `MOST_FRAMES`, with the first and the last among them."""
    count = min(len(snapshots), MOST_FRAMES)
    return [snapshots[index] for index in np.linspace(0, len(snapshots) - 1, count).round().astype(int)]


def _axis(tiles: int, labels: Sequence[str], start: float, end: float, title: str) -> dict[str, Any]:
    centres = start + (np.arange(len(labels)) + 0.5) * (end - start) / len(labels)
    return tile_axis(tiles, [style.plotly_text(label) for label in labels] * tiles, title) | {
        "tickvals": (np.arange(tiles)[:, None] + centres).ravel().tolist(),
        "tickfont": {"size": 14 if tiles * len(labels) <= 20 else 11},
    }


def snapshot_figure(snapshot: Snapshot, kind: str, frames: Sequence[Snapshot] = ()) -> Spec:
    """Each of `frames` becomes a Plotly frame, named after its step."""
    maps = AttentionMaps.of(snapshot.trace, kind)
    labelled = max(maps.heads * len(maps.keys), maps.layers * len(maps.queries)) <= MOST_TOKEN_LABELS
    top = 0.13 if labelled else TILE_GAP

    def heatmap(each: Snapshot) -> Spec:
        weights = each.trace.attention(kind)
        tiles = list(weights.reshape(-1, *weights.shape[2:]))
        return tiled_heatmap(tiles, maps.heads, top) | colour_bar(_("Weight"))

    layout: Spec = {"height": HEIGHT, "margin": dict.fromkeys("lrtb", 4)}
    if labelled:
        query_title, key_title = style.axis_titles(maps)
        x_axis = _axis(maps.heads, maps.keys, TILE_GAP / 2, 1 - TILE_GAP / 2, key_title)
        if all(len(key.lstrip("·")) == 1 for key in maps.keys if key not in (START, END)):
            # Single characters stand upright, and the wider start and end tokens go on a line below them.
            x_axis["ticktext"] = [(" <br>" if "&lt;" in text else "") + text.lstrip("·") for text in x_axis["ticktext"]]
        else:
            x_axis["tickangle"] = -90
        y_axis = _axis(maps.layers, maps.queries, top, 1, query_title)
        caption = {"yanchor": "bottom", "showarrow": False, "font": {"size": 14}, "borderpad": 0}
        layout["annotations"] = [
            {"x": int(head) + 0.5, "y": layer + top, "text": style.head_title(layer, head), **caption}
            for layer, head in maps.all_heads()
        ]
    else:
        x_axis = tile_axis(maps.heads, [str(head) for head in range(maps.heads)], _("Head"))
        y_axis = tile_axis(maps.layers, [str(layer) for layer in range(maps.layers)], _("Layer"))
    layout |= {"xaxis": x_axis, "yaxis": {**y_axis, "range": [maps.layers, 0]}}
    return {
        "data": [heatmap(snapshot)],
        "layout": layout,
        "frames": [{"name": str(each.step), "data": [heatmap(each)]} for each in frames],
    }
