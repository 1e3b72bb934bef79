"""Recurrent encoder–decoders: through one fixed vector (Cho et al. 2014), or with attention (Bahdanau et al. 2014)."""

import torch
from jaxtyping import Float
from torch import Tensor, nn

from attnlab.config import PAD, ModelConfig
from attnlab.model.attention import Vectors
from attnlab.model.baselines.state import RivalState
from attnlab.model.masks import padding_mask
from attnlab.model.network import Network, Tokens
from attnlab.model.probe import NO_PROBE, Probe
from attnlab.model.variants.scoring import Additive, masked_softmax

Memory = Float[Tensor, "batch part width"]  # h, and an LSTM's c


class RecurrentLayer(nn.Module):
    """An LSTM or a GRU, with its state as one tensor."""

    def __init__(self, cell: str, inputs: int, width: int) -> None:
        super().__init__()
        self.parts = 2 if cell == "lstm" else 1
        self.cell = (nn.LSTM if cell == "lstm" else nn.GRU)(inputs, width, batch_first=True)

    def forward(self, x: Vectors, memory: Memory | None = None) -> tuple[Vectors, Memory]:
        parts = None if memory is None else memory.transpose(0, 1).contiguous().split(1)
        # In float32, since bfloat16 rounds away what a state keeps for long.
        with torch.autocast("cuda" if x.is_cuda else "cpu", enabled=False):
            output, last = self.cell(x.float(), parts if self.parts == 2 or parts is None else parts[0])
        return output, (torch.cat(last) if self.parts == 2 else last).transpose(0, 1)


def _backwards(x: Vectors, lengths: Tensor) -> Vectors:
    """Each sentence reversed, with its padding still last."""
    order = (lengths[:, None] - 1 - torch.arange(x.size(1), device=x.device)) % x.size(1)
    return x.gather(1, order[:, :, None].expand_as(x))


class Recurrent(Network):
    """The decoder gets the same summary of the source at every step."""

    def __init__(self, config: ModelConfig, seed: int = 0) -> None:
        super().__init__(config)
        cell, d_model, width = config.architecture.partition("-")[0], config.d_model, config.d_ff
        self.rightwards, self.leftwards = (
            nn.ModuleList(RecurrentLayer(cell, width if n else d_model, width // 2) for n in range(config.layers))
            for _ in range(2)
        )
        self.bridge = nn.Linear(width, width)
        self.decoder = nn.ModuleList(
            RecurrentLayer(cell, width + d_model * (n == 0), width) for n in range(config.layers)
        )
        self.readout = nn.Linear(2 * width + d_model, d_model)
        self.initialise(seed)

    def encode(self, source: Tokens, probe: Probe = NO_PROBE) -> RivalState:
        x, lengths = self.dropout(self.embed(source, probe.within(stack="encoder"))), (source != PAD).sum(dim=1)
        for right, left in zip(self.rightwards, self.leftwards, strict=True):
            there, back = right(x)[0], left(_backwards(x, lengths))[0]
            x = self.dropout(torch.cat([there, _backwards(back, lengths)], dim=-1))
        summary = torch.cat([there, back], dim=-1)[torch.arange(len(source), device=source.device), lengths - 1]
        first = self.bridge(summary).tanh().float()[:, None].expand(-1, self.rightwards[0].parts, -1)
        return RivalState(*self._keys_and_values(x, summary), padding_mask(source), [first] * len(self.decoder))

    def decode(self, target: Tokens, state: RivalState, probe: Probe = NO_PROBE) -> Vectors:
        probe = probe.within(stack="decoder")
        embedded = self.dropout(self.embed(target, probe))
        x, context = self._first_layer(embedded, state, probe.within(layer=0, kind="cross"))
        for index in range(1, len(self.decoder)):
            x, state.layers[index] = self.decoder[index](self.dropout(x), state.layers[index])
        return self.readout(self.dropout(torch.cat([x, context, embedded], dim=-1)))

    def _keys_and_values(self, x: Vectors, summary: Tensor) -> tuple[Tensor, Tensor]:
        return (summary[:, None, None],) * 2

    def _first_layer(self, embedded: Vectors, state: RivalState, probe: Probe) -> tuple[Vectors, Vectors]:
        context = state.values[:, 0].expand(-1, embedded.size(1), -1)
        x, state.layers[0] = self.decoder[0](torch.cat([embedded, context], dim=-1), state.layers[0])
        return x, context


class AttentiveRecurrent(Recurrent):
    """Before each step, the decoder's first layer asks the source for a new summary."""

    def __init__(self, config: ModelConfig, seed: int = 0) -> None:
        super().__init__(config)
        self.w_q = nn.Linear(config.d_ff + config.d_model, config.d_model)
        self.w_k = nn.Linear(config.d_ff, config.d_model)
        self.score = Additive(1, config.d_model)
        self.initialise(seed)

    def _keys_and_values(self, x: Vectors, summary: Tensor) -> tuple[Tensor, Tensor]:
        return self.w_k(x)[:, None], x[:, None]

    def _first_layer(self, embedded: Vectors, state: RivalState, probe: Probe) -> tuple[Vectors, Vectors]:
        outputs, contexts, steps = [], [], []
        for token in embedded.split(1, dim=1):
            steps.append(step := probe.apart())
            q = self.w_q(torch.cat([state.layers[0][:, :1], token], dim=-1))[:, None]
            weights = masked_softmax(self.score(q, state.keys, step), state.source_mask, step)
            contexts.append(step("head_output", weights @ state.values)[:, 0])
            x, state.layers[0] = self.decoder[0](torch.cat([token, contexts[-1]], dim=-1), state.layers[0])
            outputs.append(x)
        for site in steps[0].recorded:  # attention ran one query at a time
            probe.recorded[site] = torch.cat([step.recorded[site] for step in steps], dim=2)
        return torch.cat(outputs, dim=1), torch.cat(contexts, dim=1)
