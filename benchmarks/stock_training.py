"""The training peer: `nn.Transformer` in the loop that a tutorial would give it."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from attnlab.config import PAD, ModelConfig, RunConfig
from attnlab.data.batching import Batch
from attnlab.data.encoded import EncodedPair
from attnlab.devices import autocast
from attnlab.model.positions import sinusoids
from attnlab.model.transformer import Transformer
from attnlab.training.schedules import learning_rate


class StockTransformer(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config = config
        self.embedding = nn.Embedding(config.vocab_size, config.d_model)
        nn.init.normal_(self.embedding.weight, std=config.d_model**-0.5)
        self.dropout = nn.Dropout(config.dropout)
        self.positions = nn.Buffer(sinusoids(torch.arange(1024), config.d_model))
        sizes = config.d_model, config.heads, config.layers, config.layers, config.d_ff
        self.body = nn.Transformer(*sizes, config.dropout, batch_first=True)
        self.body.encoder.norm = self.body.decoder.norm = None  # the paper has no closing norms

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        padding = source == PAD
        future = nn.Transformer.generate_square_subsequent_mask(target.size(1), target.device)
        hidden = self.body(
            self._embed(source),
            self._embed(target),
            tgt_mask=future,
            tgt_is_causal=True,
            src_key_padding_mask=padding,
            memory_key_padding_mask=padding,
        )
        return functional.linear(hidden, self.embedding.weight)

    def _embed(self, tokens: Tensor) -> Tensor:
        return self.dropout(self.embedding(tokens) * self.config.d_model**0.5 + self.positions[: tokens.size(1)])

    def as_ours(self) -> Transformer:
        """The same weights in our model, so that one search scores both."""
        weights: dict[str, Tensor] = {"embedding.weight": self.embedding.weight}
        for name, tensor in self.body.state_dict().items():
            stack, _layers, index, *module, kind = name.split(".")
            sublayers = ["self_attention", *(["cross_attention"] if stack == "decoder" else []), "feed_forward"]
            attention = "self_attention" if module[0] == "self_attn" else "cross_attention"
            if module[0].startswith("norm"):
                places = [f"{sublayers[int(module[0][-1]) - 1]}.norm"]
            elif module[0].startswith("linear"):
                places = [f"feed_forward.sublayer.w_{module[0][-1]}"]
            else:
                places = [f"{attention}.sublayer.w_{letter}" for letter in ("qkv" if kind.startswith("in_") else "o")]
            for place, part in zip(places, tensor.chunk(len(places)), strict=True):
                weights[f"{stack}.{index}.{place}.{kind.removeprefix('in_proj_')}"] = part
        ours = Transformer(self.config)
        ours.load_state_dict(weights)
        return ours


class StockLoop:
    def __init__(self, config: RunConfig, device: torch.device) -> None:
        torch.manual_seed(config.train.seed)
        self._config = config
        self._device = device
        self.model = StockTransformer(config.model).to(device)
        self._adam = torch.optim.Adam(self.model.parameters(), betas=(0.9, 0.98), eps=1e-9)

    def update(self, examples: Sequence[EncodedPair], step: int) -> None:
        train, batch = self._config.train, Batch.of(examples, self._device)
        self._adam.zero_grad()
        with autocast(self._device):
            logits, expected = self.model(batch.source, batch.target).flatten(0, 1), batch.expected.flatten()
            loss = functional.cross_entropy(logits, expected, ignore_index=PAD, label_smoothing=train.label_smoothing)
        loss.backward()
        if train.clip:
            nn.utils.clip_grad_norm_(self.model.parameters(), train.clip)
        self._adam.param_groups[0]["lr"] = learning_rate(step, self._config)
        self._adam.step()
