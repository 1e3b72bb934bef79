"""The one reader of a user's corpus."""

from collections.abc import Iterator
from pathlib import Path

from attnlab.config import DataConfig
from attnlab.data.aligned import stream_aligned
from attnlab.data.corpus import Corpus, Pair, Survey
from attnlab.errors import LabError
from attnlab.i18n import _


class PairReader:
    """Each iteration streams the files anew. After one, `notes` says what it left out."""

    def __init__(self, data: DataConfig) -> None:
        if len(data.files) != 2:
            raise LabError(_("Give two aligned text files, one sentence a line: --data SOURCE --data TARGET."))
        self._data = data
        self.notes: list[str] = []

    def __iter__(self) -> Iterator[Pair]:
        dropped = 0
        for pair in stream_aligned(Path(self._data.files[0]), Path(self._data.files[1]), self._data.encoding):
            if all(pair):
                yield pair
            else:
                dropped += 1
        self.notes = [_("Pairs dropped for an empty side: {count}.").format(count=dropped)] if dropped else []


def corpus_from_files(data: DataConfig, validation_pairs: int) -> Corpus:
    reader = PairReader(data)
    return Survey(reader, validation_pairs).corpus(data.files[0], reader.notes)
