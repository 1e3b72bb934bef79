"""What the exports of a translator to other engines share."""

import sys
import unicodedata
from collections.abc import Callable, Mapping
from pathlib import Path

import sentencepiece
from sentencepiece.sentencepiece_model_pb2 import ModelProto

from attnlab.config import MAX_TRANSLATE_TOKENS, ModelConfig
from attnlab.data.text import clean
from attnlab.data.tokenizer import Tokenizer
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.storage import cannot_write, write_atomically
from attnlab.subjects.subject import Subject
from attnlab.subjects.torch_model import TorchModel

SUPPRESSED = -1e4  # added to the logit of a token that may not be written
_ORIGINAL = """
---

The card of the original follows. Its files, links and commands are Attention Lab's, and its scores are for the lab's
beam search. This folder holds the same weights in float32.

"""


def require_paper_architecture(model: Subject, engine: str) -> TorchModel:
    if not isinstance(model, TorchModel):
        raise LabError(_("{name} is from Hugging Face already.").format(name=model.name))
    config, parts = model.network.config, []
    for name in dict.fromkeys(
        (["architecture"] if config.architecture != "encoder-decoder" else []) + config.departures()
    ):
        parts.append(f"{name}={getattr(config, name)}")
    for name, width in (("d_k", config.key_width), ("d_v", config.value_width)):
        if width * config.heads != config.d_model:
            parts.append(f"{name}={width} ≠ d_model / heads")
    if parts:
        message = _("The export to {engine} takes only the paper's architecture, and {name} differs in: {parts}.")
        raise LabError(message.format(engine=engine, name=model.name, parts=", ".join(parts)))
    return model


def most_positions(config: ModelConfig) -> int:
    return MAX_TRANSLATE_TOKENS + 1 + config.extra_tokens


def card_of(text: str, config: ModelConfig, own_card: str) -> bytes:
    """The original model card is appended, since it describes the training data."""
    return (text.format(config=config) + (_ORIGINAL if own_card else "") + own_card).encode()


def cleaning_vocabulary(tokenizer: Tokenizer, folder: Path) -> bytes:
    """The SentencePiece model with `clean` built in as its normalisation rules."""
    sentencepiece.SetMinLogLevel(2)
    rules = {}
    for each in (chr(code) for code in range(1, sys.maxunicode // 8) if not 0xD800 <= code < 0xE000):
        if (cleaned := clean(f"|{each}|")[1:-1]) != each:
            rules[each] = cleaned
        elif (apart := unicodedata.normalize("NFD", each)) != each and not tokenizer.unseen(each):
            rules[apart] = each
    lines = ("\t".join(" ".join(f"{ord(each):X}" for each in side) for side in rule) for rule in rules.items())
    (table := folder / ".rules.tsv").write_text("\n".join(lines) + "\n", encoding="ascii")
    compiled = ModelProto.FromString(
        sentencepiece.SentencePieceNormalizer(rule_tsv=str(table)).serialized_model_proto()
    )
    vocabulary = ModelProto.FromString(tokenizer.serialised)
    vocabulary.normalizer_spec.precompiled_charsmap = compiled.normalizer_spec.precompiled_charsmap
    return vocabulary.SerializeToString()


def export_folder(
    files_of: Callable[[Subject, str], Mapping[str, bytes]], model: Subject, card: Path, folder: Path
) -> None:
    try:
        if folder.is_file() or (folder.exists() and any(folder.iterdir())):
            message = _("{path} already exists, and may hold your work. Move it, or choose another folder.")
            raise LabError(message.format(path=folder))
    except OSError as error:
        raise cannot_write(folder, error) from error
    own_card = card.read_text(encoding="utf-8", errors="replace") if card.is_file() else ""
    for name, content in files_of(model, own_card).items():
        write_atomically(folder / name, content)
