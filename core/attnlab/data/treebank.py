"""NLTK's sample of the Penn Treebank, as pairs of a sentence and its tree."""

import random
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from attnlab.data.corpus import Corpus, Pair, without_sources
from attnlab.data.downloads import data_file
from attnlab.data.trees import Phrase, Tree

FILES = {"train": range(1, 170), "validation": range(170, 180), "test": range(180, 200)}  # each is one article
GRAFTED, MOST_GRAFTED_TOKENS, MOST_PHRASE_WORDS = 40_000, 80, 16
# The treebank may not be passed on, so a run shows these. They are model-written and model-labelled.
OWN_TREES = (
    "(S (NP The company )NP (VP sold (NP its shares )NP )VP . )S",
    "(S (NP Prices )NP (VP rose (PP in (NP the first quarter )NP )PP )VP . )S",
    "(S (NP She )NP (VP said (SBAR that (S (NP the plan )NP (VP would (VP fail )VP )VP )S )SBAR )VP . )S",
    "(S (NP (NP The president )NP (PP of (NP the bank )NP )PP )NP (VP wants (NP a new office )NP )VP . )S",
)
_TOKEN = re.compile(r"\((\S+) ([^\s()]+)\)|\(([^\s()]*)|\)")


def trees_in(text: str) -> Iterator[Tree]:
    """Without word classes, function tags such as -SBJ, and words that are not spoken."""
    words: list[str] = []
    phrases: list[Phrase] = []
    unclosed: list[int] = []
    for found in _TOKEN.finditer(text):
        word_class, word, label = found.groups()
        if word:
            words += [word] if word_class != "-NONE-" else []
        elif label is not None:
            unclosed.append(len(phrases))
            phrases.append((re.split("[-=|]", label)[0], len(words), 0))
        else:
            closed = unclosed.pop()
            phrases[closed] = *phrases[closed][:2], len(words)
            if not unclosed:
                yield Tree(tuple(words), tuple(each for each in phrases if each[0] and each[1] < each[2]))
                words, phrases = [], []


def _pair(tree: Tree) -> Pair:
    return " ".join(tree.words), str(tree)


@cache
def _trees(split: str) -> list[Tree]:
    with zipfile.ZipFile(data_file("treebank/treebank.zip")) as archive:
        texts = [archive.read(f"treebank/combined/wsj_{number:04}.mrg").decode() for number in FILES[split]]
    return [tree for text in texts for tree in trees_in(text)]


def treebank(split: str) -> list[Pair]:
    return list(map(_pair, _trees(split)))


def own_trees() -> list[Pair]:
    return [_pair(tree) for tree in map(Tree.read, OWN_TREES) if tree]


def _inner_trees(tree: Tree) -> Iterator[Tree]:
    """Phrases of three words or more. They are short, which makes them a model's first lessons."""
    for at, (_label, start, end) in enumerate(tree.phrases[1:], 1):
        if 3 <= end - start <= MOST_PHRASE_WORDS:
            inner = [(name, a - start, b - start) for name, a, b in tree.phrases[at:] if b <= end]
            yield Tree(tree.words[start:end], tuple(inner))


def _spans(tokens: Sequence[str]) -> Iterator[slice]:
    """Of each phrase inside a tree's text."""
    opened = []
    for at, token in enumerate(tokens[1:-1], 1):
        if token[0] == "(":
            opened.append(at)
        elif token[0] == ")":
            yield slice(opened.pop(), at + 1)


def grafted(trees: Sequence[Tree], count: int) -> Iterator[Pair]:
    """New trees, in which phrases give way to others with the same label. The real ones would be learned by heart."""
    rng, texts, phrases = random.Random("grafts"), [str(tree).split() for tree in trees], defaultdict(list)
    for tokens in texts:
        for span in _spans(tokens):
            phrases[tokens[span.start]].append(tokens[span])
    for _ in range(count):
        tokens = list(rng.choice(texts))
        for _graft in range(3):
            if spans := list(_spans(tokens)):
                span = rng.choice(spans)
                tokens[span] = rng.choice(phrases[tokens[span.start]])
        if len(tokens) <= MOST_GRAFTED_TOKENS:
            yield " ".join(each for each in tokens if each[0] not in "()"), " ".join(tokens)


def treebank_corpus() -> Corpus:
    phrases = [each for tree in _trees("train") for each in _inner_trees(tree)]
    pairs = [*treebank("train"), *map(_pair, phrases), *grafted(_trees("train"), GRAFTED)]
    return Corpus(list(without_sources(pairs, treebank("validation") + treebank("test"))), treebank("validation"))
