"""Two text files whose lines are each other's translations."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from attnlab.data.corpus import Pair
from attnlab.data.text import clean, read_lines
from attnlab.errors import LabError
from attnlab.i18n import _


def stream_aligned(source: Path, target: Path, encoding: str = "utf-8-sig") -> Iterator[Pair]:
    """Line i of one file with line i of the other. Blank lines stay, except at the end of a file."""
    lines = zip_longest(read_lines(source, encoding), read_lines(target, encoding))
    given = 0
    for number, (first, second) in enumerate(lines, 1):
        if not any(pair := (clean(first or ""), clean(second or ""))):
            continue
        if first is None or second is None:
            sources, targets = (sum(1 for _line in read_lines(path, encoding)) for path in (source, target))
            raise LabError(
                _("{source} has {sources} lines and {target} has {targets}. They must match line by line.").format(
                    source=source, sources=sources, target=target, targets=targets
                )
            )
        yield from [("", "")] * (number - given - 1)
        yield pair
        given = number
    if not given:
        raise LabError(_("{source} and {target} hold no sentences.").format(source=source, target=target))


def read_aligned(source: Path, target: Path, encoding: str = "utf-8-sig") -> list[Pair]:
    return list(stream_aligned(source, target, encoding))
