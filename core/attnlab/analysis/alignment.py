"""Cross attention as a word aligner, scored against people's alignments (Och and Ney 2003; Chen et al. 2020)."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from attnlab import counts
from attnlab.analysis.bootstrap import interval, resamples
from attnlab.data.corpus import Pair
from attnlab.data.text import WORD_START
from attnlab.errors import LabError
from attnlab.i18n import _, joined
from attnlab.trace import Array, Trace

WAYS = ("predicted", "read")  # a decoder position stands for the word that it predicts, or the one that it reads
Links = dict[tuple[int, int], bool]  # (source word, target word), to whether the link is sure
_LINK = re.compile(r"(\d+)([-?pP])(\d+)")
MOST_OUT_OF_RANGE = 0.005  # share of links out of range. A few are typos; more means mismatched files
_SPECIAL_TOKENS = ("<s>", "</s>", "<pad>")


def _links(line: str, number: int, name: object) -> Links:
    links: Links = {}
    for item in re.sub(r"\s*[-–−]\s*", "-", line).replace(",", " ").replace(";", " ").replace('"', " ").split():
        if not (found := _LINK.fullmatch(item)):
            message = _("Line {number} of {name} has “{item}”. A link is written 3-4, or 3?4 if it is only possible.")
            raise LabError(message.format(number=number, name=name, item=item[:40]))
        pair = int(found[1]), int(found[3])
        links[pair] = links.get(pair, False) or found[2] == "-"
    return links


def read_links(lines: Iterable[str], name: object, pairs: Sequence[Pair]) -> tuple[list[Links], list[str]]:
    """Returns each pair's links, and notes. Detects links that are target-first or that count from 1."""
    read = [(number, _links(line, number, name)) for number, line in enumerate(lines, 1)]
    while len(read) > len(pairs) and not read[-1][1]:
        read.pop()
    if len(read) != len(pairs) and len(read := [each for each in read if each[1]]) != len(pairs):
        message = _("{name} has {lines} of links, for {count}. They must match line by line.")
        raise LabError(message.format(name=name, lines=counts.lines(len(read)), count=counts.pairs(len(pairs))))
    sizes, every = (
        [[len(side.split()) for side in pair] for pair in pairs],
        [link for _n, links in read for link in links],
    )
    if not any(sure for _number, links in read for sure in links.values()):
        raise LabError(_("{name} holds no sure links, such as 0-0.").format(name=name))
    base = min(1, *map(min, every))

    def fitted(way: int) -> tuple[list[Links], list[tuple[int, str, list[int]]]]:
        """Each pair's in-range links, and (line number, text, sentence lengths) for each out-of-range link."""
        inside, outside = [Links() for _pair in pairs], []
        for (number, links), size, kept in zip(read, sizes, inside, strict=True):
            for link, sure in links.items():
                source, target = (each - base for each in link[::way])
                if source < size[0] and target < size[1]:
                    kept[source, target] = sure
                else:
                    outside.append((number, "{}-{}".format(*link), size))
        return inside, outside

    way = min((1, -1), key=lambda way: len(fitted(way)[1]))
    found, strays = fitted(way)
    notes = [_("The links fit only with the target's word first, so they were turned round.")] if way < 0 else []
    notes += [_("No link has a 0, so words were taken to count from 1.")] if base else []
    if strays:
        number, link, (sources, targets) = strays[0]
        fault = _("Line {number} of {name} has the link {link}, but that pair has {sources} and {targets} words.")
        fault = fault.format(number=number, name=name, link=link, sources=sources, targets=targets)
        if len(strays) > MOST_OUT_OF_RANGE * len(every):
            raise LabError(fault, _("Words are what lies between spaces, so use the text that was aligned."))
        notes.append(joined(fault, _("Such links are left out: {count}.").format(count=len(strays))))
    return found, notes


def _membership(tokens: Sequence[str], words: int) -> Array:
    """[word, piece] for the last `words` words, which leaves out T5's prefix. Special tokens are in no word."""
    real = np.array([token not in _SPECIAL_TOKENS for token in tokens])
    starts = np.array([token.startswith(WORD_START) for token in tokens]) | (np.arange(len(tokens)) == real.argmax())
    numbers = np.cumsum(starts & real) - 1
    if numbers[-1] + 1 < words:
        raise LabError(_("This model's tokens do not follow the spaces in: {text}").format(text="".join(tokens)))
    return (numbers - (numbers[-1] + 1 - words) == np.arange(words)[:, None]) & real


def hits(trace: Trace, links: Links) -> tuple[Array, float, int]:
    """Links each target word to the source word with the most weight. Finding a sure link counts twice.

    Returns the hits as [way, layer, head], the hits of the diagonal baseline, and the maximum possible.
    """
    source, target = (
        _membership(trace.source_tokens, len(trace.source.split())),
        _membership(trace.next_tokens[:-1], len(trace.target.split())),
    )
    worth = np.zeros((len(target), len(source)))
    for (first, second), sure in links.items():
        worth[second, first] = 1 + sure
    weights, words = trace.attention("cross"), np.arange(len(target))
    chosen = (target @ np.stack([weights[:, :, :-1], weights[:, :, 1:]]) @ source.T).argmax(axis=-1)
    diagonal = ((words + 0.5) * len(source) / len(target)).astype(int)
    return worth[words, chosen].sum(axis=-1), float(worth[words, diagonal].sum()), len(target) + sum(links.values())


@dataclass(frozen=True)
class HeldOut:
    """The best head on the odd-numbered pairs, scored on the even-numbered ones."""

    way: str
    layer: int
    head: int
    error: float
    diagonal: float
    lead: tuple[float, float]  # the 95% interval of the diagonal's error less the head's
    sentences: int

    @property
    def verdict(self) -> str:
        return "holds" if self.lead[0] > 0 else "fails" if self.lead[1] < 0 else "close"


@dataclass(frozen=True, eq=False)
class Alignment:
    hits: Array  # [pair, way, layer, head]
    diagonal_hits: Array  # [pair]
    sizes: Array  # [pair]

    @classmethod
    def of(cls, counted: Sequence[tuple[Array, float, int]]) -> Self:
        return cls(*map(np.array, zip(*counted, strict=True)))

    def errors(self, counts: Array) -> tuple[Array, Array]:
        """The alignment error rates of the heads and of the diagonal, for each row of `counts`: [sample, pair]."""
        sizes = counts @ self.sizes
        return 1 - np.tensordot(counts, self.hits, 1) / sizes[
            :, None, None, None
        ], 1 - counts @ self.diagonal_hits / sizes

    def held_out(self, way: str | None = None) -> HeldOut:
        """If `way` is None, the best way is chosen along with the head."""
        choosing = np.arange(len(self.sizes)) % 2 == 0
        errors = self.errors(choosing[None].astype(float))[0][0]
        errors[[each != (way or each) for each in WAYS]] = np.inf
        chosen, layer, head = map(int, np.unravel_index(errors.argmin(), errors.shape))
        counts = np.zeros((len(samples := resamples(int((~choosing).sum()))), len(choosing)))
        counts[:, ~choosing] = samples
        heads, diagonal = self.errors(counts)
        own = heads[:, chosen, layer, head]
        low, high = map(float, interval(diagonal - own))
        return HeldOut(WAYS[chosen], layer, head, float(own[0]), float(diagonal[0]), (low, high), samples.shape[1])
