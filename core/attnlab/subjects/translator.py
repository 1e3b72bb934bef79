"""One of our translators, run by PyTorch."""

from collections.abc import Sequence

import torch
from torch.nn import functional

from attnlab.config import PAD
from attnlab.data.batching import Batch, group_by_length
from attnlab.data.encoded import EncodedPair
from attnlab.decoding.beam import beam_search
from attnlab.decoding.hypotheses import FREE, Forced, Hypothesis, Indices, Watch
from attnlab.decoding.packed import Packed, packed_if_possible
from attnlab.devices import naming_exhaustion
from attnlab.i18n import _, joined
from attnlab.model.network import Network
from attnlab.subjects.own_translator import OwnTranslator
from attnlab.subjects.torch_model import TorchModel

LOSS_TOKENS = 1000


class Translator(TorchModel, OwnTranslator):
    def _beam_search(
        self,
        source: Indices,
        beam: int,
        alpha: float,
        extra_tokens: int | None,
        forced: Forced = FREE,
        watch: Watch = None,
    ) -> list[Hypothesis]:
        too_much = joined(
            _("The search is out of memory. Shorten the text."), _("Or lower {--beam}, or give {--device cpu}.")
        )
        with naming_exhaustion(too_much):
            return beam_search(
                self._for_search(), self._tokens(source), beam, alpha, extra_tokens, self.probe(), forced, watch
            )

    def _for_search(self) -> Network | Packed:
        return self.network if self._edits else packed_if_possible(self.network)

    @torch.no_grad()
    def loss(self, examples: Sequence[EncodedPair]) -> float:
        total = 0.0
        for batch in (Batch.of(each, self.device) for each in group_by_length(examples, LOSS_TOKENS)):
            logits, expected = self.network(batch.source, batch.target, self.probe()), batch.expected.flatten()
            total += float(functional.cross_entropy(logits.flatten(0, 1), expected, ignore_index=PAD, reduction="sum"))
        return total
