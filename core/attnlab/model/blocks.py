"""Sections 3.1 and 3.3: the layers of Figure 1."""

from torch import nn

from attnlab.config import ModelConfig
from attnlab.model.attention import CrossAttention, Mask, SelfAttention, Vectors
from attnlab.model.cache import KeyValues, LayerCache
from attnlab.model.connections import connected
from attnlab.model.probe import Probe


class FeedForward(nn.Module):
    """Equation 2: max(0, xW₁ + b₁)W₂ + b₂, at each position alone."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.w_1 = nn.Linear(config.d_model, config.d_ff)
        self.w_2 = nn.Linear(config.d_ff, config.d_model)

    def forward(self, x: Vectors, probe: Probe) -> Vectors:
        return self.w_2(probe("hidden", self.w_1(x).relu()))


class EncoderLayer(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.self_attention = connected(SelfAttention(config), config)
        self.feed_forward = connected(FeedForward(config), config)

    def forward(self, x: Vectors, mask: Mask, probe: Probe) -> Vectors:
        x = self.self_attention(x, mask, KeyValues(), probe=probe.within(kind="self"))
        return self.feed_forward(x, probe=probe.within(kind="feed_forward"))


class DecoderLayer(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.self_attention = connected(SelfAttention(config), config)
        self.cross_attention = connected(CrossAttention(config), config)
        self.feed_forward = connected(FeedForward(config), config)

    def forward(
        self, x: Vectors, mask: Mask, memory: Vectors | None, source_mask: Mask, cache: LayerCache, probe: Probe
    ) -> Vectors:
        x = self.self_attention(x, mask, cache.own, probe=probe.within(kind="self"))
        x = self.cross_attention(x, memory, source_mask, cache.source, probe=probe.within(kind="cross"))
        return self.feed_forward(x, probe=probe.within(kind="feed_forward"))
