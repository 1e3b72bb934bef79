"""Four answers to "which input made the model say this?", and how far they agree."""

from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np
import torch
from torch import Tensor

from attnlab.analysis.places import rollout
from attnlab.analysis.tokens import piece_labels
from attnlab.subjects.loading import in_pytorch
from attnlab.subjects.subject import Subject
from attnlab.subjects.torch_subject import TorchSubject
from attnlab.trace import Array, Site, Trace

SITES = ("v", "embedding")
STEPS = (16, 64, 256)  # of the integral; the next is tried while it is not complete
TOLERANCE = 0.05
_TOKENS_AT_ONCE = 512


def _shares(values: Array) -> Array:
    return values / max(float(np.abs(values).sum()), 1e-30)


def rank_correlation(first: Array, second: Array) -> float:
    """Spearman's, with ties at their mean rank. It is 0 where one side has no order."""
    ranks = [(each[:, None] > each).sum(axis=1) + (each[:, None] == each).sum(axis=1) / 2 for each in (first, second)]
    return float(np.corrcoef(*ranks)[0, 1]) if all(each.std() for each in ranks) else 0.0


@dataclass(frozen=True, eq=False)
class Integral:
    values: Array  # [input token], in nats
    change: float  # of the log-probability, from the baseline to the real input
    steps: int

    @property
    def error(self) -> float:
        """Completeness says that the values sum to the change. This is the gap, as a share of it or of 0.1 nats."""
        return abs(float(self.values.sum()) - self.change) / max(abs(self.change), 0.1)


def integrated_gradients(model: TorchSubject, trace: Trace, stack: str, position: int) -> Integral:
    """Of ln p(next token), on a straight path from the vocabulary's mean embedding. Positions stay in place."""
    from captum.attr import IntegratedGradients

    site, table = Site(stack, None, None, "embedding"), model.embedding_table()
    real = torch.tensor(trace[site], device=model.device)[None]
    last_id = (trace.source_ids if stack == "encoder" else trace.target_ids)[-1]
    baseline = (table.mean(dim=0) * real[0, -1].norm() / table[last_id].norm()).expand_as(real)  # some models scale

    def log_probability(embeddings: Tensor) -> Tensor:
        probe = model.edited({site: lambda _own: embeddings}).probe()
        return model.forward(trace, probe, len(embeddings))[:, position].log_softmax(dim=-1)[
            :, trace.next_ids[position]
        ]

    with torch.no_grad():
        change = float(log_probability(real) - log_probability(baseline))
    at_once = max(1, _TOKENS_AT_ONCE // (len(trace.source_tokens) + len(trace.target_tokens)))
    for steps in STEPS:
        values = IntegratedGradients(log_probability).attribute(
            real, baseline, n_steps=steps, internal_batch_size=at_once
        )
        if (found := Integral(values[0].sum(dim=1).detach().cpu().numpy(), change, steps)).error <= TOLERANCE:
            break
    return found


@dataclass(frozen=True, eq=False)
class Attribution:
    inputs: list[str]
    shares: dict[str, Array]  # by method: attention, norm, rollout and gradients. Only the last can be negative
    integral: Integral

    @classmethod
    def of(cls, model: Subject, trace: Trace, position: int, layer: int) -> Self:
        """For `trace.next_tokens[position]`. `trace` must hold `SITES`. Attention is the mean of a layer's heads."""
        kind = "cross" if "cross" in trace.kinds else trace.kinds[0]
        stack, tokens = ("decoder", trace.target_tokens) if kind == "decoder" else ("encoder", trace.source_tokens)
        weights = trace.attention(kind)
        query = weights.shape[2] - len(trace.next_tokens) + position
        seen = slice(query + 1 if kind == "decoder" else None)
        sizes = np.linalg.norm(trace[Site.of_attention(kind, layer, "v")], axis=-1)
        flow = rollout(trace.attention(stack))
        integral = integrated_gradients(in_pytorch(model), trace, stack, position)
        values = {
            "attention": weights[layer, :, query].mean(axis=0),
            "norm": (weights[layer, :, query] * sizes).mean(axis=0),
            "rollout": weights[:, :, query].mean(axis=(0, 1)) @ flow if kind == "cross" else flow[query],
            "gradients": integral.values,
        }
        return cls(piece_labels(tokens)[seen], {name: _shares(each[seen]) for name, each in values.items()}, integral)

    def top(self, method: str) -> int:
        return int(np.abs(self.shares[method]).argmax())

    def agreement(self) -> dict[tuple[str, str], float]:
        """Rank correlations, of each input's size of effect."""
        pairs = combinations(self.shares, 2)
        return {(a, b): rank_correlation(np.abs(self.shares[a]), np.abs(self.shares[b])) for a, b in pairs}

    @property
    def disputed(self) -> bool:
        """Raw attention and a complete integral name different inputs."""
        return self.integral.error <= TOLERANCE and self.top("attention") != self.top("gradients")
