"""What a Transformer is made of, as far as Figure 1 shows it. The defaults are the paper's."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from attnlab.config import ModelConfig
from attnlab.trace import Site


@dataclass(frozen=True)
class Parts:
    stacks: tuple[str, ...] = ("encoder", "decoder")
    positions: str = "sinusoidal"  # or learned. With none, rope, relative or alibi, nothing is added to the input
    embedding_scaled: bool = True
    embedding_norm: bool = False
    norm_first: bool = False
    norm: str = "layer"  # or rms
    closing_norm: bool = False
    scores_scaled: bool = True
    activation: str = "relu"
    gated: bool = False
    biases: bool = True  # in the feed-forward block
    tied: bool = True  # the output layer is the embedding table
    parameters: Mapping[Site, int] = field(default_factory=dict)  # parameter counts in layer 0, by the site produced
    total: int = 0

    @property
    def adds_positions(self) -> bool:
        return self.positions in ("sinusoidal", "learned")

    @classmethod
    def of(cls, config: ModelConfig, sizes: Mapping[str, int]) -> Self:
        """One of our Transformers, from the size of each named parameter."""

        def size_of(module: str) -> int:
            return sum(size for name, size in sizes.items() if name.startswith(f"{module}."))

        stacks = ("decoder",) if config.has_one_stack else ("encoder", "decoder")
        modules = {"self": "self_attention", "cross": "cross_attention", "feed_forward": "feed_forward"}
        counts = {Site("decoder", None, None, "logits"): size_of("embedding")}
        for stack in stacks:
            for kind, name in modules.items():
                if size := size_of(f"{stack}.0.{name}.sublayer"):
                    counts[Site(stack, 0, kind, "hidden" if kind == "feed_forward" else "weights")] = size
                    counts[Site(stack, 0, kind, "norm")] = size_of(f"{stack}.0.{name}.norm")
            for site, module in {"embedding": "embedding", "positions": "encoding", "norm": f"{stack}_norm"}.items():
                counts[Site(stack, None, None, site)] = size_of(module)
        return cls(
            stacks=stacks,
            positions=config.positions,
            norm_first=config.connection == "pre-norm",
            norm=config.norm,
            closing_norm=config.connection == "pre-norm",
            scores_scaled=config.scoring != "dot",
            activation={"swiglu": "silu", "geglu": "gelu", "gelu": "gelu"}.get(config.feed_forward, "relu"),
            gated=config.feed_forward in ("swiglu", "geglu"),
            parameters=counts,
            total=sum(sizes.values()),
        )
