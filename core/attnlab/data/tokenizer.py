"""Section 5.1: one SentencePiece vocabulary for both languages."""

import io
from collections.abc import Iterable, Sequence
from typing import Any, Self

import sentencepiece

from attnlab.config import BOS, EOS, PAD, UNK
from attnlab.data.text import WORD_START, clean
from attnlab.data.vocabulary import SPECIAL_TOKENS, Vocabulary

_LONGEST = 10_000  # characters; SentencePiece aborts the whole process at a word of 65,536


class Tokenizer(Vocabulary):
    def __init__(self, serialised: bytes) -> None:
        self.serialised = serialised
        self._processor = sentencepiece.SentencePieceProcessor()
        self._processor.LoadFromSerializedProto(serialised)
        ids = list(range(self._processor.GetPieceSize()))
        leading_space = self._processor.EncodeAsPieces("a")[0].startswith(WORD_START)
        super().__init__(self._processor.IdToPiece(ids), self._processor.GetScore(ids), leading_space)

    @classmethod
    def train(cls, texts: Sequence[str], size: int, tokens: str = "bpe") -> Self:
        """Every character of the cleaned `texts` gets a piece, so the size may come out above or below `size`."""
        alphabet = {WORD_START}.union(*texts) - {" "}
        model = io.BytesIO()  # in memory, as a path would be stored in the model
        # So that "(NP" can be one piece. A model stores each option that is given, so the others get none.
        joined: dict[str, Any] = {"split_by_unicode_script": False} if tokens == "bpe-brackets" else {}
        sentencepiece.SentencePieceTrainer.Train(
            sentence_iterator=(text[at : at + _LONGEST] for text in texts for at in range(0, len(text), _LONGEST)),
            model_writer=model,
            model_type="char" if tokens == "characters" else "bpe",
            add_dummy_prefix=tokens != "characters",
            split_digits=tokens == "bpe-single-digits",
            **joined,
            vocab_size=max(size, len(alphabet) + SPECIAL_TOKENS),
            hard_vocab_limit=False,
            character_coverage=1.0,
            normalization_rule_name="identity",
            max_sentence_length=2**30,
            pad_id=PAD,
            unk_id=UNK,
            bos_id=BOS,
            eos_id=EOS,
            num_threads=1,
            minloglevel=2,
        )
        return cls(model.getvalue())

    def with_pieces(self, scored: Iterable[tuple[str, float]]) -> Self:
        """The other pieces keep their ids. A score says in which turn BPE merges a piece."""
        from sentencepiece.sentencepiece_model_pb2 import ModelProto

        model = ModelProto.FromString(self.serialised)
        for piece, score in scored:
            model.pieces.add(piece=piece, score=score)
        return type(self)(model.SerializeToString())

    def encode(self, text: str) -> list[int]:
        return self.encode_cleaned(clean(text))

    def encode_cleaned(self, text: str) -> list[int]:
        return self._processor.EncodeAsIds(text)

    def decode(self, ids: Sequence[int]) -> str:
        return clean(self._processor.DecodeIds(list(ids)))

    def labels(self, text: str) -> list[str]:
        return self._processor.EncodeAsPieces(clean(text))
