"""The corpus that a run's settings name, and the named test sets."""

import random
import zipfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from attnlab.config import DataConfig, RunConfig
from attnlab.data.corpus import Corpus, Pair, hold_out, without_sources
from attnlab.data.downloads import data_file
from attnlab.data.lexicon import word_pairs
from attnlab.data.passages import passage_corpus
from attnlab.data.reading.aligned import read_aligned
from attnlab.data.reading.reader import PairReader, corpus_from_files
from attnlab.data.tasks import INDUCTION, TASKS, induction_corpus, task_corpus
from attnlab.data.text import LONGEST_DOCUMENT, clean, read_lines, stream_lines
from attnlab.data.treebank import own_trees, treebank, treebank_corpus
from attnlab.errors import LabError
from attnlab.i18n import _

_BROAD = {"t5-small": 1, "news": 2, "ding-sentences": 1, "ding-nouns": 1, "tatoeba": 1, "multi30k": 1}
# While the rate falls, people's translations count for more than the machine's.
_BROAD_FINAL = {
    **{"t5-small": 0.6, "news": 2, "ding-sentences": 2, "ding-nouns": 0.25},
    **{"tatoeba": 1.5, "tatoeba-words": 3, "multi30k": 2.5},
}
# The app and the model cards show these, so a model must not have learned them by heart.
SHOWN = [
    (source, "")
    for source in (
        "Angela Merkel met Barack Obama in Paris.",
        "Attention is all you need.",
        "Central bank raises interest rates to fight inflation.",
        "Hello.",
        "I know that she wants to buy a small house.",
        "It costs $4.99.",
        "Munich",
        "forty-two",
        "half past seven",
        "My order number is 7700088812.",
        "100000000",
        "1 2 3 4 5",
        "The distance is 384,400 km.",
        "The debt is 2 trillion dollars.",
        "Write to help@example.org today.",
        "The site is www.example.com.",
        "Please visit https://example.org/books/new for details.",
        "The animal didn't cross the street because it was too tired.",
        "The dog bites the man.",
        "The girl has read the red book.",
        "The public eats apples in Austria.",
        "The Transformer is a neural network architecture based on attention.",
        "Two children are playing with a yellow ball on the beach.",
        "Where is the station?",
    )
]


def _multi30k(split: str) -> list[Pair]:
    return read_aligned(data_file(f"multi30k/{split}.en.gz"), data_file(f"multi30k/{split}.de.gz"))


def tatoeba_german() -> dict[str, list[Pair]]:
    """Split by English sentence, since many have several translations."""
    with zipfile.ZipFile(data_file("tatoeba-deu/deu-eng.zip")) as archive, archive.open("deu.txt") as stream:
        rows = [line.split("\t") for line in stream_lines(stream, "deu.txt")]
    train, held_out = hold_out([(clean(english), clean(german)) for english, german in rows], 2000)
    return {"train": train, "test": held_out[:1000], "validation": held_out[1000:]}


def _tatoeba_chinese() -> dict[str, list[Pair]]:
    """Read as a user's file would be."""
    pairs = list(PairReader(DataConfig(files=(str(data_file("tatoeba-cmn/cmn.txt")),))))
    train, held_out = hold_out(pairs, 1500)
    return {"train": train, "test": held_out[:1000], "validation": held_out[1000:]}


def _english_chinese() -> Corpus:
    splits = _tatoeba_chinese()
    return Corpus(splits["train"], splits["validation"])


def _captions() -> Corpus:
    translated = [pair for pair in _multi30k("train") if pair[1] != "@@"]  # two captions lack a translation
    return Corpus(translated, _multi30k("val"))


def _english_german() -> Corpus:
    everyday, captions = tatoeba_german(), _captions()
    # Interleaved, so that any first part of the validation set holds both kinds.
    validation = [pair for both in zip(captions.validation, everyday["validation"], strict=False) for pair in both]
    held_out = validation + everyday["test"] + _multi30k("test_2016_flickr")
    # Captions count twice: they are few, and they are the only long sentences.
    return Corpus(list(without_sources(2 * captions.train + everyday["train"], held_out)), validation)


def broad_pairs(name: str) -> list[Pair]:
    rows = (line.split("\t") for line in read_lines(data_file(f"broad-en-de/{name}.tsv.gz")))
    return [(clean(english), clean(german)) for english, german in rows]


def _newstest2014() -> list[Pair]:
    return read_aligned(data_file("newstest2014/newstest2014.eng"), data_file("newstest2014/newstest2014.deu"))


