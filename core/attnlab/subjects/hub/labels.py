"""Labels for any tokenizer's pieces, in the lab's style: the text as typed, with ▁ for a leading space."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from transformers.convert_slow_tokenizer import bytes_to_unicode

from attnlab.data.text import WORD_START, on_one_line

_BYTE_OF = {letter: byte for byte, letter in bytes_to_unicode().items()}


def _spelled(text: str) -> str:
    return re.sub(r"\s", WORD_START, on_one_line(text)) or WORD_START


def _as_bytes(piece: str) -> str:
    """A piece that is only part of a character, such as \\xe4\\xbd. GPT-2 stores each byte as a letter."""
    if not _BYTE_OF.keys() >= set(piece):
        return piece
    return bytes(map(_BYTE_OF.__getitem__, piece)).decode(errors="backslashreplace")


def label_of(tokenizer: Any, index: int) -> str:
    """The label of one piece. Decoding it after a known piece shows whether it starts a word."""
    if index in tokenizer.all_special_ids:
        return tokenizer.convert_ids_to_tokens(index)
    anchor = tokenizer.encode("a", add_special_tokens=False)[-1:]
    before, after = (tokenizer.decode(ids, clean_up_tokenization_spaces=False) for ids in (anchor, [*anchor, index]))
    label = after[len(before) :]
    return _spelled(
        _as_bytes(tokenizer.convert_ids_to_tokens(index)) if "\N{REPLACEMENT CHARACTER}" in label else label
    )


def labels_of(tokenizer: Any, ids: Sequence[int], text: str) -> list[str]:
    """Takes labels from `text` by offset where possible, since a byte-level piece may be part of a character."""
    labels = [label_of(tokenizer, index) for index in ids]
    cut = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)
    pieces, spans = cut["input_ids"], [tuple(each) for each in cut.get("offset_mapping", [])]
    first = next((at for at in range(len(ids)) if list(ids[at : at + len(pieces)]) == pieces), None)
    if first is None:
        return labels
    lone = [label == WORD_START for label in labels]
    sharing = Counter(end for at, (_start, end) in enumerate(spans, first) if not lone[at])
    seen, reached = Counter[int](), 0
    for at, (start, end) in enumerate(spans, first):
        if not lone[at]:
            seen[end] += 1
            # SentencePiece puts a space before the text, as for our own models.
            added = at == first and tokenizer.convert_ids_to_tokens(ids[at]).startswith(WORD_START)
            typed = text[start:end].startswith(" ") or any(map(str.isspace, text[reached:start]))
            spaced = added or (typed and not (at and lone[at - 1]) and seen[end] == 1)
            part = f"({seen[end]}/{sharing[end]})" if sharing[end] > 1 else ""
            labels[at] = _spelled((" " if spaced else "") + text[start:end].lstrip(" ")) + part
        reached = end
    return labels
