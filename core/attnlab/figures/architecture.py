"""The blocks of Figure 1, each with the tensor that it produces and its parameters."""

from dataclasses import dataclass

from attnlab.i18n import _
from attnlab.subjects.parts import Parts
from attnlab.trace import Site

SITES = ("embedding", "positions", "bias", "hidden", "output", "norm", "logits")
FILLS = {
    "tokens": "#8b8f9826",
    "embedding": "#cc79a755",
    "positions": "#cc79a755",
    "attention": "#e69f0066",
    "norm": "#f0e44244",
    "feed_forward": "#56b4e966",
    "linear": "#009e7355",
    "softmax": "#009e7355",
}


@dataclass(frozen=True)
class Block:
    stack: str
    role: str  # tokens, embedding, positions, attention, feed_forward, norm, linear or softmax
    kind: str | None = None  # the sub-layer, for a block inside the layers

    @property
    def id(self) -> str:
        return "-".join(dict.fromkeys(filter(None, (self.stack, self.kind, self.role)))).replace("_", "-")

    @property
    def attention(self) -> str:
        return "cross" if self.kind == "cross" else self.stack

    def site(self, layer: int) -> Site:
        """The site whose tensor is drawn for this block. Token blocks have no site."""
        names = {"attention": "weights", "feed_forward": "hidden", "linear": "logits", "softmax": "logits"}
        return Site(self.stack, layer if self.kind else None, self.kind, names.get(self.role, self.role))

    def parameters(self, parts: Parts) -> int:
        """The count in one layer. A tied embedding matrix counts in both the embedding and the linear block."""
        return 0 if self.role in ("tokens", "softmax") else parts.parameters[self.site(0)]


def _stack(stack: str, attentions: tuple[str, ...], parts: Parts) -> list[Block]:
    sublayers = [*(("attention", kind) for kind in attentions), ("feed_forward", "feed_forward")]
    order = -1 if parts.norm_first else 1
    inside = [Block(stack, each, kind) for role, kind in sublayers for each in (role, "norm")[::order]]
    closing = [Block(stack, "norm")] if parts.closing_norm else []
    return [Block(stack, "tokens"), Block(stack, "embedding"), Block(stack, "positions"), *inside, *closing]


def blocks_of(parts: Parts) -> dict[str, Block]:
    """By id: the encoder's and then the decoder's, each from the bottom of the figure up."""
    attentions = {"encoder": ("self",), "decoder": ("self", "cross")[: len(parts.stacks)]}
    blocks = [block for stack in parts.stacks for block in _stack(stack, attentions[stack], parts)]
    return {block.id: block for block in [*blocks, *(Block(parts.stacks[-1], role) for role in ("linear", "softmax"))]}


def block_name(block: Block, parts: Parts) -> str:
    if parts.norm_first and block.role in ("attention", "feed_forward"):
        names = {
            "encoder": _("Self-attention, and add"),
            "decoder": _("Masked attention, and add"),
            "cross": _("Cross attention, and add"),
        }
        return names[block.attention] if block.role == "attention" else _("Feed-forward, and add")
    if block.role == "attention":
        names = {
            "encoder": _("Multi-head self-attention"),
            "decoder": _("Masked multi-head attention"),
            "cross": _("Multi-head cross attention"),
        }
        return names[block.attention]
    if block.role == "positions":
        names = {
            "sinusoidal": _("+ Positional encoding"),
            "learned": _("+ Positions, and norm") if parts.embedding_norm else _("+ Learned positions"),
        }
        return names.get(parts.positions, _("No positions added"))
    alone = "RMSNorm" if parts.norm == "rms" else "LayerNorm"
    tokens = _("Source tokens") if block.stack == "encoder" else _("Output, shifted right")
    return {
        "tokens": tokens if len(parts.stacks) > 1 else _("Tokens"),
        "embedding": _("Embedding"),
        "norm": alone if parts.norm_first or not block.kind else _("Add and norm"),
        "feed_forward": _("Feed-forward"),
        "linear": _("Linear"),
        "softmax": _("Output probabilities"),
    }[block.role]
