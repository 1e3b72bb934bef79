"""Sentence pairs: reading aligned files, and holding some out."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from attnlab.data.text import clean, read_lines
from attnlab.errors import LabError
from attnlab.i18n import _

Pair = tuple[str, str]


@dataclass(frozen=True)
class Corpus:
    train: list[Pair]
    validation: list[Pair]
    notes: tuple[str, ...] = ()

    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        for source, target in self.train:
            digest.update(f"{source}\t{target}\n".encode())
        return digest.hexdigest()


def read_aligned(source: Path, target: Path, encoding: str = "utf-8-sig") -> list[Pair]:
    """Line i of one file with line i of the other. Blank lines stay, except at the end of a file."""
    sides = [[clean(line) for line in read_lines(path, encoding)] for path in (source, target)]
    shorter, longer = sorted(sides, key=len)
    if any(longer[len(shorter) :]):
        raise LabError(
            _("{source} has {sources} lines and {target} has {targets}. They must match line by line.").format(
                source=source, sources=len(sides[0]), target=target, targets=len(sides[1])
            )
        )
    pairs = list(zip(*sides, strict=False))
    while pairs and not any(pairs[-1]):
        pairs.pop()
    if not pairs:
        raise LabError(_("{source} and {target} hold no sentences.").format(source=source, target=target))
    return pairs


def sentence_key(text: str) -> str:
    """Sentences that differ only in case, spacing or punctuation are the same sentence."""
    return "".join(filter(str.isalnum, text.casefold())) or text


def without_sources(pairs: Iterable[Pair], held_out: Iterable[Pair]) -> list[Pair]:
    banned = {sentence_key(source) for source, _target in held_out}
    return [pair for pair in pairs if sentence_key(pair[0]) not in banned]


def hold_out(pairs: Sequence[Pair], count: int) -> tuple[list[Pair], list[Pair]]:
    """The rest, and `count` pairs whose sources occur nowhere in the rest. A hash chooses, so no seed does."""

    def rank(text: str) -> bytes:
        return hashlib.sha256(text.encode()).digest()

    keys = [sentence_key(source) for source, _target in pairs]
    chosen: dict[str, list[Pair]] = {key: [] for key in sorted(set(keys), key=rank)[:count]}
    rest: list[Pair] = []
    for key, pair in zip(keys, pairs, strict=True):
        chosen.get(key, rest).append(pair)
    return rest, [min(group, key=lambda pair: rank("\t".join(pair))) for group in chosen.values()]


def corpus_from_files(files: Sequence[str], encoding: str, validation_pairs: int) -> Corpus:
    if len(files) != 2:
        raise LabError(_("Give two aligned text files, one sentence a line: --data SOURCE --data TARGET."))
    lines = read_aligned(Path(files[0]), Path(files[1]), encoding)
    pairs = [pair for pair in lines if all(pair)]
    train, validation = hold_out(pairs, min(validation_pairs, max(1, len(pairs) // 10)))
    if not train:
        raise LabError(
            _("{path} needs at least two different translated sentences, as one is held out.").format(path=files[0])
        )
    dropped = len(lines) - len(pairs)
    note = _("Pairs dropped for an empty side: {count}.").format(count=dropped)
    return Corpus(train, validation, (note,) if dropped else ())
