"""Pieces in capitals. Without them STATION is seven pieces where station is one, and a model must learn it anew."""

from collections import Counter
from collections.abc import Iterable

from attnlab.data.tokenizer import Tokenizer
from attnlab.data.vocabulary import SPECIAL_TOKENS

COVERED = 0.96  # of the sources' tokens


def with_capitals(tokenizer: Tokenizer, sources: Iterable[str]) -> Tokenizer:
    """Add a twin in capitals for each common piece of `sources`. The other pieces keep their ids."""
    counts = Counter(index for source in sources for index in tokenizer.encode_cleaned(source))
    parts: set[str] = set()
    left = COVERED * counts.total()
    for index, count in counts.most_common():
        if left <= 0:
            break
        left -= count
        piece = tokenizer.pieces[index]  # BPE reaches it only through the smaller pieces that it is merged from
        parts.update(piece[start:end] for end in range(len(piece) + 1) for start in range(end))
    twins, known = {}, set(tokenizer.pieces)
    for index, piece in enumerate(tokenizer.pieces[SPECIAL_TOKENS:], SPECIAL_TOKENS):
        if piece in parts and (twin := piece.upper()) not in known:
            known.add(twin)
            twins[twin] = tokenizer.scores[index]  # so that it is merged in the same turn
    return tokenizer.with_pieces(twins.items())
