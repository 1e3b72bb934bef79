"""What the trainer and the search ask of a model, be it the Transformer or a rival."""

from typing import Any, Protocol

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional

from attnlab.config import ModelConfig
from attnlab.model.attention import Vectors
from attnlab.model.probe import NO_PROBE, Probe

Tokens = Int[Tensor, "batch position"]
Logits = Float[Tensor, "batch position vocabulary"]


class State(Protocol):
    def reorder(self, rows: Int[Tensor, " row"]) -> None: ...


class Network(nn.Module):
    """Sentences are padded on the right. `source` ends with EOS. `target`, the decoder's input, starts with BOS."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config = config
        # Section 3.4: one matrix embeds the source, embeds the target, and scores the next token.
        self.embedding = nn.Embedding(config.vocab_size, config.d_model)
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, source: Tokens, target: Tokens, probe: Probe = NO_PROBE) -> Logits:
        return self.logits(self.decode(target, self.encode(source, probe), probe), probe)

    def encode(self, source: Tokens, probe: Probe = NO_PROBE) -> State:
        raise NotImplementedError

    def decode(self, target: Tokens, state: Any, probe: Probe = NO_PROBE) -> Vectors:
        """Read the next tokens, all at once in training or one at a time in a search, and advance `state`."""
        raise NotImplementedError

    def embed(self, tokens: Tokens, probe: Probe) -> Vectors:
        return probe("embedding", self.embedding(tokens) * self.config.d_model**0.5)

    def logits(self, x: Vectors, probe: Probe = NO_PROBE) -> Logits:
        return probe.within(stack="decoder")("logits", functional.linear(x, self.embedding.weight))

    def initialise(self, seed: int) -> None:
        """The paper is silent here. Variance 1/d gives unit embeddings, and logits of a sane size."""
        generator = torch.Generator().manual_seed(seed)
        for module in self.modules():
            if isinstance(module, nn.Linear):
                nn.init.xavier_uniform_(module.weight, generator=generator)
                nn.init.zeros_(module.bias)
            elif not isinstance(module, nn.LayerNorm | nn.RMSNorm):
                for each in module.parameters(recurse=False):
                    nn.init.normal_(each, std=each.size(-1) ** -0.5, generator=generator)


def size_of(*modules: object) -> int:
    """Their parameters. A plain function has none."""
    return sum(each.numel() for module in modules if isinstance(module, nn.Module) for each in module.parameters())
