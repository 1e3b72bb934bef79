"""Pairs that teach numbers, units and addresses. Each is exact by construction, and most sit in a real sentence."""

import random
import re
import string
from collections.abc import Callable, Iterator, Sequence

from num2words import num2words

from attnlab.data.corpus import Pair
from corpora.scarce import common_words
from corpora.sources import capitalised, frames

LONGEST_FRAME = 8  # words
_COUNTED = (
    r"(?:two|three|four|five|six|seven|eight|nine|ten|twenty|thirty|[1-9]\d{1,2})(?= [a-z]+s\b| people| children| men)"
)
_GERMAN_COUNT = (
    r"\b(?:[Zz]wei|[Dd]rei|[Vv]ier|[Ff]ünf|[Ss]echs|[Ss]ieben|[Aa]cht|[Nn]eun|[Zz]ehn|zwanzig|dreißig|\d+)\b"
)
_CHINESE_COUNT = r"[两二三四五六七八九十百千]+|\d+"
_DOMAINS = "com com com org org net de de edu gov io info co.uk ac.uk eu at ch cn fr ai"


def _gapped(pairs: Sequence[Pair], english: str, translated: str) -> list[Pair]:
    """Short pairs in which each pattern occurs once, with {} in its place."""
    found = []
    for pair in pairs:
        if pair[0].count(" ") < LONGEST_FRAME and not re.search("[{}]", pair[0] + pair[1]):
            (source, first), (target, second) = re.subn(english, "{}", pair[0]), re.subn(translated, "{}", pair[1])
            if first == second == 1:
                found.append((source, target))
    return found


