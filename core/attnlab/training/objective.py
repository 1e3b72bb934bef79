"""What training minimises, as one module: that is what DistributedDataParallel and the compiler wrap."""

import torch
from torch import Tensor, nn

from attnlab.config import EOS, PAD, UNK, TrainConfig
from attnlab.data.batching import Batch
from attnlab.devices import autocast, compute_dtype
from attnlab.model.network import Network, Tokens
from attnlab.model.probe import NO_PROBE, Probe
from attnlab.model.variants.feed_forward import imbalance
from attnlab.model.variants.own_parts import the_labs
from attnlab.trace import Site
from attnlab.training.fast.chunked_loss import chunked_loss
from attnlab.training.fast.sampled_loss import sample_pieces
from attnlab.training.loss import disagreement, smoothed_loss

SAMPLED_SHARE = 0.95  # of a run's steps. The last ones score the whole vocabulary, as decoding will


def _drop_tokens(tokens: Tokens, share: float) -> Tokens:
    if not share:
        return tokens
    return tokens.masked_fill((torch.rand(tokens.shape, device=tokens.device) < share) & (tokens > EOS), UNK)


class Objective(nn.Module):
    def __init__(self, model: Network, train: TrainConfig, device: torch.device) -> None:
        super().__init__()
        self.model = model
        self._train = train
        self._dropouts = list(the_labs(model, nn.Dropout).values())
        layers = range(model.config.layers)
        self._routers = [Site(stack, at, "feed_forward", "scores") for stack in ("encoder", "decoder") for at in layers]
        self._dtype = compute_dtype(device, train.precision)
        # The compiler fuses the plain loss by itself.
        self._loss = torch.compile(self._plain_loss, dynamic=True) if train.compile else self._chunked_loss

    def forward(self, batch: Batch, step: int) -> Tensor:
        """Summed over the batch's real tokens, and averaged over one pass or two."""
        train = self._train
        passes = 2 if train.consistency and step > train.consistency_after else 1
        strength = 0.5 if train.halve_dropout_after is not None and step > train.halve_dropout_after else 1.0
        for dropout in self._dropouts:
            dropout.p = strength * self.model.config.dropout
        source, target = (
            _drop_tokens(each.repeat(passes, 1), strength * train.token_dropout)
            for each in (batch.source, batch.target)
        )
        loss = self._sampled_loss if train.sampled_pieces and step <= SAMPLED_SHARE * train.steps else self._loss
        return loss(source, target, batch.real, batch.expected.flatten()[batch.real], passes == 2)

    def _hidden(self, source: Tokens, target: Tokens, real: Tensor, twice: bool) -> tuple[Tensor, Tensor | float]:
        """And the balancing loss, which counts once for each real token."""
        probe = Probe(self._routers) if self._train.balance else NO_PROBE
        with autocast(source.device, self._dtype):
            hidden = self.model.decode(target, state := self.model.encode(source, probe), probe)
        hidden = hidden.reshape(2 if twice else 1, -1, hidden.size(-1)).index_select(1, real)
        if not self._train.balance:
            return hidden, 0.0
        read = {"encoder": source != PAD, "decoder": getattr(state, "real", target != PAD)}
        uneven = torch.stack([imbalance(liking, read[site.stack]) for site, liking in probe.recorded.items()])
        return hidden, self._train.balance * len(real) * uneven.mean()

    def _plain_loss(self, source: Tokens, target: Tokens, real: Tensor, expected: Tensor, twice: bool) -> Tensor:
        hidden, balancing = self._hidden(source, target, real, twice)
        with autocast(source.device, self._dtype):
            logits = self.model.logits(hidden).float()
        loss = smoothed_loss(logits[0], expected, self._train.label_smoothing)
        if twice:
            loss = (loss + smoothed_loss(logits[1], expected, self._train.label_smoothing)) / 2
            loss = loss + self._train.consistency / 4 * disagreement(logits[0], logits[1])
        return loss + balancing

    def _chunked_loss(self, source: Tokens, target: Tokens, real: Tensor, expected: Tensor, twice: bool) -> Tensor:
        (hidden, balancing), train = self._hidden(source, target, real, twice), self._train
        weight = self.model.embedding.weight
        return chunked_loss(hidden, weight, expected, train.label_smoothing, train.consistency, self._dtype) + balancing

    def _sampled_loss(self, source: Tokens, target: Tokens, real: Tensor, expected: Tensor, twice: bool) -> Tensor:
        (hidden, balancing), train = self._hidden(source, target, real, twice), self._train
        kept, counts = sample_pieces(hidden[0], self.model.embedding.weight, expected, train.sampled_pieces)
        weight, expected = self.model.embedding(kept), torch.searchsorted(kept, expected)
        loss = chunked_loss(hidden, weight, expected, train.label_smoothing, train.consistency, self._dtype, counts)
        return loss + balancing
