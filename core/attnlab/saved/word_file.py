"""A model's or a run's word counts, in words.json."""

import json
from pathlib import Path

from attnlab.data.word_counts import WordCounts
from attnlab.saved.run import WORDS_FILE
from attnlab.storage import damaged, read_versioned, write_atomically

FORMAT, VERSION = "attnlab-words", 1


def write_words(folder: Path, words: WordCounts) -> None:
    content = {"format": FORMAT, "version": VERSION, **vars(words)}
    write_atomically(folder / WORDS_FILE, json.dumps(content, ensure_ascii=False, separators=(",", ":")).encode())


def read_words(folder: Path) -> WordCounts | None:
    if not (path := folder / WORDS_FILE).is_file():
        return None
    stored = read_versioned(path, FORMAT, VERSION)
    try:
        source, target = ({word: int(count) for word, count in stored[side].items()} for side in ("source", "target"))
        return WordCounts(int(stored["sentences"]), source, target, float(stored.get("least_confidence", 0)))
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise damaged(path, error) from error
