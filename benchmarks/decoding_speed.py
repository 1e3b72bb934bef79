"""Our beam search against `transformers` and CTranslate2, with the same trained weights."""

import statistics
import time
from collections.abc import Sequence
from typing import Any

import stock_decoding

import attnlab
from attnlab.data.datasets import load_test_set
from attnlab.data.encoded import cut_batches
from attnlab.decoding.hypotheses import length_penalty
from attnlab.subjects.own_translator import BATCH_TOKENS
from attnlab.subjects.translator import Translator

BEAM, MANY, SINGLES, ROUNDS = 4, 512, 48, 3


def searching(who: str, model: str, *options: float) -> dict[str, Any]:
    translator = attnlab.load(model, "cpu")
    assert isinstance(translator, Translator)
    sources = sorted((translator.tokenizer.encode(text) for text, _ in load_test_set("multi30k-val")[:MANY]), key=len)
    lengths = [len(ids) + 1 for ids in sources]
    batches = [list(range(MANY))] if who == "ours" else cut_batches(range(MANY), lengths, BATCH_TOKENS // BEAM)

    def ours(batch: Sequence[list[int]]) -> list[list[int]]:
        return translator.search(batch, BEAM)

    search = ours if who == "ours" else getattr(stock_decoding, who)(translator, BEAM, *options)
    search(sources[:8])
    many, single = [], []
    for _ in range(ROUNDS):
        started = time.perf_counter()
        outputs = [ids for batch in batches for ids in search([sources[index] for index in batch])]
        many.append(time.perf_counter() - started)
        started = time.perf_counter()
        for index in range(SINGLES):  # spread over all lengths
            search([sources[(2 * index + 1) * MANY // (2 * SINGLES)]])
        single.append((time.perf_counter() - started) / SINGLES)
    losses = (translator.loss([pair]) for pair in zip(sources, outputs, strict=True))
    penalties = (length_penalty(len(ids) + 1, translator.length_penalty) for ids in outputs)
    scores = [-float(loss / penalty) for loss, penalty in zip(losses, penalties, strict=True)]
    return {"many": statistics.median(many), "single": statistics.median(single), "outputs": outputs, "scores": scores}
