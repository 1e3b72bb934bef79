"""What a run learns from: its corpus, its vocabulary and its batches."""

import random
from dataclasses import dataclass

from attnlab.config import RunConfig
from attnlab.data.batching import TrainingBatches
from attnlab.data.corpus import Corpus
from attnlab.data.datasets import load_corpus
from attnlab.data.tokenizer import Tokenizer
from attnlab.i18n import _

VOCABULARY_PAIRS = 1_000_000  # enough to learn the pieces from


@dataclass(frozen=True)
class Material:
    config: RunConfig  # with the vocabulary's real size
    corpus: Corpus
    tokenizer: Tokenizer
    batches: TrainingBatches
    notes: tuple[str, ...]


def prepare(config: RunConfig, tokenizer: Tokenizer | None = None) -> Material:
    corpus = load_corpus(config)
    notes = list(corpus.notes)
    if tokenizer is None:
        pairs = corpus.train
        if len(pairs) > VOCABULARY_PAIRS:
            pairs = random.Random(0).sample(pairs, VOCABULARY_PAIRS)
        texts = [side for pair in pairs for side in pair]
        tokenizer = Tokenizer.train(texts, config.model.vocab_size, config.data.tokens)
    if len(tokenizer) != config.model.vocab_size:
        notes.append(
            _("The vocabulary has {size:,} pieces in place of {asked:,}, to suit this corpus.").format(
                size=len(tokenizer), asked=config.model.vocab_size
            )
        )
    batches = TrainingBatches(corpus.train, tokenizer, config)
    if batches.dropped:
        notes.append(
            _("Pairs dropped for being longer than {limit} tokens: {count}.").format(
                limit=batches.max_tokens, count=batches.dropped
            )
        )
    return Material(config.changed({"model.vocab_size": len(tokenizer)}), corpus, tokenizer, batches, tuple(notes))
