"""Well-known models in the lab's terms, with what they have or lack beside the lab's layers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from attnlab.config import ModelConfig
from attnlab.i18n import _

TOKENS_FOR_EACH_PARAMETER = 20  # Hoffmann et al. 2022: Chinchilla had 70 billion and 1.4 trillion


@dataclass(frozen=True)
class Famous:
    name: str
    model: ModelConfig
    published: str
    note: str
    own_parts: Callable[[ModelConfig], int] = lambda _model: 0


def _one_stack(vocab_size: int, layers: int, d_model: int, heads: int, **parts: Any) -> ModelConfig:
    usual: dict[str, Any] = {
        "d_ff": 4 * d_model,
        "positions": "learned",
        "feed_forward": "gelu",
        "connection": "pre-norm",
    }
    return ModelConfig(vocab_size, layers, d_model, heads=heads, architecture="decoder-only", **usual | parts)


def _of_bert(model: ModelConfig) -> int:
    segments, norm, pooler = 2 * model.d_model, 2 * model.d_model, model.d_model * (model.d_model + 1)
    return segments + norm + pooler


def _of_llama(model: ModelConfig) -> int:
    attention = model.heads * model.key_width + model.key_value_heads * (model.key_width + model.value_width)
    return model.vocab_size * model.d_model - model.layers * (attention + 2 * model.d_ff + 2 * model.d_model)


def famous_models() -> dict[str, Famous]:
    llama = {"d_ff": 14_336, "kv_heads": 8, "positions": "rope", "feed_forward": "swiglu", "norm": "rms"}
    return {
        "bert": Famous(
            "BERT base",
            _one_stack(30_522, 12, 768, 12, max_positions=512, connection="post-norm"),
            _("110 million"),
            _(
                "BERT's own parts are two segment embeddings, a LayerNorm and a pooling layer. It has no causal mask, "
                "so it keeps no key–value cache."
            ),
            _of_bert,
        ),
        "gpt-2": Famous(
            "GPT-2",
            _one_stack(50_257, 12, 768, 12, max_positions=1024),
            _("124 million"),
            _("Its paper printed 117 million, which its makers later corrected."),
        ),
        "gpt-3": Famous(
            "GPT-3",
            _one_stack(50_257, 96, 12_288, 96, max_positions=2048),
            _("175 billion"),
            _("Every second layer of GPT-3 uses sparse attention, which saves some of these FLOPs."),
        ),
        "llama-3-8b": Famous(
            "Llama 3 8B",
            _one_stack(128_256, 32, 4096, 32, **llama),
            _("8.03 billion"),
            _("Llama's own parts are a separate output matrix, minus the biases that it does not have."),
            _of_llama,
        ),
    }
