"""A trace as a file, for `attnlab inspect` and for the app's downloads."""

import base64
import html
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from os import PathLike
from pathlib import Path

from attnlab.analysis.maps import AttentionMaps, Head
from attnlab.analysis.traits import most_telling_head
from attnlab.errors import LabError
from attnlab.figures import bertviz, style
from attnlab.i18n import _
from attnlab.outputs import as_csv, output_format, save_output
from attnlab.saved.trace_files import trace_json, trace_npz
from attnlab.trace import Site, Trace

PICTURES = "svg", "pdf", "png"
MEDIA_TYPES = {
    "svg": "image/svg+xml",
    "pdf": "application/pdf",
    "png": "image/png",
    "csv": "text/csv",
    "npz": "application/octet-stream",
    "json": "application/json",
    "html": "text/html",
}


@dataclass(frozen=True)
class View:
    """What a picture, a CSV or an HTML file shows. `.json` and `.npz` always hold the whole trace."""

    attention: str | None = None  # None: cross, or the only kind, in a picture; all kinds elsewhere
    head: tuple[int, Head] | None = None  # None: every head
    words: bool = False


@dataclass(frozen=True)
class Export:
    content: bytes
    notes: Sequence[str] = ()


def export(trace: Trace, extension: str, view: View) -> Export:
    if extension in ("json", "npz"):
        return Export(trace_json(trace) if extension == "json" else trace_npz(trace))
    kinds = [view.attention] if view.attention else trace.kinds
    if not kinds:
        raise LabError(_("{name} has no attention.").format(name=trace.model))
    all_maps = [AttentionMaps.of(trace, kind, view.words) for kind in kinds]
    if extension == "csv":
        return Export(_csv(all_maps, view.head))
    if extension == "html":
        return Export(_html(trace, all_maps[::-1], view.head), font_notes(trace))
    return Export(*_picture(all_maps[-1], view.head, extension))


def save(trace: Trace, path: str | PathLike[str]) -> None:
    extension = output_format(path, MEDIA_TYPES)
    save_output(Path(path), export(trace, extension, View()).content)


def _picture(maps: AttentionMaps, chosen: tuple[int, Head] | None, extension: str) -> tuple[bytes, list[str]]:
    """A heatmap or, for an image model, the class token's attention over the image."""
    from attnlab.exports.overlays import overlay_picture  # Matplotlib takes a second to import
    from attnlab.exports.pictures import picture

    if not maps.media or maps.media.kind != "patches" or maps.media.seen is None:
        return picture(maps, chosen, extension)
    weights, grid = maps.head(*chosen)[None, None] if chosen else maps.weights, maps.media.shape
    title = _("Where the class token looks") + (f" · {style.head_title(*chosen)}" if chosen else "")
    on_patches = weights[:, :, 0, -grid[0] * grid[1] :].reshape(*weights.shape[:2], *grid)
    return overlay_picture(maps.media.seen, on_patches, title, extension)


def notebook_html(trace: Trace) -> str:
    """For each kind of attention: its most telling head as an image, and BertViz for notebooks that run scripts."""
    parts = [f"<p><b>{html.escape(trace.source)}</b><br>{html.escape(trace.target)}</p>"]
    parts += [f"<p>⚠ {html.escape(note)}</p>" for note in trace.notes]
    for kind in trace.kinds[::-1]:
        maps = AttentionMaps.of(trace, kind)
        layer, _head = head = most_telling_head(maps)
        title, image = (
            html.escape(style.attention_title(kind)),
            base64.b64encode(_picture(maps, head, "png")[0]).decode(),
        )
        parts.append(f"<details{' open' if kind == trace.kinds[-1] else ''}><summary>{title}</summary>")
        parts.append(
            f'<img alt="{title}" width="480" src="data:image/png;base64,{image}">{_bertviz(maps, layer)}</details>'
        )
    return "".join(parts)


def _bertviz(maps: AttentionMaps, layer: int) -> str:
    try:
        page, height = bertviz.head_view(maps, layer), 100 + 26 * max(maps.weights.shape[2:])
    except LabError as too_long:
        return f"<p>{html.escape(str(too_long))}</p>"
    return (
        f'<iframe title="BertViz" style="width:100%;border:0" height="{height}" srcdoc="{html.escape(page)}"></iframe>'
    )


def font_notes(trace: Trace) -> list[str]:
    """The missing-font warnings that a picture of `trace` would give."""
    text = trace.source + trace.target
    if max(text, default="") < "\u0250" or not find_spec("matplotlib"):  # Latin needs no check, and no slow import
        return []
    from attnlab.exports.pictures import fonts_for

    return fonts_for(text)[1]


def _csv(all_maps: Sequence[AttentionMaps], chosen: tuple[int, Head] | None) -> bytes:
    rows = (
        (maps.kind, layer, head, query, maps.queries[query], key, maps.keys[key], f"{weight:.7f}")
        for maps in all_maps
        for layer, head in ([chosen] if chosen else maps.all_heads())
        for query, row in enumerate(maps.head(layer, head).tolist())
        for key, weight in enumerate(row)
    )
    return as_csv(["attention", "layer", "head", "query_index", "query", "key_index", "key", "weight"], rows)


def vectors_csv(trace: Trace, kind: str, layer: int, head: int) -> bytes:
    """A row for each token's q, k and v in one head, and a column for each dimension."""
    maps = AttentionMaps.of(trace, kind)
    vectors = {name: trace[Site.of_attention(kind, layer, name)][head].astype(float).round(6) for name in "qkv"}
    rows = (
        (name, at, (maps.queries if name == "q" else maps.keys)[at], *row)
        for name, each in vectors.items()
        for at, row in enumerate(each.tolist())
    )
    width = max(each.shape[1] for each in vectors.values())
    return as_csv(["vector", "position", "token", *map(str, range(width))], rows)


def _html(trace: Trace, all_maps: Sequence[AttentionMaps], chosen: tuple[int, Head] | None) -> bytes:
    parts = [
        '<!doctype html><meta charset="utf-8"><title>Attention Lab</title>',
        "<style>body{font:18px sans-serif;max-width:1050px;margin:2em auto;background:white;color:black}"
        "iframe{width:100%;border:0}svg{max-width:100%;height:auto}</style>",
        f"<h1>{html.escape(trace.source)}</h1><p>{html.escape(trace.target)}</p>",
        *(f"<p>{html.escape(note)}</p>" for note in (_("Model: {name}").format(name=trace.model), *trace.notes)),
    ]
    for maps in all_maps:
        svg = _picture(maps, chosen, "svg")[0].decode()
        parts.append(f"<h2>{html.escape(style.attention_title(maps.kind))}</h2>")
        parts.append(_bertviz(maps, chosen[0] if chosen else maps.layers - 1))
        parts.append(svg[svg.index("<svg") :])
    return "\n".join(parts).encode()
