"""The behavioural set: what a class types, and what each translation must hold. No corpus may hold these texts."""

import itertools
import random
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Case = tuple[str, list[str]]  # a text, and the patterns that its translation must hold in any order


def _number(typed: str) -> str:
    """With either language's marks between its digits."""
    whole = typed.replace(",", "[., ]?") if "," in typed else typed.replace(".", "[.,]").replace(":", "[.:]")
    return rf"(?<![\d.,]){whole}(?![.,]?\d)"


def _measure(amount: str, unit: str) -> str:
    """Chinese counts in ten thousands, so its unit for a million begins with two zeros."""
    return rf"(?<!\d){amount}{unit}" if unit[0] == "0" else rf"{_number(amount)}\s?(?:{unit})(?![a-z])"


def _exactly(text: str) -> str:
    return rf"(?-i:(?<![A-Za-z\d]){re.escape(text)}(?![A-Za-z\d]))"


def cases(chinese: bool) -> dict[str, list[Case]]:
    data: dict[str, Any] = tomllib.loads(Path(__file__).with_name("behaviour.toml").read_text(encoding="utf-8"))

    def filled(kind: str) -> Iterator[tuple[str, Any]]:
        for frame, each in itertools.product(data[f"{kind}_frames"], data[f"{kind}s"]):
            yield frame.format(each if isinstance(each, str) else each[0]), each

    short, rng = [(english, hanzi if chinese else german) for english, german, hanzi in data["short"]], random.Random(0)
    sixes = [rng.sample(short, 6) for _line in range(20)]
    kinds = {
        "names": [(text, [f"(?-i:(?<![A-Za-z]){name}(?![a-z]))"]) for text, name in filled("name")],
        "numbers": [
            (text, [_number(each)]) for kind in ("number", "price", "time", "year") for text, each in filled(kind)
        ],
        "long numbers": [(text, [_exactly(each)]) for text, each in filled("digit_run")],
        "units": [
            (text, [_measure(amount, hanzi if chinese else german)]) for text, amount, german, hanzi in data["units"]
        ],
        "addresses": [(text, [_exactly(each)]) for text, each in filled("link")],
        "six sentences": [(" ".join(text for text, _word in six), [word for _text, word in six]) for six in sixes],
        "short sentences": [(text, [word]) for text, word in short],
    }
    if not chinese:
        for name, kind in (("numbers in words", "spelled"), ("ordinals", "ordinal"), ("times in words", "clock")):
            kinds[name] = [(text, [rf"(?<!\w)(?:{german})(?!\w)"]) for text, (_english, german) in filled(kind)]
        kinds["places"] = [(text, [german]) for text, (_english, german) in filled("place")]
        for name in ("nouns", "verbs", "greetings"):
            kinds[name] = [(text, [word]) for text, word in data[name]]
        kinds["one word"] = [(text, [word]) for text, word in data["words"]]
        kinds["news and science"] = [(text, words) for text, *words in data["topics"]]
    ordinary = kinds["short sentences"] + kinds.get("news and science", [])
    return kinds | {"capitals": [(text.upper(), patterns) for text, patterns in ordinary]}


def all_cases() -> list[str]:
    """But for the single words, which any dictionary holds."""
    return [text for kind, chosen in cases(False).items() if kind != "one word" for text, _patterns in chosen]
