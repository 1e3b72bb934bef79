"""A survey of heads as a figure for print: a panel for each trait, and a dot with its interval for each head."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from attnlab.exports.pictures import rendered
from attnlab.figures import style
from attnlab.i18n import _
from attnlab.trace import Array


def survey_picture(
    traits: Mapping[str, Mapping[str, Array]], diagonal: Array | None, title: str, extension: str
) -> bytes:
    note = _("Each dot is one head, grouped by layer. Its line is the 95% confidence interval over sentences.")

    def draw(text: dict[str, Any]) -> Figure:
        columns = max(map(len, traits.values()))
        figure = Figure(figsize=(2.7 * columns, 2.3 * len(traits) + 0.4), layout="constrained")
        for row, (kind, found) in enumerate(traits.items()):
            for column, (name, (mean, low, high)) in enumerate(found.items()):
                axes = figure.add_subplot(len(traits), columns, row * columns + column + 1)
                layers, heads = mean.shape
                for head in range(heads):
                    x = np.arange(layers) + 0.7 * ((head + 0.5) / heads - 0.5)
                    axes.vlines(x, low[:, head], high[:, head], style.head_colour(head), linewidth=1)
                    axes.plot(
                        x,
                        mean[:, head],
                        "o",
                        color=style.head_colour(head),
                        markersize=3,
                        clip_on=False,
                        label=str(head),
                    )
                if name.startswith("aer") and diagonal is not None:
                    axes.axhline(diagonal[0], color="black", linestyle=":", linewidth=1)
                    axes.text(layers - 0.5, diagonal[0], _("diagonal"), ha="right", va="bottom", fontsize=7, **text)
                axes.set_title(style.trait_names()[name], fontsize=9, **text)
                axes.set_xlabel(_("Layer"), fontsize=8, **text)
                axes.set_ylabel(style.attention_title(kind) if not column else "", fontsize=9, **text)
                axes.set(xticks=range(0, layers, 1 + layers // 13), ylim=(0, None if name == "entropy" else 1))
                axes.tick_params(labelsize=7)
                axes.spines[["top", "right"]].set_visible(False)
        legend = figure.legend(
            *axes.get_legend_handles_labels(), loc="outside right center", frameon=False, fontsize=8, title=_("Head")
        )
        legend.get_title().set(**text)
        figure.supxlabel(note, fontsize=8, **text)
        figure.suptitle(title, fontsize=11, **text)
        return figure

    words = [
        note,
        title,
        _("Layer"),
        _("Head"),
        _("diagonal"),
        *style.trait_names().values(),
        *map(style.attention_title, traits),
    ]
    return rendered(draw, "".join(words), extension)[0]
