"""Word pieces as people read them: labels, words, and differences."""

import difflib
import re
from collections.abc import Iterable, Sequence

from attnlab.data.text import WORD_START
from attnlab.errors import LabError
from attnlab.i18n import _

START, END = "<s>", "</s>"
_UNSPACED = r"\u2e80-\u9fff"  # Chinese and Japanese, which write no spaces between words
_LETTER = rf"[^\W{_UNSPACED}]"
_INSIDE_WORD = re.compile(rf"(?:{_LETTER}|['’-]){{2}}")


def word_spans(tokens: Sequence[str]) -> list[range]:
    """The positions of each word. Punctuation, and the start and end tokens, stand alone."""
    starts = [index for index, token in enumerate(tokens) if index == 0 or not continues(tokens[index - 1], token)]
    return [range(start, end) for start, end in zip(starts, [*starts[1:], len(tokens)], strict=False)]


def continues(before: str, token: str) -> bool:
    """Whether `token` belongs to the word of the piece `before` it."""
    if before == WORD_START:
        return token != END and not token.startswith(WORD_START)
    return bool(_INSIDE_WORD.fullmatch(before[-1:] + token[:1]))


def _shown(text: str) -> str:
    return text.replace(WORD_START, "") or "␣"


def word_labels(tokens: Sequence[str]) -> list[str]:
    return [_shown("".join(tokens[span.start : span.stop])) for span in word_spans(tokens)]


def piece_labels(tokens: Sequence[str]) -> list[str]:
    """A leading dot marks a piece that continues a word: At ·tention."""
    starts = {span.start + (tokens[span.start] == WORD_START) for span in word_spans(tokens)}
    starts |= {index for index, token in enumerate(tokens) if token == WORD_START}
    return [
        ("·" if index not in starts and token[:1].isalpha() else "") + _shown(token)
        for index, token in enumerate(tokens)
    ]


def visible_labels(tokens: Sequence[str]) -> list[str]:
    """As they are, but for those that would be blank."""
    return [token.replace("\n", "↵").strip() or "␣" for token in tokens]


def pieces_of(word: str, tokens: Sequence[str], text: str) -> range:
    """The first run of pieces that spells `word`. A match at the start of a word is preferred."""
    wanted = "".join(word.casefold().split())
    spelled = ["".join(word_labels([token])).casefold().strip("␣") for token in tokens]
    runs = [
        range(start, end)
        for start in range(len(tokens))
        for end in range(start + 1, min(len(tokens), start + len(wanted)) + 1)
        if spelled[start] and "".join(spelled[start:end]) == wanted
    ]
    if not runs:
        raise LabError(_("“{word}” is not a word, or a run of tokens, in “{text}”.").format(word=word, text=text))
    return min(runs, key=lambda run: not tokens[run.start].startswith(WORD_START))


def split_words(text: str, known: Iterable[str] = ()) -> list[str]:
    """Each word keeps its trailing space. In Chinese or Japanese, a word is one of `known` or a single character."""
    unspaced = sorted((word for word in known if re.match(f"[{_UNSPACED}]", word)), key=len, reverse=True)
    choices = "|".join([*map(re.escape, unspaced), f"[{_UNSPACED}]", rf"[^\s{_UNSPACED}]+"])
    return re.findall(f"(?:{choices}) ?", text)


def swap_two_words(text: str, known: Iterable[str] = ()) -> str:
    """Swaps the second and last words, often subject and object. The capital and the full stop stay in place."""
    if plain := re.fullmatch(r"(\S+ )(\w+)( .* )(\w+)([.!?])", text):
        return plain.expand(r"\1\4\3\2\5")
    words = split_words(text, known)
    first, second = (1, -2) if len(words) > 3 else (0, -1)
    spaces = [" " if word.endswith(" ") else "" for word in words]
    words[first], words[second] = words[second], words[first]
    return "".join(word.strip() + space for word, space in zip(words, spaces, strict=True))


def same_word(tokens: Sequence[str], position: int, others: Sequence[str]) -> int | None:
    """The index in `others` of the same occurrence (say, the second "the") of a token, or else of its last."""
    places = [at for at, token in enumerate(others) if token == tokens[position]]
    return places[: tokens[:position].count(tokens[position]) + 1][-1] if places else None


def differing(tokens: Sequence[str], reference: Sequence[str]) -> list[bool]:
    """For each token, whether it has no partner in an alignment with `reference`."""
    if len(tokens) == len(reference):  # by position, so that two swapped words are both marked
        return [token != other for token, other in zip(tokens, reference, strict=True)]
    marks = [True] * len(tokens)
    for start, _other, size in difflib.SequenceMatcher(None, tokens, reference, autojunk=False).get_matching_blocks():
        marks[start : start + size] = [False] * size
    return marks
