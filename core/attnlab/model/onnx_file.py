"""An ONNX graph as bytes. The numbers are those of the fields in onnx.proto.

The package `onnx` writes the same, but importing it would double the time of `attnlab translate`.
"""

import struct
from collections.abc import Mapping, Sequence

from attnlab.trace import Array

_OPSET, _FILE_VERSION = 23, 11  # the first that have the operator Attention
_FLOAT, _INTEGER = 1, 2
Field = tuple[int, int | float | str | bytes]


def _varint(number: int) -> bytes:
    number %= 2**64
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _message(*fields: Field) -> bytes:
    parts = []
    for number, value in fields:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value)]
        elif isinstance(value, float):
            parts += [_varint(number << 3 | 5), struct.pack("<f", value)]
        else:
            content = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(content)), content]
    return b"".join(parts)


class GraphFile:
    """Each method adds one value, of float32, and returns its name."""

    def __init__(self) -> None:
        self._fields: list[Field] = []

    def _new_name(self) -> str:
        return f"v{len(self._fields)}"

    def input(self, shape: Sequence[int | None]) -> str:
        axes = _message(*((1, _message((1, each)) if each else b"") for each in shape))
        kind = _message((1, _message((1, _FLOAT), (2, axes))))
        self._fields.append((11, _message((1, name := self._new_name()), (2, kind))))
        return name

    def constant(self, array: Array) -> str:
        axes, name, numbers = ((1, each) for each in array.shape), self._new_name(), array.astype("<f4", copy=False)
        self._fields.append((5, _message(*axes, (2, _FLOAT), (8, name), (9, numbers.tobytes()))))
        return name

    def node(self, operator: str, inputs: Sequence[str], attributes: Mapping[str, int | float]) -> str:
        fields: list[Field] = [*((1, each) for each in inputs), (2, name := self._new_name()), (4, operator)]
        for key, value in attributes.items():
            place, kind = (2, _FLOAT) if isinstance(value, float) else (3, _INTEGER)
            fields.append((5, _message((1, key), (place, value), (20, kind))))
        self._fields.append((1, _message(*fields)))
        return name

    def content(self, outputs: Sequence[str]) -> bytes:
        graph = _message(*self._fields, (2, "pass"), *((12, _message((1, each))) for each in outputs))
        return _message((1, _FILE_VERSION), (7, graph), (8, _message((2, _OPSET))))
