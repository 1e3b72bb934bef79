"""Two text files whose lines are each other's translations."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from attnlab import counts
from attnlab.data.corpus import Pair
from attnlab.data.text import LONGEST_LINE, clean, read_lines
from attnlab.errors import LabError
from attnlab.i18n import _


def _measure(path: Path, encoding: str, longest: int) -> tuple[int, int]:
    """How many lines it has, and which is the last that holds any text."""
    count = last = 0
    for count, line in enumerate(read_lines(path, encoding, longest), 1):
        if line[:1].isalnum() or clean(line):
            last = count
    return count, last


def stream_aligned(
    source: Path, target: Path, encoding: str = "utf-8-sig", longest: int = LONGEST_LINE
) -> Iterator[Pair]:
    """Line i of one file with line i of the other. Blank lines stay, except at the end of a file.

    Both are checked through before the first pair is given.
    """
    (sources, last_source), (targets, last_target) = (_measure(each, encoding, longest) for each in (source, target))
    if (length := max(last_source, last_target)) > min(sources, targets):
        raise LabError(
            _("{source} has {sources} and {target} has {targets}. They must match line by line.").format(
                source=source, sources=counts.lines(sources), target=target, targets=targets
            )
        )
    if not length:
        raise LabError(_("{source} and {target} hold no sentences.").format(source=source, target=target))
    return islice(
        zip(*(map(clean, read_lines(path, encoding, longest)) for path in (source, target)), strict=False), length
    )


def read_aligned(source: Path, target: Path, encoding: str = "utf-8-sig") -> list[Pair]:
    return list(stream_aligned(source, target, encoding))
