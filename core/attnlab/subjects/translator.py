"""One of our translators, run by PyTorch."""

from collections.abc import Sequence

import torch
from torch.nn import functional

from attnlab.config import PAD
from attnlab.data.batching import Batch, group_by_length
from attnlab.data.encoded import EncodedPair
from attnlab.decoding.beam import beam_search
from attnlab.decoding.hypotheses import Forced, Hypothesis, Indices, Watch
from attnlab.subjects.own_translator import OwnTranslator
from attnlab.subjects.torch_model import TorchModel

LOSS_TOKENS = 1000


class Translator(TorchModel, OwnTranslator):
    def _own_search(
        self, source: Indices, beam: int, alpha: float, extra_tokens: int | None, forced: Forced, watch: Watch
    ) -> list[Hypothesis]:
        return beam_search(self._network, self._tokens(source), beam, alpha, extra_tokens, self.probe(), forced, watch)

    @torch.no_grad()
    def loss(self, examples: Sequence[EncodedPair]) -> float:
        total = 0.0
        for batch in (Batch.of(each, self.device) for each in group_by_length(examples, LOSS_TOKENS)):
            logits, expected = self._network(batch.source, batch.target, self.probe()), batch.expected.flatten()
            total += float(functional.cross_entropy(logits.flatten(0, 1), expected, ignore_index=PAD, reduction="sum"))
        return total
