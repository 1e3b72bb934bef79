"""One of our translators as a CTranslate2 folder."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from attnlab.config import BOS, EOS, PAD, UNK
from attnlab.equations import sinusoids
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.subjects.exporting import (
    SUPPRESSED,
    card_of,
    cleaning_vocabulary,
    most_positions,
    require_paper_architecture,
)
from attnlab.subjects.subject import Subject
from attnlab.subjects.torch_model import TorchModel

_CARD = """---
library_name: ctranslate2
pipeline_tag: translation
tags: [attention-lab]
---

# A Transformer from Attention Lab

Run `pip install ctranslate2 sentencepiece`, and put this folder's path in place of FOLDER.

```python
import ctranslate2
import sentencepiece

translator = ctranslate2.Translator("FOLDER")
pieces = sentencepiece.SentencePieceProcessor("FOLDER/tokenizer.model")
sources = pieces.encode(["YOUR TEXT"], out_type=str)
longest = max(map(len, sources)) + {config.extra_tokens}
found = translator.translate_batch(sources, beam_size=1, max_input_length=0, max_decoding_length=longest)
print([pieces.decode(each.hypotheses[0]) for each in found])
```

That decodes greedily, and gives what `attnlab translate --beam 1` gives. An input may have 1,024 tokens.
The engine adds the source's end token itself.
Its beam search has another length penalty and stops sooner, so it may differ.
"""


def _fill_sublayer(spec: Any, wrapped: Any, groups: Sequence[str]) -> None:
    """Each of `groups` names the matrices that one of CTranslate2's joins."""
    spec.layer_norm.gamma, spec.layer_norm.beta = wrapped.norm.weight.numpy(), wrapped.norm.bias.numpy()
    linears = spec.linear if hasattr(spec, "linear") else (spec.linear_0, spec.linear_1)
    for linear, group in zip(linears, groups, strict=True):
        parts = [getattr(wrapped.sublayer, f"w_{letter}") for letter in group]
        linear.weight = torch.cat([each.weight for each in parts]).numpy()
        linear.bias = torch.cat([each.bias for each in parts]).numpy()


def _spec(model: TorchModel) -> Any:
    try:
        from ctranslate2.specs import TransformerSpec
    except ModuleNotFoundError as error:
        raise LabError(_("This format needs its engine. Install it with: pip install ctranslate2")) from error

    network: Any = model.network
    ours, pieces, embedding = model.config, model.tokenizer.pieces, model.embeddings()
    spec = TransformerSpec.from_config(ours.layers, ours.heads, pre_norm=False)
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = spec.decoder.projection.weight = embedding
    spec.decoder.projection.bias = np.zeros(len(pieces), np.float32)
    spec.decoder.projection.bias[[PAD, UNK, BOS]] = SUPPRESSED
    for stack, layers in ((spec.encoder, network.encoder), (spec.decoder, network.decoder)):
        stack.position_encodings.encodings = sinusoids(np.arange(most_positions(ours)), ours.d_model)
        for theirs, layer in zip(stack.layer, layers, strict=True):
            _fill_sublayer(theirs.self_attention, layer.self_attention, ["qkv", "o"])
            _fill_sublayer(theirs.ffn, layer.feed_forward, ["1", "2"])
            if stack is spec.decoder:
                _fill_sublayer(theirs.attention, layer.cross_attention, ["q", "kv", "o"])
    spec.register_source_vocabulary(pieces)
    spec.register_target_vocabulary(pieces)
    spec.config.unk_token, spec.config.eos_token, spec.config.add_source_eos = pieces[UNK], pieces[EOS], True
    spec.config.bos_token = spec.config.decoder_start_token = pieces[BOS]
    spec.validate()
    spec.optimize()
    return spec


def ctranslate2_files(model: Subject, own_card: str = "") -> dict[str, bytes]:
    """File contents by name."""
    own = require_paper_architecture(model, "CTranslate2")
    with tempfile.TemporaryDirectory() as passing:
        _spec(own).save(passing)
        files = {path.name: path.read_bytes() for path in Path(passing).iterdir()}
        files["tokenizer.model"] = cleaning_vocabulary(own.tokenizer, Path(passing))
    return files | {"README.md": card_of(_CARD, own.config, own_card)}
