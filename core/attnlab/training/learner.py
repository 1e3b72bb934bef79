"""One update of the weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from attnlab.config import EOS, PAD, UNK, RunConfig
from attnlab.data.batching import Batch, Example, target_tokens
from attnlab.devices import autocast, compute_dtype
from attnlab.model.transformer import Transformer
from attnlab.training.chunked_loss import chunked_loss
from attnlab.training.optimizers import Optimizers
from attnlab.training.pooled_dropout import pool_dropout
from attnlab.training.schedules import learning_rate


@dataclass(frozen=True)
class Update:
    loss: float  # per target token, with label smoothing
    rate: float
    gradient_norm: float  # before clipping
    query_key_gradient_norm: float
    tokens: int


def _gradient_norm(parameters: Sequence[Tensor]) -> Tensor:
    return torch.nn.utils.get_total_norm([each.grad for each in parameters if each.grad is not None])


class Learner:
    def __init__(self, config: RunConfig, device: torch.device) -> None:
        self.config = config
        self.device = device
        self.model = Transformer(config.model, config.train.seed).to(device)
        if device.type == "cpu" and config.model.dropout:
            pool_dropout(self.model, config.model.dropout, config.train.seed)
        self._dtype = compute_dtype(device, config.train.precision)
        self._parameters = list(self.model.parameters())
        named = self.model.named_parameters()
        self._query_key_weights = [each for name, each in named if name.endswith(("w_q.weight", "w_k.weight"))]
        self.optimizers = Optimizers(self.model, config.train, self._dtype)

    def update(self, examples: Sequence[Example], step: int) -> Update:
        train = self.config.train
        # Dropout draws from the global generator. Seeding it at each step leaves no random state to save.
        torch.manual_seed((train.seed * 1_000_003 + step) % 2**32)
        self.model.train()
        self.model.zero_grad()
        tokens = target_tokens(examples)
        loss = torch.zeros((), device=self.device)
        for part in range(min(train.accumulate, len(examples))):
            share = self._summed_loss(Batch.of(examples[part :: train.accumulate], self.device), step) / tokens
            share.backward()
            loss += share.detach()
        norm, query_key_norm = _gradient_norm(self._parameters), _gradient_norm(self._query_key_weights)
        if train.clip:
            torch.nn.utils.clip_grads_with_norm_(self._parameters, train.clip, norm)
        rate = learning_rate(step, self.config)
        self.optimizers.step(rate)
        return Update(loss.item(), rate, norm.item(), query_key_norm.item(), tokens)

    def _summed_loss(self, batch: Batch, step: int) -> Tensor:
        train = self.config.train
        passes = 2 if train.consistency and step > train.consistency_after else 1
        source, target = (_drop_tokens(each.repeat(passes, 1), train.token_dropout) for each in (batch.source, batch.target))
        with autocast(self.device, train.precision):
            hidden = self.model.decode(target, self.model.encode(source))
        real = batch.expected != PAD
        hidden = hidden.unflatten(0, (passes, -1))[:, real]
        return chunked_loss(hidden, self.model.embedding.weight, batch.expected[real], train.label_smoothing, train.consistency, self._dtype)


def _drop_tokens(tokens: Tensor, share: float) -> Tensor:
    if not share:
        return tokens
    return tokens.masked_fill((torch.rand(tokens.shape, device=tokens.device) < share) & (tokens > EOS), UNK)
