"""Toy tasks, whose one right answer a small model learns in seconds."""

import datetime
import random
import string
from collections.abc import Callable

from attnlab.data.corpus import Corpus, Pair, hold_out

EXAMPLES = 20_000
INDUCTION, REPEATING_LENGTH = "induction", 28
# Written out, because the calendar module's names follow the machine's language.
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_DATE_FORMATS = (
    "{date.day} {month} {date.year}",
    "{date.day} {short} {date.year}",
    "{month} {date.day}, {date.year}",
    "{short} {date.day}, {date.year}",
    "{date.day}.{date.month}.{date.year}",
    "{date.day:02}.{date.month:02}.{date.year}",
)


def _digits(rng: random.Random) -> list[str]:
    return rng.choices("0123456789", k=rng.randint(5, 8))


def _copy(rng: random.Random) -> Pair:
    text = " ".join(_digits(rng))
    return text, text


def _long_copy(rng: random.Random) -> Pair:
    text = " ".join(rng.choices("0123456789", k=rng.randint(4, 32)))
    return text, text


def recall(rng: random.Random, pairs: int | None = None) -> Pair:
    """Letters with a digit each, and then some letters again, each followed by its digit. Those are the queries."""
    keys = rng.sample(string.ascii_lowercase, pairs or round(24 ** rng.random()))  # short lists teach it first
    stored = [key + rng.choice(string.digits) for key in keys]
    return "".join(stored), "".join(rng.choices(stored, k=10))


def _reverse(rng: random.Random) -> Pair:
    digits = _digits(rng)
    return " ".join(digits), " ".join(reversed(digits))


def _sort(rng: random.Random) -> Pair:
    digits = _digits(rng)
    return " ".join(digits), " ".join(sorted(digits))


def _addition(rng: random.Random) -> Pair:
    first, second = rng.randrange(100, 1000), rng.randrange(100, 1000)
    return f"{first}+{second}", str(first + second)


def _dates(rng: random.Random) -> Pair:
    date = datetime.date(1950, 1, 1) + datetime.timedelta(days=rng.randrange(36_525))
    month = _MONTHS[date.month - 1]
    return rng.choice(_DATE_FORMATS).format(date=date, month=month, short=month[:3]), date.isoformat()


TASKS: dict[str, Callable[[random.Random], Pair]] = {
    "copy": _copy,
    "long-copy": _long_copy,
    "reverse": _reverse,
    "sort": _sort,
    "addition": _addition,
    "dates": _dates,
    "recall": recall,
}


def task_corpus(name: str, validation_pairs: int) -> Corpus:
    """The same examples for every seed, so that runs can be compared. Validation inputs are never trained on."""
    rng = random.Random(name)
    pairs = [TASKS[name](rng) for _ in range(EXAMPLES)]
    return Corpus(*hold_out(pairs, min(validation_pairs, EXAMPLES // 10)))


def repeating_text(rng: random.Random) -> str:
    """The period varies, so no fixed distance finds the answer. A model must look for the same letter."""
    return (("".join(rng.sample(string.ascii_lowercase, rng.randint(5, 14)))) * REPEATING_LENGTH)[:REPEATING_LENGTH]


def induction_corpus(validation_pairs: int) -> Corpus:
    """Plain text: a few random letters, and then the same again."""
    rng = random.Random(INDUCTION)
    passages = [("", text) for text in dict.fromkeys(repeating_text(rng) for _ in range(3 * EXAMPLES))]
    held_out = min(validation_pairs, EXAMPLES // 10)
    return Corpus(passages[held_out:], passages[:held_out])