class NumberDrills:
    def __init__(self, pairs: Sequence[Pair], chinese: bool, rng: random.Random) -> None:
        self._rng, self._chinese = rng, chinese
        self._named = _gapped(pairs, r"\bTom\b(?!['’])", "汤姆" if chinese else r"\bTom\b")
        self._counted = _gapped(pairs, rf"(?i)(?<![\w,.-]){_COUNTED}", _CHINESE_COUNT if chinese else _GERMAN_COUNT)
        self._words = [word for word in common_words()[:8000] if word.isascii() and len(word) > 2]

    def copying(self, count: int) -> Iterator[Pair]:
        yield from self._mixed(count, {self._digit_run: 7, self._address: 8, self._measure: 4, self._amount: 1})

    def in_words(self, count: int) -> Iterator[Pair]:
        yield from self._mixed(count, {self._cardinal: 6, self._ordinal: 2, self._time: 3})

    def _mixed(self, count: int, shares: dict[Callable[[], Pair], int]) -> Iterator[Pair]:
        return (drill() for drill in self._rng.choices(list(shares), list(shares.values()), k=count))

    def _own(self, row: Sequence[str]) -> Pair:
        return row[0], row[2 if self._chinese else 1]

    def _framed(self, filling: Pair, kind: str, real: Sequence[Pair] = ()) -> Pair:
        way = self._rng.random()
        if way < 0.12:
            return filling
        frame = self._rng.choice(real) if real and way < 0.6 else self._own(self._rng.choice(frames()[kind]))
        filled = frame[0].format(filling[0]), frame[1].format(filling[1])
        return filled if kind == "addresses" else capitalised(filled)

    def _digits(self, count: int) -> str:
        """Often with repeats, where position alone must tell how far the copy has got."""
        rng, digits = self._rng, ""
        pool, stay = rng.sample(string.digits, rng.choice((2, 3, 10, 10, 10))), rng.choice((0, 0, 0.3, 0.6, 0.85))
        while len(digits) < count:
            digits += digits[-1] if digits and rng.random() < stay else rng.choice(pool)
        return digits

    def _digit_run(self) -> Pair:
        rng, way = self._rng, self._rng.random()
        if way < 0.45:
            run = self._digits(rng.randint(4, 16))
        elif way < 0.57:
            run = (
                str(rng.randint(1, rng.choice((9, 99)))) + "0" * rng.randint(3, 10) + rng.choice(("", "", "", "1", "7"))
            )
        elif way < 0.8:
            start, step, count = rng.randint(0, 12), rng.choice((1, 1, 2, 3, 5, 10)), rng.randint(3, 9)
            rising = [str(start + step * at) for at in range(count)]
            run = rng.choice((" ", " ", ", ")).join(rng.choice((rising, rising[::-1], [*self._digits(count)])))
        else:
            run = rng.choice(" -./").join(self._digits(rng.randint(1, 5)) for _part in range(rng.randint(2, 4)))
            run = "+" * (rng.random() < 0.1) + (run if run.count(".") != 1 else run.replace(".", "-"))
        return self._framed((run, run), "digits", self._named)

    def _address(self) -> Pair:
        rng = self._rng

        def word() -> str:
            way, chosen = rng.random(), rng.choice(self._words[: rng.choice((1000, 8000))])
            letters = "".join(rng.choices(string.ascii_lowercase, k=rng.randint(1, 4)))
            return chosen if way < 0.65 else letters if way < 0.8 else chosen[:4] + letters

        def name(joiners: str) -> str:
            return word() + (rng.choice([*joiners, ""]) + word() if rng.random() < 0.3 else "")

        def segment() -> str:
            number = self._digits(rng.randint(1, 5))
            return rng.choice((name("-_"), word(), word().capitalize(), number, f"{number}.{self._digits(4)}"))

        host = f"{word()}." * (rng.random() < 0.15) + f"{name('-')}.{rng.choice(_DOMAINS.split())}"
        if rng.random() < 0.4:
            address = name("._") + self._digits(rng.choice((0, 0, 0, 2))) + "@" + host
        else:
            path = "".join("/" + segment() for _part in range(rng.choice((0, 0, 1, 1, 2, 3))))
            ending = rng.choice(("", "", "", "", ".html", ".pdf", f"?{word()}={segment()}")) if path else ""
            address = (
                rng.choice(("www.", "www.", "https://", "https://", "https://www.", "http://", ""))
                + host
                + path
                + ending
            )
        return self._framed((address, address), "addresses", self._named)

    def _number(self) -> Pair:
        rng, way = self._rng, self._rng.random()
        if way < 0.55:
            number = str(rng.randint(2, rng.choice((20, 100, 999))))
        elif way < 0.8:
            number = f"{rng.randint(0, rng.choice((9, 99)))}.{self._digits(rng.choice((1, 1, 2, 3)))}"
        else:
            number = f"{round(rng.randint(1000, 10 ** rng.randint(4, 9)), -rng.randrange(4)):,}"
        return number, number if self._chinese else number.translate(str.maketrans(".,", ",."))

    def _measure(self) -> Pair:
        rng, (number, translated) = self._rng, self._number()
        symbol = rng.choice(frames()["symbols"])
        unit, einheit = (symbol, symbol) if rng.random() < 0.6 else self._own(rng.choice(frames()["units"]))
        gap = " " if unit != symbol or rng.random() < (0.1 if unit == "%" else 0.85) else ""
        filling = number + gap + unit, translated + ("" if self._chinese and unit != symbol else gap) + einheit
        return self._framed(filling, "measures", self._named if rng.random() < 0.5 else ())

    def _amount(self) -> Pair:
        """Billion is Milliarde and trillion is Billion. Chinese counts in ten thousands."""
        rng, whole = self._rng, str(self._rng.randint(2, self._rng.choice((9, 99))))
        scale, translated = self._own(rng.choice(frames()["scales"]))
        number, zahl = (whole, whole) if self._chinese else rng.choice(((whole, whole), self._number()))
        amount = f"{number} {scale}", zahl + " " * (not self._chinese) + translated
        if rng.random() < 0.5:
            return self._framed(amount, "counts", self._counted)
        money, geld = self._own(rng.choice(frames()["currencies"]))
        source = f"${amount[0]}" if money == "dollars" and rng.random() < 0.4 else f"{amount[0]} {money}"
        return self._framed((source, amount[1] + " " * (not self._chinese) + geld), "money")

    def _spelled(self, number: int, to: str = "cardinal") -> Pair:
        english = num2words(number, to=to).replace(",", "")
        for written, typed in (("-", " "), (" and ", " "), ("one hundred", "a hundred")):
            if self._rng.random() < 0.2 and not (typed == "a hundred" and (to == "ordinal" or number > 199)):
                english = english.replace(written, typed)
        return english, num2words(number, to=to, lang="de")

    def _cardinal(self) -> Pair:
        rng = self._rng
        small = rng.randint(2, 99)
        large = (
            rng.randint(100, 999),
            100 * rng.randint(1, 9),
            1000 * small,
            rng.randint(1001, 9999),
            small * 10 ** rng.choice((6, 6, 9, 12)),
        )
        number = small if rng.random() < 0.55 else rng.choices(large, (8, 2, 3, 1, 2))[0]
        return self._framed(self._spelled(number), "counts", self._counted)

    def _ordinal(self) -> Pair:
        return self._framed(self._spelled(self._rng.randint(1, self._rng.choice((20, 31, 100))), "ordinal"), "ordinals")

    def _time(self) -> Pair:
        """German's half looks ahead: half past six is halb sieben."""
        rng, hour = self._rng, self._rng.randint(1, 12)
        (english, german), following = self._spelled(hour), self._spelled(hour % 12 + 1)[1]
        (minutes, minuten), (late, spaet) = (
            self._spelled(rng.choice((5, 10, 20, 25))),
            self._spelled(rng.randint(10, 59)),
        )
        article, (side, seite) = rng.choice(("", "a ")), rng.choice((("past", "nach"), ("to", "vor")))
        uhr = f"{german.removesuffix('s') if hour == 1 else german} Uhr"
        times = {
            (f"half past {english}", f"halb {following}"): 4,
            (f"{article}quarter {side} {english}", f"Viertel {seite} {german}"): 2,
            (f"{minutes} {side} {english}", f"{minuten} {seite} {german}"): 3,
            (f"{english} o'clock", uhr): 1,
            (f"{english} {late}", f"{uhr} {spaet}"): 0.5 * (hour < 12),
        }
        return self._framed(rng.choices(list(times), list(times.values()))[0], "times")
