"""A translation memory in TMX: one record for each unit, from language to text."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from attnlab.data.reading.delimited import SAMPLE_ROWS
from attnlab.data.reading.formats.json_rows import Record
from attnlab.data.reading.headings import language_of
from attnlab.data.text import LONGEST_LINE, unpacked
from attnlab.errors import LabError
from attnlab.i18n import _

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_CHUNK = 2**16
_HOLD_WORDS, _STAND_ALONE = ("g", "mrk", "pc"), ("ph", "x", "ut")
_BREAK = re.compile(r"\s*</?(br|p|li|td|div)\b", re.IGNORECASE)


def _text(element: Element, version: int) -> str:
    """Some inline elements hold words, and the others the original's markup."""
    text = element.text or ""
    for child in element:
        name, tail = child.tag.rpartition("}")[2], child.tail or ""
        if name == "hi" or (version > 2 and name in _HOLD_WORDS):
            text += _text(child, version)
        elif version > 2 and (name in _STAND_ALONE or _BREAK.match(child.text or "")) and tail[:1].isalnum():
            text += " "
        text += tail
    return text


def _elements(path: Path) -> Iterator[Element]:
    parser: XMLPullParser[Element] = XMLPullParser()
    unfinished = 0
    with unpacked(path) as stream:
        while chunk := stream.read(_CHUNK):
            parser.feed(chunk)
            ended = [event[-1] for event in parser.read_events() if isinstance(event[-1], Element)]
            if (unfinished := 0 if ended else unfinished + len(chunk)) > LONGEST_LINE:
                raise LabError(_("{path} has a segment of over {most:,} bytes.").format(path=path, most=LONGEST_LINE))
            yield from ended
        parser.close()


def _units(path: Path, version: int) -> Iterator[Record]:
    """The language that the file calls its source comes first."""
    source, number = "", 0
    try:
        for element in _elements(path):
            name = element.tag.rpartition("}")[2]
            if name == "header":
                source = element.get("srclang", "").casefold()
            elif name == "tu":
                texts = {
                    (each.get(_LANGUAGE) or each.get("lang", "")).casefold(): "".join(
                        _text(segment, version) for segment in each.findall("{*}seg")
                    )
                    for each in element.findall("{*}tuv")
                }
                order = sorted(texts, key=lambda tag: (tag != source, tag[:2] != source[:2]))
                yield (number := number + 1), {tag: texts[tag] for tag in order}
                element.clear()
    except (ParseError, LookupError, RecursionError) as error:
        raise LabError(_("{path} is not well-formed TMX ({cause}).").format(path=path, cause=error)) from error


def records(path: Path, version: int) -> Iterator[Record]:
    """en-GB and en-US are one language, unless a unit holds both."""
    sample = list(islice(units := _units(path, version), SAMPLE_ROWS))
    counts = (Counter(map(language_of, texts)) for _number, texts in sample)
    apart = {language for each in counts for language, count in each.items() if count > 1}
    for number, texts in chain(sample, units):
        yield (
            number,
            {tag if version < 3 or language_of(tag) in apart else language_of(tag): texts[tag] for tag in texts},
        )