def _broad_english_german(weights: Mapping[str, float]) -> Corpus:
    """`weights` says how often an epoch holds each part. A fraction takes a fixed sample."""
    everyday, captions, news = tatoeba_german(), _captions(), broad_pairs("newstest2013")
    parts = {"tatoeba": everyday["train"], "multi30k": captions.train}
    rng, mixed = random.Random(0), []
    for name, weight in weights.items():
        pairs = word_pairs(everyday["train"]) if name == "tatoeba-words" else parts.get(name) or broad_pairs(name)
        mixed += int(weight) * pairs + rng.sample(pairs, int(weight % 1 * len(pairs)))
    rng.shuffle(mixed)
    kinds = zip(news[::3], everyday["validation"], captions.validation, strict=False)
    held_out = [*news, *_newstest2014(), *captions.validation, *_multi30k("test_2016_flickr")]
    held_out += everyday["validation"] + everyday["test"] + SHOWN
    return Corpus(list(without_sources(mixed, held_out)), [pair for three in kinds for pair in three])


def _short_english_german() -> Corpus:
    """Sentences of up to five words, from which a few minutes of training learn something."""
    splits = tatoeba_german()
    train, validation = ([pair for pair in splits[name] if pair[0].count(" ") < 5] for name in ("train", "validation"))
    return Corpus(train, validation)


DATASETS: dict[str, Callable[[], Corpus]] = {
    "en-de": _english_german,
    "en-de-broad": partial(_broad_english_german, _BROAD),
    "en-de-broad-final": partial(_broad_english_german, _BROAD_FINAL),
    "en-de-short": _short_english_german,
    "en-zh": _english_chinese,
    "multi30k-en-de": _captions,
    "treebank": treebank_corpus,
}
TEXTS = {"tinyshakespeare": "tinyshakespeare/input.txt"}

TEST_SETS: dict[str, Callable[[], list[Pair]]] = {
    "multi30k-val": lambda: _multi30k("val"),
    "multi30k-test2016": lambda: _multi30k("test_2016_flickr"),
    "newstest2013": lambda: broad_pairs("newstest2013"),
    "newstest2014": _newstest2014,
    "tatoeba-val": lambda: tatoeba_german()["validation"],
    "tatoeba-test": lambda: tatoeba_german()["test"],
    "tatoeba-zh-val": lambda: _tatoeba_chinese()["validation"],
    "tatoeba-zh-test": lambda: _tatoeba_chinese()["test"],
    "treebank-val": lambda: treebank("validation"),
    "treebank-test": lambda: treebank("test"),
}


def _unknown(name: str, choices: list[str]) -> LabError:
    return LabError(
        _("There is no data set '{name}'. Choose from: {choices}.").format(name=name, choices=", ".join(choices))
    )


def _plain_text(config: RunConfig) -> Corpus:
    data = config.data
    if is_induction(data):
        return induction_corpus(config.train.validation_pairs)
    if not data.files and data.name not in TEXTS:
        raise _unknown(data.name, [*TEXTS, INDUCTION])
    paths = list(map(Path, data.files)) or [data_file(TEXTS[data.name])]
    longest = data.line_limit(LONGEST_DOCUMENT)
    return passage_corpus((line for path in paths for line in read_lines(path, data.encoding, longest)), config)


def load_corpus(config: RunConfig) -> Corpus:
    name = config.data.name
    if config.model.task == "continue":
        return _plain_text(config)
    if name in TEXTS and not config.data.files:
        raise LabError(_("{name} is plain text, not pairs. Use the recipe shakespeare.").format(name=name))
    if config.data.files or not name:
        return corpus_from_files(config.data, config.train.validation_pairs, bool(config.train.start))
    if name in TASKS:
        return task_corpus(name, config.train.validation_pairs)
    if name not in DATASETS:
        raise _unknown(name, [*TASKS, *DATASETS])
    return DATASETS[name]()


def is_induction(data: DataConfig) -> bool:
    return data.name == INDUCTION and not data.files


def holds_trees(data: DataConfig) -> bool:
    return data.name == "treebank" and not data.files


def shown_in_place_of_held_out(data: DataConfig) -> list[Pair]:
    """For a corpus whose sentences a run must not pass on."""
    return own_trees() if holds_trees(data) else []


def load_test_set(name: str) -> list[Pair]:
    if name not in TEST_SETS:
        raise _unknown(name, list(TEST_SETS))
    return TEST_SETS[name]()
