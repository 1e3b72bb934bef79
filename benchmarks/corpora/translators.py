"""The training files of `en-de` and `en-zh`. A weight says how often a file holds each pair of a part."""

import random
import re
from collections.abc import Sequence
from pathlib import Path

from attnlab.data.corpus import Pair
from attnlab.data.datasets import DATASETS
from attnlab.data.lexicon import word_pairs
from attnlab.data.pair_faults import fault_of
from attnlab.data.text import read_lines
from corpora.ding import Ding
from corpora.lexicon import lexicon
from corpora.number_drills import NumberDrills
from corpora.sources import GERMAN_SETS, NAMES, broad, captions, kept_apart, tatoeba, weighted
from corpora.word_drills import place_drills, word_drills

# Ding's marks for a choice or a gap, and a scale or unit that the teacher converted without converting the number.
_NOT_PLAIN = re.compile(r"[/…{}\[\]<>]")
_MISCONVERTED = [("trillion", "Billion"), ("billion", "Milliard|Mrd"), ("miles", "Meile"), ("feet", "Fuß|Füß")]


def _is_sound(pair: Pair) -> bool:
    converted = any(english in pair[0] and not re.search(german, pair[1]) for english, german in _MISCONVERTED)
    return not converted and not fault_of(*pair)


def _registers(rng: random.Random) -> list[Pair]:
    """Greetings, commands, school, computers and well-known lines. They are model-written and model-translated."""
    rows = (line.split("\t") for line in read_lines(Path(__file__).with_name("registers.tsv")))
    return [(en.format(name), de.format(name)) for en, de in rows for name in rng.choices(NAMES, k=12)]


def english_german(dictionary: Path, distilled: Sequence[Pair], rng: random.Random) -> list[Pair]:
    ding, people = Ding(dictionary), [*tatoeba(), *captions(), *broad("news"), *broad("ding-sentences")]
    real = kept_apart([*people, *broad("t5-small"), *distilled], GERMAN_SETS)
    entries, numbers = lexicon(ding, real), NumberDrills(kept_apart(people, GERMAN_SETS), False, rng)
    parts = {
        "T5's": (list(filter(_is_sound, broad("t5-small"))), 1.5),
        "distilled": (list(filter(_is_sound, distilled)), 2),
        "news": (broad("news"), 2.5),
        "Tatoeba": (tatoeba(), 1.25),
        "Tatoeba's words": (word_pairs(tatoeba()), 1),
        "captions": (captions(), 2.5),
        "Ding's sentences": ([pair for pair in broad("ding-sentences") if not _NOT_PLAIN.search("".join(pair))], 0.7),
        "Ding's sayings": ([*ding.sayings()], 4),
        "registers": (_registers(rng), 1.5),
        "words": ([*word_drills(entries, kept_apart(tatoeba(), GERMAN_SETS), rng)], 0.7),
        "places": ([*place_drills(ding, rng)], 2.5),
        "digits, units and addresses": ([*numbers.copying(90_000)], 1),
        "numbers in words": ([*numbers.in_words(50_000)], 1),
    }
    mixed = []
    for name, (pairs, weight) in parts.items():
        mixed += (chosen := weighted(pairs, weight, rng))
        print(f"{name}: {len(chosen):,} pairs")
    rng.shuffle(mixed)
    return kept_apart(mixed, GERMAN_SETS)


def english_chinese(rng: random.Random) -> list[Pair]:
    pairs = DATASETS["en-zh"]().train
    rng.shuffle(mixed := [*weighted(pairs, 5, rng), *NumberDrills(pairs, True, rng).copying(110_000)])
    return kept_apart(mixed, ("tatoeba-zh-val", "tatoeba-zh-test"))
