"""What a run learns from: its vocabulary, its pairs as tokens, and the pairs that it holds out."""

import base64
import dataclasses
import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from attnlab import __version__
from attnlab.config import RunConfig
from attnlab.data.batching import TrainingBatches
from attnlab.data.capitals import with_capitals
from attnlab.data.corpus import Corpus, Pair
from attnlab.data.datasets import DATASETS, load_corpus
from attnlab.data.encoded import EncodedPair, EncodedPairs
from attnlab.data.text import cannot_read
from attnlab.data.token_cache import TokenCache
from attnlab.data.tokenizer import Tokenizer
from attnlab.data.word_counts import WordCounts
from attnlab.errors import LabError
from attnlab.i18n import _, as_stored, from_stored, joined
from attnlab.subjects.torch_model import TorchModel
from attnlab.training.starting import corpus_notes, open_start, refuse_contradictions


@dataclass(frozen=True)
class PreparedData:
    config: RunConfig  # with the vocabulary's real size
    tokenizer: Tokenizer
    batches: TrainingBatches
    validation: list[Pair]
    fingerprint: str  # of the training pairs
    notes: tuple[str, ...]
    words: WordCounts  # of this corpus alone


def prepare(
    config: RunConfig, tokenizer: Tokenizer | None = None, tell: Callable[[str], None] = lambda _message: None
) -> PreparedData:
    """Named data sets, and files too large to hold, go through the token cache. `tokenizer` is a resumed run's."""
    named = config.data.name in DATASETS and not config.data.files
    start = open_start(config.train.start) if config.train.start and not tokenizer else None
    if start:
        refuse_contradictions(config, start)
    inherited = None if config.train.new_vocabulary else start
    key = _cache_key(config, tokenizer or (inherited.tokenizer if inherited else None))
    cache = TokenCache(key)
    if tokenizer and (facts := cache.facts()) and facts["tokenizer"] != _as_text(tokenizer):
        cache = TokenCache(f"{key}-{hashlib.sha256(tokenizer.serialised).hexdigest()[:8]}")
    if (facts := cache.facts()) is None:
        corpus = load_corpus(config)
        if inherited and not config.train.new_characters:
            corpus = dataclasses.replace(corpus, notes=(*corpus.notes, *corpus_notes(inherited, corpus.train)))
        if not named and corpus.whole is None:
            encoding = _Encoding(config, corpus, tokenizer or vocabulary_for(config, corpus, inherited))
            examples = EncodedPairs.of(encoding)
            return _material(config, encoding.facts(), lambda: examples)
        with cache.building():
            if (facts := cache.facts()) is None:  # unless another process built it meanwhile
                tell(_("Tokenising the corpus, once, into {folder}").format(folder=cache.folder))
                encoding = _Encoding(config, corpus, tokenizer or vocabulary_for(config, corpus, inherited))
                cache.write(encoding)
                cache.finish(facts := encoding.facts())
    return _material(config, facts, cache.examples)


def vocabulary_for(config: RunConfig, corpus: Corpus, inherited: TorchModel | None) -> Tokenizer:
    if inherited:
        tokenizer = inherited.tokenizer
        if config.train.new_characters:
            characters = "".join(sorted(corpus.alphabet.union(*chain(*corpus.train)) - {" "}))
            tokenizer = tokenizer.with_pieces((each, 0.0) for each in tokenizer.unseen(characters))
    else:
        tokenizer = Tokenizer.train(corpus.vocabulary_texts(), config.model.vocab_size, config.data.tokens)
    return with_capitals(tokenizer, (source for source, _target in corpus.train)) if config.data.capitals else tokenizer


def all_too_long(limit: int) -> LabError:
    message = joined(
        _("Every pair is longer than {limit} tokens, so all would be dropped. Split them into sentences."),
        _("Or raise {data.max_tokens} or {train.batch_tokens}."),
    )
    return LabError(message.format(limit=limit))


def _as_text(tokenizer: Tokenizer) -> str:
    return base64.b64encode(tokenizer.serialised).decode()


def _cache_key(config: RunConfig, tokenizer: Tokenizer | None) -> str:
    """From the files' bytes and every setting that shapes the tokens."""
    data = dataclasses.replace(config.data, files=(), augment=False, augment_version=1, group_by_length=True)
    settings = __version__, data, config.model.vocab_size, config.longest_example, config.train.validation_pairs
    digest = hashlib.sha256((repr(settings) + "passages" * (config.model.task == "continue")).encode())
    if config.train.start and tokenizer:  # this vocabulary does not follow from the corpus
        digest.update(tokenizer.serialised + bytes(config.train.new_characters))
    for path in map(Path, config.data.files):
        try:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        except OSError as error:
            raise cannot_read(path, error) from error
    return digest.hexdigest()[:24]


class _Encoding:
    """The training pairs as tokens, to be iterated once. Then `facts` has the rest of a `PreparedData`."""

    def __init__(self, config: RunConfig, corpus: Corpus, tokenizer: Tokenizer) -> None:
        self._corpus = corpus
        self._tokenizer = tokenizer
        self._limit = config.longest_example
        self._digest = hashlib.sha256()
        self._kept = self._dropped = 0

    def __iter__(self) -> Iterator[EncodedPair]:
        encode = self._tokenizer.encode_cleaned
        for source, target in self._corpus.training_pairs():
            self._digest.update(f"{source}\t{target}\n".encode())
            example = encode(source), encode(target)
            if max(map(len, example)) <= self._limit:
                self._kept += 1
                yield example
            else:
                self._dropped += 1
        if not self._kept:
            raise all_too_long(self._limit)

    def facts(self) -> dict[str, Any]:
        return {
            "tokenizer": _as_text(self._tokenizer),
            "validation": self._corpus.validation,
            "fingerprint": self._digest.hexdigest(),
            "notes": list(map(as_stored, self._corpus.notes)),
            "words": vars(WordCounts.of(self._corpus.train)),
            "too_long": self._dropped,
        }


def _material(config: RunConfig, facts: dict[str, Any], examples: Callable[[], EncodedPairs]) -> PreparedData:
    tokenizer, notes, limit = (
        Tokenizer(base64.b64decode(facts["tokenizer"])),
        list(map(from_stored, facts["notes"])),
        config.longest_example,
    )
    if len(tokenizer) != config.model.vocab_size and not config.data.capitals:
        notes.append(
            _("The vocabulary has {size:,} tokens in place of {asked:,}, to suit this corpus.").format(
                size=len(tokenizer), asked=config.model.vocab_size
            )
        )
    if dropped := facts["too_long"]:
        notes.append(
            _("Pairs dropped for being longer than {limit} tokens: {count}.").format(limit=limit, count=dropped)
        )
    return PreparedData(
        config.changed({"model.vocab_size": len(tokenizer)}),
        tokenizer,
        TrainingBatches(examples, tokenizer, config),
        [(source, target) for source, target in facts["validation"]],
        facts["fingerprint"],
        tuple(notes),
        WordCounts(**facts["words"]),
    )
