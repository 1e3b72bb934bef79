"""For each common English word, the one of the dictionary's senses that real translations use most."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from lemminflect import getAllLemmas, getInflection
from wordfreq import zipf_frequency

from attnlab.data.corpus import Pair
from corpora.conjugation import Verb, conjugated
from corpora.ding import Ding, Sense
from corpora.scarce import common_words
from corpora.sources import WORD

ENDINGS = "", "e", "en", "er", "es", "em"
_TAGS = {"noun": ("NNS",), "verb": ("VBZ", "VBD", "VBN", "VBG"), "adj": (), "adv": ()}
_FUNCTION_WORDS = 150  # the commonest, which the data teaches well and a dictionary badly


@dataclass(frozen=True)
class Entry:
    sense: Sense
    english: dict[str, str]  # its forms, by their Penn Treebank tags
    verb: Verb | None

    def german_forms(self) -> list[list[str]]:
        sense, verb = self.sense, self.verb
        if verb:
            finite = ([each, verb.prefix] for each in (verb.third, verb.past, verb.plural))
            whole = verb.infinitive, verb.participle, verb.prefix + verb.third, verb.prefix + verb.past
            return [*(list(filter(None, each)) for each in finite), *([each] for each in whole)]
        if sense.kind == "noun":
            return [[each] for each in (sense.german, sense.form) if each]
        return [[sense.german + ending] for ending in ENDINGS]


def _index(texts: Iterable[str]) -> dict[str, set[int]]:
    found = defaultdict(set)
    for number, text in enumerate(texts):
        for word in WORD.findall(text):
            found[word].add(number)
    return found


def lexicon(ding: Ding, pairs: Sequence[Pair]) -> list[Entry]:
    words = common_words()
    lemmas = {(kind.lower(), each) for word in words for kind, found in getAllLemmas(word).items() for each in found}
    unlisted = {word for word in words if not getAllLemmas(word)}  # such as newer words
    listed, candidates = ding.finite_forms(), defaultdict(list)
    for sense in ding.senses():
        if ((sense.kind, sense.english) in lemmas or sense.english in unlisted) and len(sense.english) > 2:
            candidates[sense.kind, sense.english].append(sense)
    # German keeps its case, which tells a noun from a verb.
    in_english, in_german = _index(each.lower() for each, _de in pairs), _index(each for _en, each in pairs)
    entries = []
    for (kind, lemma), senses in sorted(candidates.items()):
        if lemma in words[:_FUNCTION_WORDS]:
            continue
        forms = {"base": lemma} | {tag: found[0] for tag in _TAGS[kind] if (found := getInflection(lemma, tag))}
        english = set().union(*(in_english[each] for each in forms.values()))
        scored = []
        for sense in senses:
            verb = conjugated(sense.german, sense.form, listed) if kind == "verb" else None
            entry = Entry(sense, forms, verb)
            german = set().union(
                *(set.intersection(*(in_german[each] for each in form)) for form in entry.german_forms())
            )
            shared = len(english & german)
            dice = 2 * shared / (len(english) + len(german) + 4) if shared > 1 else 0.0
            usual = min(zipf_frequency(sense.german, "de"), zipf_frequency(lemma, "en") + 0.5) - 0.4 * sense.place
            transitive = sense.grammar == "accusative"
            scored.append((round(dice, 3), bool(verb), usual + 0.3 * bool(sense.form) + 1.5 * transitive, usual, entry))
        dice, _conjugates, _rank, usual, best = max(scored, key=lambda each: each[:3])
        # With no evidence, trust the dictionary only if the word has no other part of speech and no rival in the data.
        trusted = len(getAllLemmas(lemma)) <= 1 and len(english) < 60 and usual > 1.5
        if (dice >= 0.04 or trusted) and (best.verb or kind != "verb"):
            entries.append(best)
    return entries
