"""Section 5.1: byte-pair encoding in plain Python. `Tokenizer` does the same with SentencePiece, and is faster."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from attnlab.config import UNK
from attnlab.data.text import UNKNOWN_MARK, WORD_START, clean

SPECIAL_TOKENS = 4


class Vocabulary:
    def __init__(self, pieces: list[str], scores: list[float], leading_space: bool) -> None:
        self.pieces = pieces
        self.scores = scores  # a piece with a higher score is merged earlier
        self.leading_space = leading_space  # a text starts with a space, so that its first word is like any other

    def __len__(self) -> int:
        return len(self.pieces)

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {piece: index for index, piece in enumerate(self.pieces)}

    def _is_learned(self, piece: str) -> bool:
        return self._ids.get(piece, UNK) >= SPECIAL_TOKENS

    def _merged(self, word: str) -> list[str]:
        """Starts from characters, and joins the best pair of neighbours until no pair makes a piece."""
        parts = list(word)
        while pairs := {at: a + b for at, (a, b) in enumerate(pairwise(parts)) if self._is_learned(a + b)}:
            best = max(pairs, key=lambda at: self.scores[self._ids[pairs[at]]])
            parts[best : best + 2] = [pairs[best]]
        return parts

    def labels(self, text: str) -> list[str]:
        """One label for each id of `encode`. A run of unknown characters is one piece, and shows as it was typed."""
        labels: list[str] = []
        for number, word in enumerate(clean(text).split()):
            for piece in self._merged(WORD_START + word if number or self.leading_space else word):
                if labels and not self._is_learned(piece) and not self._is_learned(labels[-1]):
                    labels[-1] += piece
                else:
                    labels.append(piece)
        return labels

    def encode(self, text: str) -> list[int]:
        return [self._ids[label] if self._is_learned(label) else UNK for label in self.labels(text)]

    def decode(self, ids: Sequence[int]) -> str:
        pieces = (
            f" {UNKNOWN_MARK} " if each == UNK else self.pieces[each]
            for each in ids
            if each == UNK or each >= SPECIAL_TOKENS
        )
        return clean("".join(pieces))

    def ids_of(self, labels: Sequence[str]) -> list[int]:
        return [self._ids.get(label, UNK) for label in labels]

    def unseen(self, text: str) -> list[str]:
        """The characters of `text` that the vocabulary lacks, each once."""
        characters = dict.fromkeys(clean(text).replace(" ", WORD_START))
        return [each.replace(WORD_START, " ") for each in characters if each not in self._ids]
