"""Plain text as a corpus: passages with no source."""

from collections.abc import Iterable

from attnlab import counts
from attnlab.config import RunConfig
from attnlab.data.corpus import Corpus
from attnlab.data.text import LINE_END, clean
from attnlab.errors import LabError
from attnlab.i18n import _

HELD_OUT_SHARE = 0.1


def passage_corpus(lines: Iterable[str], config: RunConfig) -> Corpus:
    """Passages of as many characters as an example may have tokens. The text's last tenth is held out."""
    if config.data.passages == "lines":
        return _line_corpus(lines, config.train.validation_pairs)
    text, size = LINE_END.join(map(clean, lines)), max(1, config.longest_example - (config.data.tokens == "bpe"))
    passages = [("", each) for at in range(0, len(text), size) if (each := clean(text[at : at + size]))]
    if len(passages) < 2:
        raise LabError(
            _("The text has {count}, and two passages need more than {size:,}.").format(
                count=counts.characters(len(text)), size=size
            )
        )
    held_out = max(1, int(HELD_OUT_SHARE * len(passages)))
    return Corpus(passages[:-held_out], passages[-held_out:])


def _line_corpus(lines: Iterable[str], validation_pairs: int) -> Corpus:
    """Each line is a passage, and the last are held out."""
    passages = [("", each) for each in map(clean, lines) if each]
    if len(passages) < 2:
        raise LabError(_("With {data.passages}=lines, the text needs at least two lines, as one is held out."))
    held_out = max(1, min(validation_pairs, int(HELD_OUT_SHARE * len(passages))))
    return Corpus(passages[:-held_out], passages[-held_out:])
