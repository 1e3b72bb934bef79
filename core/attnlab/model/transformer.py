"""Section 3: the encoder–decoder of Figure 1."""

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional

from attnlab.config import ModelConfig
from attnlab.model.attention import Vectors
from attnlab.model.blocks import DecoderLayer, EncoderLayer
from attnlab.model.cache import DecodeState, KeyValues, LayerCache
from attnlab.model.connections import closing_norm
from attnlab.model.masks import DECODER_MASKS, padding_mask
from attnlab.model.positions import ENCODINGS
from attnlab.model.probe import NO_PROBE, Probe

Tokens = Int[Tensor, "batch position"]
Logits = Float[Tensor, "batch position vocabulary"]


class Transformer(nn.Module):
    """Sentences are padded on the right. `target` is the decoder's input, so it starts with BOS."""

    def __init__(self, config: ModelConfig, seed: int = 0) -> None:
        super().__init__()
        self.config = config
        # Section 3.4: one matrix embeds the source, embeds the target, and scores the next token.
        self.embedding = nn.Embedding(config.vocab_size, config.d_model)
        self.dropout = nn.Dropout(config.dropout)
        self.encoder = nn.ModuleList(EncoderLayer(config) for _ in range(config.layers))
        self.decoder = nn.ModuleList(DecoderLayer(config) for _ in range(config.layers))
        self.encoder_norm, self.decoder_norm = closing_norm(config), closing_norm(config)
        self.encoding = ENCODINGS[config.positions]
        self.decoder_mask = DECODER_MASKS[config.decoder_mask]
        self._initialise(torch.Generator().manual_seed(seed))

    def forward(self, source: Tokens, target: Tokens, probe: Probe = NO_PROBE) -> Logits:
        return self.logits(self.decode(target, self.encode(source, probe), probe), probe)

    def encode(self, source: Tokens, probe: Probe = NO_PROBE) -> DecodeState:
        probe = probe.within(stack="encoder")
        mask = padding_mask(source)
        x = self._embed(source, 0, probe)
        for index, layer in enumerate(self.encoder):
            x = layer(x, mask, probe.within(layer=index))
        return DecodeState(self.encoder_norm(x), mask, [LayerCache(KeyValues(), KeyValues()) for _ in self.decoder])

    def decode(self, target: Tokens, state: DecodeState, probe: Probe = NO_PROBE) -> Vectors:
        """Read the next tokens, all at once in training or one at a time in a search, and advance `state`."""
        probe = probe.within(stack="decoder")
        mask = self.decoder_mask(target, state.length)
        x = self._embed(target, state.length, probe)
        for index, (layer, cache) in enumerate(zip(self.decoder, state.layers, strict=True)):
            x = layer(x, mask, state.memory, state.source_mask, cache, probe.within(layer=index))
        state.memory = None
        state.length += target.size(1)
        return self.decoder_norm(x)

    def logits(self, x: Vectors, probe: Probe = NO_PROBE) -> Logits:
        return probe.within(stack="decoder")("logits", functional.linear(x, self.embedding.weight))

    def _embed(self, tokens: Tokens, start: int, probe: Probe) -> Vectors:
        d_model = self.config.d_model
        embedding = probe("embedding", self.embedding(tokens) * d_model**0.5)
        positions = torch.arange(start, start + tokens.size(1), device=tokens.device)
        encoding = probe("positions", self.encoding(positions, d_model).to(embedding.dtype)[None])
        return self.dropout(embedding + encoding)

    def _initialise(self, generator: torch.Generator) -> None:
        """The paper is silent here. Variance 1/d_model gives unit embeddings, and logits of a sane size."""
        nn.init.normal_(self.embedding.weight, std=self.config.d_model**-0.5, generator=generator)
        for module in self.modules():
            if isinstance(module, nn.Linear):
                nn.init.xavier_uniform_(module.weight, generator=generator)
                nn.init.zeros_(module.bias)
