"""Reads the Ding dictionary (Debian's trans-de-en). A line is `German | forms :: English | forms`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from attnlab.data.corpus import Pair
from attnlab.data.text import clean, read_lines

_UNUSUAL = re.compile(
    r"\[(?:Ös\.|Schw\.|Bayr\.|\w+dt\.|veralte\w+|altertümlich|selten|obs\.|archaic|dated|rare|slang|vulg\.|pej\.|poet\.)\]"
)
_REMARK = re.compile(r"\([^()]*\)|\[[^\]]*\]|\{[^}]*\}|<[^>]*>|(?<!\S)/[^/]+/(?!\S)")
_OUTSIDE_BRACKETS = re.compile(r";(?![^({]*[)}])")
_NOUN = re.compile(r"([A-ZÄÖÜ][a-zäöüß]+) \{([mfn])\}")
_GERMAN_VERB = re.compile(r"(?:((?:etw\.|jdn\.|jdm\.)(?:/\S+)?) )?([a-zäöüß]+n)")
_ENGLISH_VERB = re.compile(r"to ([a-z]+)( (?:sb\.|sth\.)(?:/\S+)?)?")
_PRONOUNS = re.compile(r"^(?:(?:ich|er|sie|es|I|he|she|it)[/ ])+")
_PLACE = re.compile(r"\((?:Stadt in|Hauptstadt|deutsches Bundesland|österreichisches Bundesland|Region in|Insel)")


@dataclass(frozen=True)
class Sense:
    kind: str  # noun, verb, adj or adv
    english: str
    german: str
    grammar: str = ""  # a noun's gender, or a verb's object: accusative, dative or none
    form: str = ""  # a noun's plural, or a verb's past participle
    place: int = 0  # among the line's synonyms, of which the first are the usual ones


def _bare(text: str) -> str:
    return clean(_REMARK.sub(" ", _REMARK.sub(" ", text))).replace("’", "'")


def _synonyms(part: str) -> list[str]:
    return [each.strip() for each in _OUTSIDE_BRACKETS.split(part)]


def _usual(part: str) -> list[tuple[int, str]]:
    return [(at, each) for at, each in enumerate(_synonyms(part)) if not _UNUSUAL.search(each)]


class Ding:
    def __init__(self, path: Path) -> None:
        sides = (line.split(" :: ") for line in read_lines(path) if not line.startswith("#"))
        lines = ([side.split(" | ") for side in both] for both in sides if len(both) == 2)
        self._lines = [(german, english) for german, english in lines if len(german) == len(english)]

    def senses(self) -> Iterator[Sense]:
        for german, english in self._lines:
            for at, word in _usual(german[0]):
                for place, meaning in _usual(english[0]):
                    if sense := _sense(german, at, word, _bare(meaning), at + place):
                        yield sense

    def finite_forms(self) -> dict[str, list[str]]:
        """For each verb, the forms that the dictionary lists after its participles, such as lädt ein and lud ein."""
        forms: dict[str, list[str]] = defaultdict(list)
        for german, _english in self._lines:
            for at, word in enumerate(_synonyms(german[0])):
                if "{v" in german[0] and (verb := _GERMAN_VERB.fullmatch(_bare(word))):
                    listed = (each[at] for each in map(_synonyms, german[3:7]) if at < len(each))
                    forms[verb[2]] += [_PRONOUNS.sub("", _bare(each)) for each in listed]
        return forms

    def places(self) -> Iterator[tuple[list[str], list[str]]]:
        """Each one's English names, and its German ones."""
        for german, english in self._lines:
            if "[geogr.]" in german[0] and _PLACE.search(german[0]) and not re.search(r"\{(?:[mf]|pl)\}", german[0]):
                yield [_bare(each) for each in _synonyms(english[0])], [_bare(each) for each in _synonyms(german[0])]

    def sayings(self) -> Iterator[Pair]:
        """Proverbs and exclamations."""
        for german, english in self._lines:
            for de, en in zip(german, english, strict=True):
                if ("[Sprw.]" in de or "[prov.]" in en or "{interj}" in de) and _usual(de):
                    pairs = ((_bare(each), _bare(_usual(de)[0][1])) for _at, each in _usual(en)[:3])
                    yield from (pair for pair in pairs if all(pair) and "/" not in "".join(pair))


def _sense(german: list[str], at: int, word: str, meaning: str, place: int) -> Sense | None:
    def form(part: int) -> str:
        aligned = part < len(german) and len(_synonyms(german[part])) == len(_synonyms(german[0]))
        return found if aligned and (found := _bare(_synonyms(german[part])[at])).isalpha() else ""

    if "{v" in german[0]:
        verb, english = _GERMAN_VERB.fullmatch(_bare(word)), _ENGLISH_VERB.fullmatch(meaning)
        if not (verb and english and form(2)) or (english[2] and not verb[1] and "{vt}" not in german[0]):
            return None
        taken = verb[1] or ("etw." if "{vt}" in german[0] else "")
        case = "dative" if taken.startswith("jdm") else "accusative" if taken else "none"
        return Sense("verb", english[1], verb[2], case, form(2), place)
    if not (meaning.isalpha() and meaning.islower()):
        return None
    if noun := _NOUN.match(word):
        plural = form(1) if german[1:] and "{pl}" in german[1] else ""
        return Sense("noun", meaning, noun[1], noun[2], plural if plural[:1] == noun[1][0] else "", place)
    kind = re.search(r"\{(adj|adv)\}", german[0])
    return Sense(kind[1], meaning, _bare(word), place=place) if kind and _bare(word).isalpha() else None
