"""The text of `small-gpt`: plain English sentences, joined into passages."""

import random
import re
from collections.abc import Iterator, Sequence

from attnlab.data.datasets import load_test_set
from corpora.sources import GERMAN_SETS, NAMES, WORD, broad, captions, kept_apart, tatoeba, weighted, word_counts

PASSAGE_CHARACTERS = 380  # about 100 pieces
FEWEST = 12  # sentences, for a word to be common enough to learn
_PLAIN = re.compile(r"[A-Z][A-Za-z0-9 ,.;:'\"!?$%()-]*[.!?]\"?")
_TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--")
_PROMPT = "cat sat on the"  # what Next word opens on


def _passages(sentences: Sequence[str]) -> Iterator[str]:
    passage = ""
    for sentence in sentences:
        if passage and len(passage) + len(sentence) > PASSAGE_CHARACTERS:
            yield passage
            passage = ""
        passage = f"{passage} {sentence}".lstrip()
    yield passage


def passages(more: Sequence[str], rng: random.Random) -> list[str]:
    """A passage holds unrelated sentences of one kind. The last 200 passages are of validation sentences."""
    kinds = [
        ([english for english, _german in tatoeba()], 2.0),
        ([english for english, _german in captions()], 2.0),
        ([english for english, _german in broad("ding-sentences")], 1.0),
        ([*(english for english, _german in broad("t5-small") + broad("news")), *more], 1.5),
    ]
    counts = word_counts(sentence for sentences, _weight in kinds for sentence in sentences)

    def is_simple(sentence: str) -> bool:
        rare = sum(counts[word] < FEWEST for word in WORD.findall(sentence.lower()))
        return bool(_PLAIN.fullmatch(sentence)) and rare <= 1 and _PROMPT not in sentence.lower()

    lines: list[str] = []
    for sentences, weight in kinds:
        distinct = dict.fromkeys(each.translate(_TYPOGRAPHY) for each in sentences)
        kept = [each for each, _none in kept_apart([(each, "") for each in distinct if is_simple(each)], GERMAN_SETS)]
        rng.shuffle(kept := weighted(kept, weight, rng))
        lines += _passages([re.sub(r"\bTom\b", rng.choice(NAMES), each) for each in kept])
    rng.shuffle(lines)
    validation = [english for english, _german in load_test_set("tatoeba-val") + broad("newstest2013")]
    return [*filter(None, lines), *list(_passages(list(filter(_PLAIN.fullmatch, validation))))[:200]]
