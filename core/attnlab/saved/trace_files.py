"""A trace as a `.json` or `.npz` file, and back."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.storage import check_version, damaged, read_versioned, require_path
from attnlab.trace import ATTENTIONS, Array, Media, Site, Trace, arrays_of

FORMAT, VERSION = "attnlab-trace", 3
_FIELDS = ("model", "source", "target", "source_tokens", "target_tokens", "next_tokens")
_VECTORS = "q", "k", "v", "scale", "mask", "bias", "head_output"


def _header(trace: Trace) -> dict[str, Any]:
    header = {"format": FORMAT, "version": VERSION, **{name: getattr(trace, name) for name in (*_FIELDS, "notes")}}
    shape = trace.media.shape if trace.media else ()
    return header | {
        "source": str(trace.source),
        "source_kind": trace.source_kind,
        "source_shape": shape,
        "verbatim": trace.verbatim,
    }


def trace_json(trace: Trace) -> bytes:
    attention = {kind: trace.attention(kind).astype(float).round(7).tolist() for kind in trace.kinds}
    return json.dumps({**_header(trace), "attention": attention}, ensure_ascii=False).encode()


def _vector_sites(trace: Trace) -> dict[str, Site]:
    """By their names in a file, such as decoder.0.q."""
    places = ((kind, layer) for kind in trace.kinds for layer in range(len(trace.attention(kind))))
    return {
        f"{kind}.{layer}.{name}": Site.of_attention(kind, layer, name) for kind, layer in places for name in _VECTORS
    }


def _with_vectors(trace: Trace, stored: Mapping[str, Array]) -> Trace:
    arrays = {site: stored[key] for key, site in _vector_sites(trace).items() if key in stored}
    for site in (each for each in arrays if each.name == "q"):
        heads, queries, keys = trace[replace(site, name="weights")].shape
        found = {name: arrays.get(replace(site, name=name), np.zeros((0, 0))) for name in _VECTORS}
        d_k, d_v = found["q"].shape[-1:], found["v"].shape[-1:]
        shapes = {"q": [(heads, queries, *d_k)], "k": [(heads, keys, *d_k)], "v": [(heads, keys, *d_v)], "scale": [()]}
        shapes |= {"head_output": [(heads, queries, *d_v)], "mask": [(heads, queries, keys), (1, queries, keys)]}
        shapes |= {"bias": [(heads, queries, keys), (0, 0)]}
        if any(each.shape not in shapes[name] or each.dtype.kind not in "fb" for name, each in found.items()):
            raise ValueError(_("its q, k and v do not fit its weights"))
    return replace(trace, arrays={**trace.arrays, **arrays})


def trace_npz(trace: Trace) -> bytes:
    content, arrays = io.BytesIO(), _header(trace)
    arrays.update({kind: trace.attention(kind) for kind in trace.kinds})
    if trace.verbatim:  # no model of the lab's can compute these again
        arrays |= {key: trace[site] for key, site in _vector_sites(trace).items() if site in trace.arrays}
    np.savez_compressed(content, **arrays)
    return content.getvalue()


def read_trace(file: str | PathLike[str]) -> Trace:
    require_path(file)
    path = Path(file)
    try:
        if path.suffix.lower() == ".json":
            stored = read_versioned(path, FORMAT, VERSION)
            return _trace(stored, stored["attention"])
        if path.suffix.lower() == ".npz":
            with np.load(path) as arrays:
                header = {name: arrays[name].tolist() for name in arrays if name.partition(".")[0] not in ATTENTIONS}
                return _with_vectors(_trace(check_version(header, path, FORMAT, VERSION), arrays), arrays)
    except LabError:
        raise
    except (OSError, EOFError, KeyError, TypeError, ValueError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise damaged(path, error) from error
    raise LabError(_("{path} is not a trace. Give a .json or .npz file.").format(path=path))


def _trace(header: Mapping[str, Any], attention: Mapping[str, Any]) -> Trace:
    kinds = [kind for kind in ATTENTIONS if kind in attention]
    if header["version"] == 1:
        kinds = list(ATTENTIONS)
    fields = {name: header[name] for name in _FIELDS}
    for name, value in {**fields, "notes": header["notes"]}.items():
        texts = value if name.endswith(("tokens", "notes")) else [value]
        if not isinstance(texts, list) or not all(isinstance(each, str) for each in texts):
            raise ValueError(_("its {name} must be text").format(name=name))
    weights = {kind: np.asarray(attention[kind], dtype=np.float32) for kind in kinds}
    verbatim = bool(header.get("verbatim"))  # then nothing says what it predicted
    _require_shapes(
        weights, *(len(fields[f"{side}_tokens"]) for side in ("source", "target", "target" if verbatim else "next"))
    )
    layers, arrays = arrays_of(weights)
    source_kind = header["source_kind"] if header["version"] >= 3 else "text"
    media = None if source_kind == "text" else Media(source_kind, tuple(map(int, header["source_shape"])))
    if media and (
        len(media.shape) != {"patches": 2, "frames": 1}[media.kind]
        or not 0 < np.prod(media.shape) <= len(fields["source_tokens"])
    ):
        raise ValueError(_("its source_shape does not fit its labels"))
    return Trace(**fields, layers=layers, arrays=arrays, notes=tuple(header["notes"]), media=media, verbatim=verbatim)


def _require_shapes(weights: Mapping[str, Array], source: int, target: int, predicted: int) -> None:
    for kind, each in weights.items():
        queries, keys = {"encoder": (source, source), "decoder": (target, target), "cross": (target, source)}[kind]
        if each.shape[2:] != (queries, keys) or not each.size:
            message = _(
                "its {kind} weights have the shape {shape}, but its labels give {queries} queries and {keys} keys"
            )
            raise ValueError(message.format(kind=kind, shape=each.shape, queries=queries, keys=keys))
    if predicted > (target or source) or ("cross" in weights and predicted != target):
        raise ValueError(_("its next_tokens do not line up with its other labels"))
