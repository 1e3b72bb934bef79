"""The other ways in which a term is written, for the search and for explaining it where it stands."""

import re
from dataclasses import dataclass

from attnlab.i18n import speaking
from attnlab.topics.glossary.terms import terms

_ALSO = {
    "Attention": "attention weight",
    "Attention head": "head",
    "Beam search": "beam",
    "BLEU score": "BLEU",
    "Causal mask": "mask, masked attention, look-ahead mask",
    "Dot product": "dot-product, scalar product, inner product",
    "Feed-forward block": "feed-forward, feed-forward network, FFN, MLP",
    "Fine-tuning": "fine-tune, fine-tuned",
    "Greedy decoding": "greedy, greedy search",
    "Key–value cache": "KV cache, key-value cache",
    "Layer norm": "LayerNorm, layer normalisation, layer normalization",
    "Logits": "logit",
    "Loss": "cross-entropy",
    "Multi-head attention": "multi-head, MHA",
    "Positional encoding": "position embedding, positional embedding, sinusoid",
    "Query, key and value": "queries, QKV, W_Q, W_K, W_V",
    "Random seed": "seed",
    "Recurrent model": "recurrent, recurrence, RNN, LSTM, GRU",
    "Residual connection": "residual, skip connection",
    "RoPE": "rotary",
    "Saturation": "saturated",
    "Token": "piece, subword, vocabulary, tokenizer",
    "Validation set": "validation, test set",
}


@dataclass(frozen=True)
class Entry:
    term: str
    meaning: str
    spellings: list[str]  # in English and in the reader's language


def _parts(term: str) -> list[str]:
    """One Chinese character alone is a part of too many other words."""
    return [each for each in re.split(r", | and |[、，和与（）]", term) if len(each) > 1]


def entries() -> list[Entry]:
    with speaking("en"):
        english = list(terms())
    found = []
    for name, (term, meaning) in zip(english, terms().items(), strict=True):
        singular = dict.fromkeys([name, *_parts(name), *_parts(_ALSO.get(name, "")), *_parts(term)])
        plural = (each + ("es" if each.endswith(("s", "ch")) else "s") for each in singular if each.isascii())
        found.append(Entry(term, meaning, [*singular, *plural]))
    return found
