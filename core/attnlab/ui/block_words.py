"""What the home page says of each block of Figure 1."""

from dataclasses import dataclass

from attnlab.analysis.blocks import Block
from attnlab.i18n import _

ATTENTION_FORMULA = r"\mathrm{Concat}_i\big[\mathrm{softmax}(Q_i K_i^\top / \sqrt{d_k})\, V_i\big]\, W^O"


@dataclass(frozen=True)
class BlockWords:
    explanation: str
    formula: str
    pages: dict[str, str]  # PAGE or PAGE/TAB, to the words of its link


def block_words(block: Block) -> BlockWords:
    masks = {"masks/future": _("Why the decoder is masked")}
    smoothing = {"schedule/model": _("Why it is never quite sure")}
    if block.role == "attention":
        explanation = {
            "encoder": _("In several heads at once, each source token gathers what it needs from all the others."),
            "decoder": _(
                "In several heads at once, each output token gathers from those before it, never from a later one."
            ),
            "cross": _("In several heads at once, each output position looks up the source tokens that it needs next."),
        }[block.attention]
        second = masks if block.attention == "decoder" else {"scaling": _("Why divide by √d_k")}
        return BlockWords(explanation, ATTENTION_FORMULA, {"heads": _("See every head"), **second})
    if block.role == "tokens":
        if block.stack == "encoder":
            explanation = _("The sentence is cut into pieces, and each piece has a number.")
            return BlockWords(explanation, r"x = (x_1, \dots, x_n)", {"heads": _("See what each piece attends to")})
        explanation = _("The decoder reads the output one place late, so that each position predicts the next.")
        return BlockWords(explanation, r"(\langle s\rangle, y_1, \dots, y_{m-1})", masks)
    return {
        "embedding": BlockWords(
            _("Each id picks its row of one learned table, which both stacks and the output share."),
            r"\sqrt{d_\text{model}}\; E[x_t]",
            {"train": _("Watch a model learn")},
        ),
        "positions": BlockWords(
            _("Attention is blind to order, so fixed waves are added to say where each token stands."),
            r"\sin\!\left(p / 10000^{2i/d_\text{model}}\right),\ \cos\!\left(p / 10000^{2i/d_\text{model}}\right)",
            {"positions": _("How waves encode order")},
        ),
        "feed_forward": BlockWords(
            _("A small network works on each token alone. These are its hidden units."),
            r"\max(0,\, xW_1 + b_1)\, W_2 + b_2",
            {"train": _("Watch a model learn")},
        ),
        "norm": BlockWords(
            _("The sub-layer's result is added to its input, and the sum is normalised."),
            r"\mathrm{LayerNorm}(x + \mathrm{Sublayer}(x))",
            {"residuals": _("Why add the input back"), "schedule/race": _("Why this needs a warmup")},
        ),
        "linear": BlockWords(
            _("The embedding table, used again, gives every piece a score. These are the pieces of the output."),
            r"z_t = E\, h_t",
            smoothing,
        ),
        "softmax": BlockWords(
            _("A softmax turns the scores into a probability for each next piece."),
            r"p(y_t \mid y_{<t}, x) = \mathrm{softmax}(z_t)",
            smoothing,
        ),
    }[block.role]
