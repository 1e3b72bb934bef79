"""One update of the weights."""

import math
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn

from attnlab.config import EOS, RunConfig
from attnlab.data.batching import Batch, Position, target_tokens
from attnlab.data.encoded import EncodedPair
from attnlab.devices import compute_dtype, trim_cache
from attnlab.i18n import _, joined
from attnlab.model.building import build_network
from attnlab.training import sharpness
from attnlab.training.distributed.group import process_group
from attnlab.training.fast.pooled_dropout import pool_dropout
from attnlab.training.fast.prefetch import prefetched
from attnlab.training.fast.short_attention import use_short_attention
from attnlab.training.objective import Objective
from attnlab.training.optimizers import Optimizers
from attnlab.training.schedules import learning_rate


@dataclass(frozen=True)
class MicroBatch:
    number: int  # among the parts of all ranks
    batch: Batch
    weight: float  # of each token's loss


@dataclass(frozen=True)
class RankBatch:
    """One rank's share of a batch, still on the CPU."""

    parts: list[MicroBatch]
    tokens: int  # of the whole batch


@dataclass(frozen=True)
class Update:
    """The tensors stay on the device: to read one is to wait for it."""

    loss: Tensor  # per target token, with label smoothing
    gradient_norm: Tensor  # before clipping
    query_key_gradient_norm: Tensor
    rate: float
    tokens: int


def out_of_memory() -> str:
    return joined(
        _("The run is out of memory. Train a smaller model."),
        _("Or lower {train.batch_tokens}, or raise {train.accumulate}."),
    )


def _gradient_norm(parameters: Sequence[Tensor]) -> Tensor:
    return torch.nn.utils.get_total_norm([each.grad for each in parameters if each.grad is not None])


class Learner:
    def __init__(self, config: RunConfig, device: torch.device) -> None:
        self.config = config
        self.device = device
        self._group = process_group()
        self.model = build_network(config.model, config.train.seed).to(device)
        if device.type == "cpu" and not config.train.compile:
            use_short_attention(self.model)
            if config.model.dropout:
                pool_dropout(self.model, config.model.dropout, config.train.seed)
        self._objective: nn.Module = Objective(self.model, config.train, device)
        self._parameters = list(self.model.parameters())
        named = self.model.named_parameters()
        self._query_key_weights = [each for name, each in named if name.endswith(("w_q.weight", "w_k.weight"))]
        self.optimizers = Optimizers(self.model, config.train, compute_dtype(device, config.train.precision))

    def join_group(self) -> None:
        """Take on the leader's weights and optimizer, and share gradients from now on."""
        if self._group.size > 1:
            self._objective = nn.parallel.DistributedDataParallel(self._objective)
            self._group.broadcast_tensors(self.optimizers.tensors().values())

    def rank_batch(self, examples: Sequence[EncodedPair]) -> RankBatch:
        """The batch is cut into `train.accumulate` parts, rounded up so that every rank gets as many."""
        rank, size, tokens = self._group.rank, self._group.size, target_tokens(examples)
        count = math.ceil(self.config.train.accumulate / size) * size
        shares = [
            (number, examples[number::count], 1 / tokens) for number in range(rank, min(count, len(examples)), size)
        ]
        parts = []
        # A rank that is left without a sentence must still join in the sum of gradients.
        for number, share, weight in shares or [(rank, examples[:1], 0.0)]:
            batch = Batch.of(share, torch.device("cpu"))
            if not self.config.train.learn_end:
                batch = replace(batch, real=batch.real[batch.expected.flatten()[batch.real] != EOS])
            if self.device.type == "cuda":
                with torch.cuda.device(self.device):
                    batch = batch.map(Tensor.pin_memory)
            parts.append(MicroBatch(number, batch, weight))
        return RankBatch(parts, tokens)

    def rank_batches(
        self, batches: Iterator[tuple[list[EncodedPair], Position]]
    ) -> Iterator[tuple[RankBatch, Position]]:
        rank_batches = ((self.rank_batch(examples), position) for examples, position in batches)
        return prefetched(rank_batches) if self.device.type == "cuda" else rank_batches

    def update(self, rank_batch: RankBatch, step: int) -> Update:
        train = self.config.train
        self.model.train()
        self.model.zero_grad()
        loss = torch.zeros((), device=self.device)
        for part in rank_batch.parts:
            held_back = self._group.size > 1 and part is not rank_batch.parts[-1]
            with self._objective.no_sync() if held_back else nullcontext():  # type: ignore[operator]
                loss += self._backward(part, step)
        self._group.all_reduce(loss)
        norm, query_key_norm = _gradient_norm(self._parameters), _gradient_norm(self._query_key_weights)
        if train.clip:
            torch.nn.utils.clip_grads_with_norm_(self._parameters, train.clip, norm)
        rate = learning_rate(step, self.config)
        self.optimizers.step(rate)
        if train.limits_sharpness and step % sharpness.CHECK_EVERY == 0:
            measured = sharpness.top_weights(self.model, rank_batch.parts[0].batch.map(lambda x: x.to(self.device)))
            self._group.all_reduce(measured)  # so that every rank softens the same heads
            sharpness.soften(self.model, measured, train.top_weight_limit or 1, train.layer_weight_limit or 1)
        trim_cache(self.device)
        return Update(loss, norm, query_key_norm.to(self.device), rate, rank_batch.tokens)

    def _backward(self, part: MicroBatch, step: int) -> Tensor:
        train = self.config.train
        # Dropout draws from the global generator. Seeding it here leaves no random state to save,
        # and gives a part the same masks on whichever rank it runs.
        torch.manual_seed((train.seed * 1_000_003 + step + part.number * 2_654_435_761) % 2**32)
        batch = part.batch.map(lambda each: each.to(self.device, non_blocking=self.device.type == "cuda"))
        loss = self._objective(batch, step) * part.weight
        (loss * self._group.size).backward()  # DistributedDataParallel takes the mean of the ranks, and we want the sum
        return loss.detach()
