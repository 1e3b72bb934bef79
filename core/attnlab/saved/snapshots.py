"""What a run records for display at each validation: a few outputs, and every head on one fixed example."""

import base64
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from attnlab.saved.metrics import Row, read_rows
from attnlab.trace import Trace, arrays_of

_LEVELS = 255  # one byte per weight is precise enough for a colour scale


@dataclass(frozen=True)
class Sample:
    source: str
    reference: str
    output_tokens: list[str]
    reference_tokens: list[str]


@dataclass(frozen=True)
class Snapshot:
    step: int
    samples: list[Sample]
    trace: Trace  # of the first sample, with the decoder reading its reference


def pack_trace(trace: Trace) -> dict[str, Any]:
    levels = {kind: np.nan_to_num(trace.attention(kind) * _LEVELS).round().astype(np.uint8) for kind in trace.kinds}
    return {
        "source_tokens": trace.source_tokens,
        "target_tokens": trace.target_tokens,
        "next_tokens": trace.next_tokens,
        "attention": {
            kind: {"shape": array.shape, "bytes": base64.b64encode(array.tobytes()).decode()}
            for kind, array in levels.items()
        },
    }


def _unpack(row: Row) -> Snapshot:
    samples = [Sample(**sample) for sample in row["samples"]]
    attention = {
        kind: np.frombuffer(base64.b64decode(each["bytes"]), np.uint8).reshape(each["shape"]) / np.float32(_LEVELS)
        for kind, each in row["attention"].items()
    }
    tokens = row["source_tokens"], row["target_tokens"], row["next_tokens"]
    trace = Trace("", samples[0].source, samples[0].reference, *tokens, *arrays_of(attention))
    return Snapshot(row["step"], samples, trace)


def read_snapshots(path: Path) -> list[Snapshot]:
    return [_unpack(row) for row in read_rows(path, "snapshot")]
