"""One of the lab's own networks, run by PyTorch."""

import copy
import time
from collections.abc import Collection, Sequence
from typing import Self

import numpy as np
import torch
from torch import Tensor

from attnlab.config import BOS, EOS
from attnlab.data.tokenizer import Tokenizer
from attnlab.data.word_counts import WordCounts
from attnlab.decoding.continuation import continuation
from attnlab.decoding.sampling import Sampling, token_count
from attnlab.model.network import Logits, Network, size_of
from attnlab.model.probe import Probe
from attnlab.subjects.own import OwnModel
from attnlab.subjects.parts import Parts
from attnlab.subjects.torch_subject import TorchSubject
from attnlab.trace import Array, Site, Trace


def _parts(network: Network) -> Parts:
    config, table, counts = network.config, network.embedding.weight.numel(), {}
    stacks = tuple(stack for stack in ("encoder", "decoder") if hasattr(network, stack))
    modules = {"self": "self_attention", "cross": "cross_attention", "feed_forward": "feed_forward"}
    for stack in stacks:
        for kind, name in modules.items():
            if connected := getattr(network.get_submodule(f"{stack}.0"), name, None):
                produced = "hidden" if kind == "feed_forward" else "weights"
                counts[Site(stack, 0, kind, produced)] = size_of(connected.sublayer)
                counts[Site(stack, 0, kind, "norm")] = size_of(connected.norm)
        counts[Site(stack, None, None, "embedding")] = table
        counts[Site(stack, None, None, "positions")] = size_of(network.encoding)
        counts[Site(stack, None, None, "norm")] = size_of(network.get_submodule(f"{stack}_norm"))
    return Parts(
        stacks=stacks,
        positions=config.positions,
        norm_first=config.connection == "pre-norm",
        norm=config.norm,
        closing_norm=config.connection == "pre-norm",
        scores_scaled=config.scoring != "dot",
        activation={"swiglu": "silu", "geglu": "gelu", "gelu": "gelu"}.get(config.feed_forward, "relu"),
        gated=config.feed_forward in ("swiglu", "geglu"),
        parameters={**counts, Site("decoder", None, None, "logits"): table},
        total=size_of(network),
    )


class TorchModel(OwnModel, TorchSubject):
    def __init__(self, name: str, network: Network, tokenizer: Tokenizer, words: WordCounts | None = None) -> None:
        super().__init__(name, network.config, tokenizer, words)
        self.network: Network = network
        self.parts = _parts(network) if network.config.is_transformer else None

    def private_copy(self) -> Self:
        other = copy.copy(self)
        other.network = copy.deepcopy(self.network)
        return other

    @property
    def device(self) -> torch.device:
        return self.network.embedding.weight.device

    def embedding_table(self) -> Tensor:
        return self.network.embedding.weight

    def forward(self, trace: Trace, probe: Probe, copies: int = 1, last: bool = False) -> Logits:
        # A trace that was loaded from a file has token labels, but no ids.
        source = trace.source_ids or self.tokenizer.ids_of(trace.source_tokens) or [EOS]
        target = trace.target_ids or self.tokenizer.ids_of(trace.target_tokens) or [BOS]
        return self.network(*(torch.tensor([ids] * copies, device=self.device) for ids in (source, target)), probe)

    @torch.no_grad()
    def batch(self, sources: Array, targets: Array, record: Collection[Site]) -> dict[Site, Array]:
        with self._device_lock():
            self.network(
                *(torch.tensor(ids, device=self.device) for ids in (sources, targets)), probe := self.probe(record)
            )
            return {site: each.cpu().numpy() for site, each in probe.recorded.items()}

    def continued(
        self, prompt: Sequence[int], tokens: int, sampling: Sampling, source: Sequence[int] = ()
    ) -> list[int]:
        self._require_positions(len(source), 1 + len(prompt) + token_count(tokens))
        with self._device_lock():
            source_ids = torch.tensor([[*source, EOS]], device=self.device)
            return continuation(self.network, source_ids, prompt, tokens, sampling, self.probe())

    @torch.no_grad()
    def timed_steps(self, source: Sequence[int], target: Sequence[int]) -> tuple[Array, float]:
        network, (source_ids, target_ids) = (
            self.network,
            (torch.tensor([each], device=self.device) for each in (source, target)),
        )
        cached, seconds, gap = network.encode(source_ids), np.zeros((2, len(target))), 0.0
        for step in range(len(target)):
            logits = []
            for way, (state, start) in enumerate(((cached, step), (network.encode(source_ids), 0))):
                started = time.perf_counter()
                logits.append(network.logits(network.decode(target_ids[:, start : step + 1], state)[:, -1:]).cpu())
                seconds[way, step] = time.perf_counter() - started
            gap = max(gap, float((logits[0] - logits[1]).abs().max()))
        return seconds, gap
