"""Which sentences to give the teacher: short ones that hold common words which the data hardly has."""

from collections import Counter
from collections.abc import Iterable
from functools import cache

from wordfreq import top_n_list

from corpora.sources import GERMAN_SETS, WORD, broad, captions, kept_apart, tatoeba, word_counts

COMMONEST, ENOUGH, LONGEST = 15_000, 40, 18  # words; sentences for each; words in a sentence


@cache
def common_words() -> list[str]:
    return [word for word in top_n_list("en", COMMONEST) if WORD.fullmatch(word)]


@cache
def counts_so_far() -> Counter[str]:
    pairs = [*tatoeba(), *captions(), *broad("t5-small"), *broad("news"), *broad("ding-sentences")]
    return word_counts(english for english, _german in pairs)


def sentences_to_translate(candidates: Iterable[str]) -> list[str]:
    """Greedily, the shortest first."""
    counts, common, chosen = Counter(counts_so_far()), set(common_words()), []
    short = [(each, "") for each in dict.fromkeys(candidates) if len(each.split()) <= LONGEST]
    for sentence, _none in sorted(kept_apart(short, GERMAN_SETS), key=lambda pair: len(pair[0])):
        words = {word for word in WORD.findall(sentence) if word.islower()} & common  # names are copied anyway
        if any(counts[word] < ENOUGH for word in words):
            chosen.append(sentence)
            counts.update(words)
    return chosen
