"""What a Transformer is made of, as far as Figure 1 shows it. The defaults are the paper's."""

from collections.abc import Mapping
from dataclasses import dataclass, field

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
