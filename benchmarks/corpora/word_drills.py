"""Sentences for the words that the data hardly has. A noun or an adjective takes another's place in a real pair."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from babel import Locale
from lemminflect import getAllLemmas
from wordfreq import zipf_frequency

from attnlab.data.corpus import Pair
from corpora.ding import Ding
from corpora.lexicon import ENDINGS, Entry
from corpora.scarce import counts_so_far
from corpora.sources import WORD, capitalised, frames

LONGEST_FRAME = 9  # words
SLOT = "\0"
_DETERMINER = r"(?:\b(?:[Tt]he|[Aa]n?|[Mm]y|[Yy]our|[Hh]is|[Oo]ur|[Tt]heir|[Tt]h(?:is|ese|ose)|no|of|some|many) |^)"


def _wanted(form: str) -> int:
    """More for a word that people use often, and fewer for one that the data already has."""
    frequency = zipf_frequency(form, "en")
    return round(max(2.0 * (frequency > 3), min(36, 16 * (frequency - 2.2)) - counts_so_far()[form] / 6))


def _filled(frame: Pair, english: str, german: str) -> Pair:
    source = re.sub(rf"\b([Aa])n? (?={SLOT})", r"\1n " if english[0] in "aeio" else r"\1 ", frame[0])
    return capitalised((source.replace(SLOT, english), frame[1].replace(SLOT, german)))


def _slots(entry: Entry) -> Iterator[tuple[str, str, str]]:
    """The kind of gap that each of its forms fills, and that form in English and in German."""
    sense = entry.sense
    if sense.kind == "noun":
        yield sense.grammar, sense.english, sense.german
        if sense.form and entry.english.get("NNS", sense.english) != sense.english:
            yield "plural", entry.english["NNS"], sense.form
    elif sense.kind == "adj":
        regular = not sense.german.endswith(("e", "el", "er", "a", "och"))
        yield from ((f"-{ending}", sense.english, sense.german + ending) for ending in (ENDINGS if regular else [""]))


def _real_frames(entries: Sequence[Entry], pairs: Sequence[Pair]) -> dict[str, list[Pair]]:
    by_word, found = defaultdict(list), defaultdict(list)
    for entry in entries:
        for kind, english, german in _slots(entry):
            if not (kind == "plural" and german.endswith(("n", "s"))):  # that could be a dative
                by_word[english].append((kind, german))
    for source, target in (pair for pair in pairs if pair[0].count(" ") < LONGEST_FRAME):
        words, translated = WORD.findall(source.lower()), WORD.findall(target)
        for word in words:
            for kind, german in by_word.get(word, ()):
                if words.count(word) == translated.count(german) == 1:
                    before = r"(\b(?:is|are|was|were|very|too|so) )" if kind == "-" else rf"({_DETERMINER})"
                    frame, count = re.subn(rf"{before}(?i:{word})(?![\w'’-])", rf"\1{SLOT}", source)
                    if count:
                        found[kind].append((frame, re.sub(rf"\b{german}\b", SLOT, target)))
    return found


def _verb_drill(entry: Entry, tag: str, rng: random.Random) -> Pair:
    verb, case = entry.verb, entry.sense.grammar
    assert verb
    # A passive needs an object, and without one the perfect may need "sein".
    choices = [each for each in frames()["verbs"][tag] if case == "accusative" or "{participle}" not in each[1]]
    english, german = rng.choice(choices or frames()["verbs"]["VBD"])
    (one, der), (many, die) = rng.choice(frames()["verbs"]["one"]), rng.choice(frames()["verbs"]["many"])
    thing, *objects = rng.choice(frames()["verbs"]["objects"])
    thing, taken = ("", "") if case == "none" else (thing, objects[case == "dative"])
    adverb, umstand = rng.choice(frames()["verbs"]["adverbs"]) if case == "none" or rng.random() < 0.2 else ("", "")
    source = english.format(one=one, many=many, rest=f"{thing} {adverb}", **entry.english)
    forms = {"plural": verb.plural, "zu": verb.with_zu, **vars(verb)}
    target = german.format(one=der, many=die, rest=f"{taken} {umstand}", **forms)
    source, target = (re.sub(r" (?=[.,?!])", "", " ".join(side.split())) for side in (source, target))
    return capitalised((source, target))


def word_drills(entries: Sequence[Entry], pairs: Sequence[Pair], rng: random.Random) -> Iterator[Pair]:
    real = _real_frames(entries, pairs)
    real["adv"] = [(english.format(SLOT), german.format(SLOT)) for english, german in frames()["adverbs"]]
    for entry in entries:
        sense, slots = entry.sense, [*_slots(entry)]
        if entry.verb and len(entry.english) == 5:
            for tag, form in entry.english.items():
                yield from (_verb_drill(entry, tag, rng) for _each in range(_wanted(form)))
            yield f"to {sense.english}", sense.german
        elif sense.kind == "noun":
            for kind, english, german in slots:
                yield from (_filled(rng.choice(real[kind]), english, german) for _each in range(_wanted(english)))
        elif not entry.verb:
            slots = slots + 2 * slots[:1] or [("adv", sense.english, sense.german)]
            for kind, english, german in rng.choices(slots, k=_wanted(sense.english)):
                yield _filled(rng.choice(real[kind]), english, german)
        if not entry.verb:
            yield sense.english, sense.german


def place_drills(ding: Ding, rng: random.Random) -> Iterator[Pair]:
    """Cities and regions are Ding's, and countries are the Unicode CLDR's."""
    english, german = Locale("en").territories, Locale("de").territories
    countries = [([english[code]], [name]) for code, name in german.items() if code in english]
    without_article = [each for each in countries if not re.search(r"(ei|iz|ine|nde|nen|len|ak|an)$| ", each[1][0])]
    for names, namen in [*ding.places(), *without_article]:
        name = max(names, key=lambda each: zipf_frequency(each, "en"))
        translated = max(namen, key=lambda each: zipf_frequency(each, "de"))
        # Nice and Chad are mostly no places, and Mumbai is not Bombay in today's German.
        usable = (name + translated).isalpha() and not getAllLemmas(name.lower()) and name not in ("Chad", *namen)
        if usable and zipf_frequency(name, "en") > 2.6:
            for source, target in rng.choices(frames()["places"], k=round(20 * (zipf_frequency(name, "en") - 2))):
                yield source.format(name), target.format(translated)
