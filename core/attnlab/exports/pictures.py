"""Attention as SVG, PDF or PNG, through Matplotlib, which needs no browser."""

import io
import math
import re
import threading
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from attnlab.analysis.maps import AttentionMaps, Head
from attnlab.figures import style
from attnlab.figures.heads import brightest
from attnlab.i18n import _

MOST_LABELS = 60
MOST_VECTOR_CELLS = 30_000  # beyond this, the cells become a bitmap and only the text stays vector
_DEFAULT_FONT = "DejaVu Sans"
_one_figure_at_a_time = threading.Lock()  # Matplotlib is not thread-safe


def picture(maps: AttentionMaps, chosen: tuple[int, Head] | None, extension: str) -> tuple[bytes, list[str]]:
    """A picture of the chosen head, or of all heads, and notes for the user."""
    return rendered(
        partial(_figure, maps, chosen),
        "".join(
            [
                *maps.queries,
                *maps.keys,
                *style.axis_titles(maps),
                _("Weight"),
                style.attention_title(maps.kind),
                style.head_title(0, chosen[1] if chosen else 0),
            ]
        ),
        extension,
    )


def rendered(draw: Callable[[dict[str, Any]], Figure], text: str, extension: str) -> tuple[bytes, list[str]]:
    """`draw` receives Matplotlib text options: fonts that cover `text`, and math parsing turned off."""
    families, notes = fonts_for(text)
    with _one_figure_at_a_time, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # `notes` reports missing glyphs once
        content = io.BytesIO()
        draw({"fontfamily": families, "parse_math": False}).savefig(content, format=extension, dpi=150)
    return content.getvalue(), notes


def formula_picture(latex: str) -> tuple[bytes, float] | None:
    """A PNG, and its height in ems. None for LaTeX that Matplotlib lacks, such as a matrix."""
    size, dots = 20, 300
    known = re.sub(r"\\[bB]igg?[lr]?(?![a-zA-Z])", "", latex)
    with _one_figure_at_a_time, suppress(ValueError, RecursionError):
        (figure := Figure()).text(0, 0, f"${known}$", fontsize=size, math_fontfamily="cm")
        figure.savefig(content := io.BytesIO(), format="png", dpi=dots, bbox_inches="tight", pad_inches=0.03)
        return content.getvalue(), Image.open(content).height / (size * dots / 72)
    return None


def fonts_for(text: str) -> tuple[list[str], list[str]]:
    """Font families, and a note if they lack some character."""
    with _one_figure_at_a_time:
        families, missing = _fonts(text)
        if missing and _add_new_fonts():
            families, missing = _fonts(text)
    note = _("No installed font has {characters}, so boxes stand in the picture. For Chinese, install Noto Sans CJK.")
    return families, [note.format(characters=" ".join(sorted(missing)[:20]))] if missing else []


def _add_new_fonts() -> bool:
    """Matplotlib caches its font list, so it would miss a font that the user installs after reading the note."""
    new = set(font_manager.findSystemFonts()) - {font.fname for font in font_manager.fontManager.ttflist}
    for path in new:
        with suppress(OSError, RuntimeError, ValueError):
            font_manager.fontManager.addfont(path)
    return bool(new)


def _figure(maps: AttentionMaps, chosen: tuple[int, Head] | None, text: dict[str, Any]) -> Figure:
    shown = [chosen] if chosen else maps.all_heads()
    rows, columns = (1, 1) if chosen else (maps.layers, maps.heads)
    most_labels = MOST_LABELS if chosen else MOST_LABELS // 3
    cell, points = (0.32, 12) if chosen else (0.17, 8)
    height, width = (max(8, min(length, most_labels)) * cell + 0.3 for length in maps.weights.shape[2:])
    figure = Figure(figsize=(columns * width + 3.2, rows * height + 1.8), layout="constrained")
    top = brightest(maps, maps.head(*chosen) if chosen else maps.weights.reshape(-1, len(maps.keys)))
    panels = figure.subplots(rows, columns, squeeze=False)
    for index, (axes, (layer, head)) in enumerate(zip(panels.flat, shown, strict=True)):
        weights = maps.head(layer, head)
        mesh = axes.pcolormesh(weights, vmin=0, vmax=top, cmap=style.WEIGHT_SCALE, edgecolors="face", linewidth=0.1)
        mesh.set_rasterized(weights.size * len(shown) > MOST_VECTOR_CELLS)
        axes.invert_yaxis()
        title = ([style.attention_title(maps.kind)] if chosen else []) + [style.head_title(layer, head)]
        axes.set_title("\n".join(title), fontsize=points + 2, **text)
        keys = maps.keys if index // columns == rows - 1 else []
        _label(axes, maps.queries if index % columns == 0 else [], keys, most_labels, {"fontsize": points, **text})
    query_title, key_title = style.axis_titles(maps)
    if not chosen:
        figure.suptitle(style.attention_title(maps.kind), fontsize=14, **text)
    figure.supylabel(query_title, **text)
    figure.supxlabel(key_title, **text)
    figure.colorbar(mesh, ax=panels, aspect=20 * rows).set_label(_("Weight"), **text)
    return figure


def _label(axes: Axes, queries: Sequence[str], keys: Sequence[str], most: int, text: dict[str, Any]) -> None:
    slanted: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    for axis, labels, slant in ((axes.yaxis, queries, {}), (axes.xaxis, keys, slanted)):
        every = max(1, math.ceil(len(labels) / most))
        short = [label if len(label) <= 32 else label[:31] + "…" for label in labels[::every]]
        axis.set_ticks(np.arange(0, len(labels), every) + 0.5, short, **slant, **text)


def _fonts(text: str) -> tuple[list[str], set[str]]:
    """Font families that together cover `text`, and the characters that no font has."""
    families, missing = [], set(text)
    regular = (font for font in font_manager.fontManager.ttflist if font.weight == 400 and font.style == "normal")
    for entry in sorted(
        regular,
        key=lambda font: (
            font.name != _DEFAULT_FONT,
            "Sans" not in font.name,
            not font.name.endswith(" SC"),
            font.name,
        ),
    ):
        if not missing:
            break
        with suppress(OSError, RuntimeError, ValueError):  # a font that FreeType cannot open
            font = font_manager.get_font(entry.fname)
            found = {each for each in missing if font.get_char_index(ord(each))}
            if found and "Last Resort" not in entry.name:  # this font draws a box for every character
                families.append(entry.name)
                missing -= found
    return families, missing
