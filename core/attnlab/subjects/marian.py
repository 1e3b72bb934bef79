"""One of our translators as a `transformers` Marian folder, which needs no code of ours."""

import json
import tempfile
from pathlib import Path
from typing import Any

import torch

from attnlab.config import BOS, EOS, MAX_TRANSLATE_TOKENS, PAD, UNK
from attnlab.model.network import Network
from attnlab.subjects.exporting import (
    SUPPRESSED,
    card_of,
    cleaning_vocabulary,
    most_positions,
    require_paper_architecture,
)
from attnlab.subjects.hub import one_model_at_a_time
from attnlab.subjects.subject import Subject

_NAMES = {
    "self_attention.sublayer": "self_attn",
    "self_attention.norm": "self_attn_layer_norm",
    "cross_attention.sublayer": "encoder_attn",
    "cross_attention.norm": "encoder_attn_layer_norm",
    "feed_forward.sublayer.w_": "fc",
    "feed_forward.norm": "final_layer_norm",
    **{f"w_{letter}": f"{letter}_proj" for letter in "qkv"},
    "w_o": "out_proj",
    "coder.": "coder.layers.",
}
_CARD = """---
library_name: transformers
pipeline_tag: translation
tags: [marian, attention-lab]
---

# A Transformer from Attention Lab

The architecture of "Attention Is All You Need": {config.layers} + {config.layers} layers, d_model {config.d_model}, \
{config.heads} heads and {config.vocab_size:,} pieces.

```python
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

tokenizer, model = AutoTokenizer.from_pretrained("FOLDER"), AutoModelForSeq2SeqLM.from_pretrained("FOLDER")
written = model.generate(**tokenizer(["YOUR TEXT"], return_tensors="pt", padding=True))
print(tokenizer.batch_decode(written, skip_special_tokens=True))
```

It decodes greedily, and gives what `attnlab translate --beam 1` gives, with two exceptions.
The lab skips an empty text.
And it ends an output {config.extra_tokens} tokens past its input's length: pass `max_new_tokens` for that.
Beam search has another length penalty here, so it may differ.
CTranslate2's converter does not suit this folder. Use `attnlab export --format ctranslate2`.
"""


def as_marian(network: Network) -> Any:
    """Marian's fixed positions put all sines before all cosines, so the model dimension is permuted to match."""
    from transformers import GenerationConfig, MarianConfig, MarianMTModel

    ours, order = network.config, [*range(0, network.config.d_model, 2), *range(1, network.config.d_model, 2)]
    sizes = {"layers": ours.layers, "attention_heads": ours.heads, "ffn_dim": ours.d_ff}
    tokens = {"pad_token_id": PAD, "bos_token_id": BOS, "decoder_start_token_id": BOS, "eos_token_id": EOS}
    longest = most_positions(ours)
    config = MarianConfig(
        vocab_size=ours.vocab_size,
        d_model=ours.d_model,
        **{f"{stack}_{name}": size for stack in ("encoder", "decoder") for name, size in sizes.items()},
        activation_function="relu",
        dropout=ours.dropout,
        scale_embedding=True,
        max_position_embeddings=longest,
        forced_eos_token_id=EOS,
        **tokens,
    )
    with one_model_at_a_time:
        model = MarianMTModel(config).eval()
    weights = model.model.state_dict()
    for name, tensor in network.state_dict().items():
        if any(part in name for part in ("w_o", "w_2", "norm")):  # writes to the residual stream
            tensor = tensor[order]
        elif tensor.dim() == 2:  # reads from the residual stream
            tensor = tensor[:, order]
        for our_part, their_part in _NAMES.items():
            name = name.replace(our_part, their_part)
        weights[name.replace("embedding.", "shared.")].copy_(tensor)
    model.final_logits_bias[0, [PAD, UNK, BOS]] = SUPPRESSED
    model.generation_config = GenerationConfig(
        **tokens, forced_eos_token_id=EOS, begin_suppress_tokens=[EOS], max_length=longest
    )
    return model


@torch.no_grad()
def marian_files(model: Subject, own_card: str = "") -> dict[str, bytes]:
    """File contents by name."""
    from transformers.utils import logging

    own = require_paper_architecture(model, "Marian")
    logging.disable_progress_bar()
    with tempfile.TemporaryDirectory() as passing:
        as_marian(own.network).save_pretrained(passing)
        files = {path.name: path.read_bytes() for path in Path(passing).iterdir()}
        files |= dict.fromkeys(("source.spm", "target.spm"), cleaning_vocabulary(own.tokenizer, Path(passing)))
    pieces = own.tokenizer.pieces
    settings = {
        "tokenizer_class": "MarianTokenizer",
        "model_max_length": MAX_TRANSLATE_TOKENS + 1,
        "clean_up_tokenization_spaces": False,
        "split_special_tokens": True,  # a typed "</s>" stays text
        **{f"{name}_token": pieces[at] for name, at in (("pad", PAD), ("unk", UNK), ("bos", BOS), ("eos", EOS))},
    }
    return files | {
        "vocab.json": json.dumps({piece: at for at, piece in enumerate(pieces)}).encode(),
        "tokenizer_config.json": json.dumps(settings, indent=2).encode(),
        "README.md": card_of(_CARD, own.config, own_card),
    }
