"""How often a translator met each word, so that it can say when a sentence is out of its depth."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from attnlab.data.corpus import Pair
from attnlab.data.text import clean

# Shares of the training sentences that hold a word. They were chosen on validation sentences.
RARE, UNCOMMON, VERY_COMMON = 1e-5, 2e-4, 1e-2
FEWEST = 2  # sentences, however small the corpus
TARGET_WORDS, TARGET_RATIO = 5000, 5

_WORD = re.compile(r"[\u2e80-\u9fff]|[^\W\d_\u2e80-\u9fff]+")  # where a script has no spaces, a character
_CONTRACTION = re.compile(rf"(?:{_WORD.pattern})(?:['’][a-zA-Z]+)?")


def _sentences_with(texts: Collection[str]) -> Counter[str]:
    return Counter(word for text in texts for word in set(_WORD.findall(text.lower())))


@dataclass(frozen=True)
class WordCounts:
    """For each word in lower case, the number of different sentences that hold it."""

    sentences: int
    source: Mapping[str, int]
    target: Mapping[str, int]  # only the commonest
    least_confidence: float = 0.0  # a translation below it is called unsure. Each model's is measured after training

    @classmethod
    def of(cls, pairs: Sequence[Pair]) -> Self:
        sources, targets = map(set, zip(*pairs, strict=True))
        source, target = _sentences_with(sources), _sentences_with(targets)
        commonest = sorted(target, key=lambda word: (-target[word], word))[:TARGET_WORDS]
        return cls(
            len(sources),
            {word: source[word] for word in sorted(source) if source[word] >= FEWEST},
            {word: target[word] for word in commonest},
        )

    def joined(self, other: "WordCounts") -> "WordCounts":
        """The larger count, and not the sum, since two corpora may hold the same sentences."""
        source, target = Counter(self.source) | Counter(other.source), Counter(self.target) | Counter(other.target)
        return WordCounts(max(self.sentences, other.sentences), source, target)

    @property
    def reads_english(self) -> bool:
        return all(self._reaches(word, VERY_COMMON) for word in ("the", "is", "and"))

    def rare(self, text: str) -> list[str]:
        """As they were typed, each once."""
        typed = dict.fromkeys(_CONTRACTION.findall(clean(text)))
        return [word for word in typed if not all(self._reaches(part, RARE) for part in _WORD.findall(word.lower()))]

    def is_foreign(self, text: str) -> bool:
        """Whether `text` seems not to be in the source language. Names say nothing about that."""
        typed = _WORD.findall(clean(text))
        words = [each.lower() for at, each in enumerate(typed) if not (at and self._is_name(each))]
        telling = [word for word in words if self._is_targets(word) or self._is_spelled_otherwise(word)]
        if not telling and (
            len(words) < 3 or any(len(each) > 2 and self._reaches(each, VERY_COMMON) for each in words)
        ):
            return False  # "Quokkas are marsupials" is only hard
        return 2 * sum(word in telling or not self._reaches(word, UNCOMMON) for word in words) > len(words)

    def _reaches(self, word: str, share: float) -> bool:
        return self.source.get(word, 0) >= max(FEWEST, share * self.sentences)

    def _is_targets(self, word: str) -> bool:
        return self.target.get(word, 0) > TARGET_RATIO * self.source.get(word, 1)

    def _is_spelled_otherwise(self, word: str) -> bool:
        return self.reads_english and not word.isascii() and not self._reaches(word, RARE)

    def _is_name(self, word: str) -> bool:
        return word.istitle() and not self._reaches(word.lower(), UNCOMMON) and not self._is_targets(word.lower())
