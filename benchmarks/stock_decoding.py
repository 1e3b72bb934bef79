"""The decoding peers, each given our weights: ids in, ids out, with the same beam and batches of the same size."""

import io
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from attnlab.config import EOS, EXTRA_TOKENS, PAD
from attnlab.data.batching import pad
from attnlab.decoding.hypotheses import length_penalty
from attnlab.subjects.ctranslate import ctranslate2_files
from attnlab.subjects.marian import as_marian
from attnlab.subjects.translator import Translator

Search = Callable[[Sequence[list[int]]], list[list[int]]]


def marian(translator: Translator, beam: int) -> Search:
    ours, model = translator.network.config, as_marian(translator.network)

    @torch.inference_mode()
    def search(sources: Sequence[list[int]]) -> list[list[int]]:
        source = pad([[*ids, EOS] for ids in sources], torch.device("cpu"))
        limit = source.size(1) + EXTRA_TOKENS
        found = model.generate(
            source,
            attention_mask=source != PAD,
            num_beams=beam,
            max_length=limit + 1,
            length_penalty=ours.length_penalty,
        )
        return [[token for token in row if token > EOS] for row in found.tolist()]

    return search


def ctranslate2(translator: Translator, beam: int, patience: float = 1) -> Search:
    """Of the hypotheses that it finishes, the best by our length penalty is taken."""
    import ctranslate2

    ours, pieces = translator.config, translator.tokenizer.pieces
    files = {name: io.BytesIO(each) for name, each in ctranslate2_files(translator).items()}
    engine = ctranslate2.Translator("ours", compute_type="float32", intra_threads=torch.get_num_threads(), files=files)

    def best(result: Any) -> list[str]:
        lengths = np.array([len(each) + 1 for each in result.hypotheses])
        return result.hypotheses[np.argmax(np.array(result.scores) / length_penalty(lengths, ours.length_penalty))]

    def search(sources: Sequence[list[int]]) -> list[list[int]]:
        found = engine.translate_batch(
            [[pieces[token] for token in ids] for ids in sources],
            beam_size=beam,
            patience=patience,
            num_hypotheses=round(beam * patience),
            length_penalty=0,
            return_scores=True,
            max_decoding_length=max(map(len, sources)) + 1 + EXTRA_TOKENS,
        )
        return [translator.tokenizer.ids_of(best(each)) for each in found]

    return search
