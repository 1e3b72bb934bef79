"""Attention over a picture, as SVG, PDF or PNG."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from attnlab.exports.pictures import rendered
from attnlab.figures import style
from attnlab.i18n import _
from attnlab.trace import Array


def overlay_picture(seen: Array, weights: Array, title: str, extension: str) -> tuple[bytes, list[str]]:
    """`weights` is [layer, head, row, column]. Each map has its own scale."""
    (layers, heads, rows, columns), grey = weights.shape, seen.mean(axis=-1, keepdims=True) / 255
    tops = np.quantile(weights, 0.98, axis=(2, 3), keepdims=True).clip(min=1e-30)
    colours = colormaps[style.WEIGHT_SCALE]((weights / tops).clip(max=1))[..., :3].astype(np.float32)
    thinning = 1 + (layers * heads > 16)
    tiles = colours.repeat(len(seen) // rows, axis=2).repeat(seen.shape[1] // columns, axis=3)[
        :, :, ::thinning, ::thinning
    ]
    tiles = style.OVERLAY * tiles + (1 - style.OVERLAY) * grey[::thinning, ::thinning]
    tiles = np.pad(tiles, ((0, 0), (0, 0), (2, 2), (2, 2), (0, 0)), constant_values=1)

    def draw(text: dict[str, Any]) -> Figure:
        figure = Figure(figsize=(max(5.5, heads), max(5.5, layers) + 0.5), layout="constrained")
        axes = figure.subplots()
        axes.imshow(
            np.vstack([np.hstack(list(row)) for row in tiles]).clip(0, 1),
            extent=(-0.5, heads - 0.5, layers - 0.5, -0.5),
        )
        axes.set(xticks=range(heads), yticks=range(layers))
        axes.set_title(title, **text)
        axes.set_xlabel(_("Head"), **text)
        axes.set_ylabel(_("Layer"), **text)
        if layers * heads == 1:
            axes.set_axis_off()
        return figure

    return rendered(draw, title + _("Head") + _("Layer"), extension)
