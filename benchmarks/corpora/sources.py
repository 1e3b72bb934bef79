"""The data sets that the corpora draw on, and the sentences that no corpus may hold."""

import random
import re
import sys
import tomllib
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from behaviour_cases import all_cases

from attnlab.data.corpus import Pair, without_sources
from attnlab.data.datasets import DATASETS, SHOWN, TEST_SETS, broad_pairs, tatoeba_german
from attnlab.data.downloads import local_file

Item = TypeVar("Item")
WORD = re.compile(r"[^\W\d_]+")
NAMES = "Tom John David Peter Paul James Michael Daniel Sam Ben Jack Mark Alex George Harry Robert".split()  # noqa: SIM905


@cache
def frames() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("frames.toml").read_text(encoding="utf-8"))


def capitalised(pair: Pair) -> Pair:
    source, target = (side[:1].upper() + side[1:] for side in pair)
    return source, target


@cache
def tatoeba() -> list[Pair]:
    return tatoeba_german()["train"]


@cache
def captions() -> list[Pair]:
    return DATASETS["multi30k-en-de"]().train


@cache
def broad(name: str) -> list[Pair]:
    """A part of broad-en-de/, which has no public download. A corpus can be made without it."""
    if local_file(f"broad-en-de/{name}.tsv.gz"):
        return broad_pairs(name)
    print(f"broad-en-de/{name}.tsv.gz is not in ATTNLAB_DATA, and is left out.", file=sys.stderr)
    return []


def kept_apart(pairs: Iterable[Pair], test_sets: Sequence[str]) -> list[Pair]:
    """Without the sentences of these sets, of the app's examples, and of the behavioural set."""
    held_out = [pair for name in test_sets for pair in (broad(name) if name == "newstest2013" else TEST_SETS[name]())]
    held_out += [(text, "") for text in all_cases()]
    return list(without_sources(pairs, [*held_out, *SHOWN]))


GERMAN_SETS = "newstest2013", "newstest2014", "tatoeba-val", "tatoeba-test", "multi30k-val", "multi30k-test2016"


def word_counts(texts: Iterable[str]) -> Counter[str]:
    """In how many different texts each word occurs."""
    return Counter(word for text in set(texts) for word in set(WORD.findall(text.lower())))


def weighted(items: Sequence[Item], weight: float, rng: random.Random) -> list[Item]:
    """Each item `weight` times, on average."""
    return int(weight) * list(items) + rng.sample(items, int(weight % 1 * len(items)))
