"""A trace as a `.json` or `.npz` file, and back."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.storage import check_version, damaged, read_versioned, require_path
from attnlab.trace import ATTENTIONS, Array, Media, Trace, arrays_of

FORMAT, VERSION = "attnlab-trace", 3
_FIELDS = ("model", "source", "target", "source_tokens", "target_tokens", "next_tokens")


def _header(trace: Trace) -> dict[str, Any]:
    header = {"format": FORMAT, "version": VERSION, **{name: getattr(trace, name) for name in (*_FIELDS, "notes")}}
    shape = trace.media.shape if trace.media else ()
    return header | {"source": str(trace.source), "source_kind": trace.source_kind, "source_shape": shape}


def trace_json(trace: Trace) -> bytes:
    attention = {kind: trace.attention(kind).astype(float).round(7).tolist() for kind in trace.kinds}
    return json.dumps({**_header(trace), "attention": attention}, ensure_ascii=False).encode()


def trace_npz(trace: Trace) -> bytes:
    content, arrays = io.BytesIO(), _header(trace)
    arrays.update({kind: trace.attention(kind) for kind in trace.kinds})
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
                header = {name: arrays[name].tolist() for name in arrays if name not in ATTENTIONS}
                return _trace(check_version(header, path, FORMAT, VERSION), arrays)
    except LabError:
        raise
    except (OSError, EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile, zlib.error) as error:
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
    _require_shapes(weights, *(len(fields[f"{side}_tokens"]) for side in ("source", "target", "next")))
    layers, arrays = arrays_of(weights)
    source_kind = header["source_kind"] if header["version"] >= 3 else "text"
    media = None if source_kind == "text" else Media(source_kind, tuple(map(int, header["source_shape"])))
    if media and (
        len(media.shape) != {"patches": 2, "frames": 1}[media.kind]
        or not 0 < np.prod(media.shape) <= len(fields["source_tokens"])
    ):
        raise ValueError(_("its source_shape does not fit its labels"))
    return Trace(**fields, layers=layers, arrays=arrays, notes=tuple(header["notes"]), media=media)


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
