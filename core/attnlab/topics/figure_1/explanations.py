"""What the page says of each block of Figure 1."""

from dataclasses import dataclass, replace
from typing import Any

from attnlab.figures.architecture import Block
from attnlab.i18n import _
from attnlab.subjects.parts import Parts

ATTENTION_FORMULA = r"\mathrm{Concat}_i\big[\mathrm{softmax}(Q_i K_i^\top / \sqrt{d_k})\, V_i\big]\, W^O"
_BIASED = ("relative", "alibi")
_SCALE = r" / \sqrt{d_k}"


@dataclass(frozen=True)
class BlockWords:
    explanation: str
    formula: str
    pages: dict[str, str]  # PAGE or PAGE/TAB, to the words of its link


def _of_the_paper(block: Block) -> BlockWords:
    masks = {"masks/future": _("Why the decoder is masked")}
    smoothing = {"schedule/model": _("Why it is never quite sure")}
    if block.role == "attention":
        explanation = {
            "encoder": _(
                "Each source token attends to all source tokens, and takes a weighted sum of their values. Several "
                "heads do this in parallel."
            ),
            "decoder": _(
                "Each output token attends to itself and to earlier tokens, never to a later one. Several heads do "
                "this in parallel."
            ),
            "cross": _(
                "Each output position attends to the source tokens, to predict the next token. Several heads do this "
                "in parallel."
            ),
        }[block.attention]
        second = masks if block.attention == "decoder" else {"scaling": _("Why divide by √d_k")}
        return BlockWords(explanation, ATTENTION_FORMULA, {"heads": _("See every head"), **second})
    if block.role == "tokens":
        if block.stack == "encoder":
            explanation = _("The sentence is cut into tokens, or pieces: words or parts of words. Each has an id.")
            return BlockWords(explanation, r"x = (x_1, \dots, x_n)", {"heads": _("See what each token attends to")})
        explanation = _(
            "The decoder's input is the output shifted right by one position, so that each position predicts the next "
            "token."
        )
        return BlockWords(explanation, r"(\langle s\rangle, y_1, \dots, y_{m-1})", masks)
    return {
        "embedding": BlockWords(
            _("Each id picks a row of the learned embedding matrix. The encoder, decoder and output layer share it."),
            r"\sqrt{d_\text{model}}\; E[x_t]",
            {"train": _("Watch a model learn")},
        ),
        "positions": BlockWords(
            _(
                "Attention alone ignores order, so fixed sine and cosine waves are added to encode each token's "
                "position."
            ),
            r"\sin\!\left(p / 10000^{2i/d_\text{model}}\right),\ \cos\!\left(p / 10000^{2i/d_\text{model}}\right)",
            {"positions": _("How waves encode order")},
        ),
        "feed_forward": BlockWords(
            _("A two-layer network processes each token separately. The chart shows its hidden units."),
            r"\max(0,\, xW_1 + b_1)\, W_2 + b_2",
            {"feed_forward": _("Inside the feed-forward block")},
        ),
        "norm": BlockWords(
            _("The sub-layer's result is added to its input, and the sum is normalised."),
            r"\mathrm{LayerNorm}(x + \mathrm{Sublayer}(x))",
            {"residuals": _("Why add the input back"), "schedule/race": _("Why this needs a warmup")},
        ),
        "linear": BlockWords(
            _(
                "The embedding matrix is reused to give every token a score, or logit. The chart shows the output's "
                "tokens."
            ),
            r"z_t = E\, h_t",
            smoothing,
        ),
        "softmax": BlockWords(
            _("A softmax turns the scores into a probability for each possible next token."),
            r"p(y_t \mid y_{<t}, x) = \mathrm{softmax}(z_t)",
            smoothing,
        ),
    }[block.role]


def block_words(block: Block, parts: Parts) -> BlockWords:
    """The paper's, changed where this model's parts differ."""
    words = _of_the_paper(block)
    if len(parts.stacks) == 1:
        words = replace(words, **_of_one_stack(block))
    changes = {
        "embedding": _embedding,
        "positions": _positions,
        "attention": _attention,
        "feed_forward": _feed_forward,
        "norm": _norm,
        "linear": _linear,
    }
    return changes[block.role](words, block, parts) if block.role in changes else words


def _of_one_stack(block: Block) -> dict[str, Any]:
    if block.role == "tokens":
        return {key: getattr(_of_the_paper(replace(block, stack="encoder")), key) for key in ("explanation", "formula")}
    if block.role == "embedding":
        return {
            "explanation": _("Each id picks a row of the learned embedding matrix, which the output layer uses too.")
        }
    if block.role == "attention" and block.stack == "decoder":
        return {
            "explanation": _(
                "Each token attends to itself and to earlier tokens, never to a later one. Several heads do this in "
                "parallel."
            )
        }
    if block.role == "softmax" and block.stack == "encoder":
        explanation = _(
            "A softmax gives each token's probability at this same position. At a masked position, it predicts the "
            "missing token."
        )
        return {"explanation": explanation, "formula": r"p(x_t \mid x) = \mathrm{softmax}(z_t)"}
    return {"formula": r"p(x_{t+1} \mid x_{\le t}) = \mathrm{softmax}(z_t)"} if block.role == "softmax" else {}


def _embedding(words: BlockWords, _block: Block, parts: Parts) -> BlockWords:
    explanation = words.explanation if parts.tied else _("Each id picks a row of the learned embedding matrix.")
    return replace(words, explanation=explanation, formula=words.formula if parts.embedding_scaled else "E[x_t]")


def _positions(words: BlockWords, _block: Block, parts: Parts) -> BlockWords:
    if parts.positions == "rope":
        explanation = _(
            "Unlike the paper, this model adds no positional encoding here. Inside attention, it rotates each query "
            "and key by an angle that grows with the position (RoPE)."
        )
        return replace(
            words, explanation=explanation, formula=r"(R_i\, q_i) \cdot (R_j\, k_j) = q_i \cdot R_{j-i}\, k_j"
        )
    if parts.positions == "none":
        return replace(words, explanation=_("This model was built with no positional encoding."), formula="x_p")
    if parts.positions in _BIASED:
        explanation = _(
            "Unlike the paper, this model adds no positional encoding here. Each self-attention head adds a bias to "
            "its scores that depends on the query–key distance. The chart shows head 0's bias."
        )
        return replace(words, explanation=explanation, formula=r"q_i \cdot k_j + b_{\,j-i}")
    if parts.positions == "learned":
        explanation = _(
            "Attention alone ignores order. In place of the paper's sinusoids, this model adds a learned vector for "
            "each position."
        )
        formula = r"\mathrm{LayerNorm}(x_p + P[p])" if parts.embedding_norm else "x_p + P[p]"
        return replace(words, explanation=explanation, formula=formula)
    return words


def _attention(words: BlockWords, block: Block, parts: Parts) -> BlockWords:
    bias = " + B_i" if parts.positions in _BIASED and block.kind == "self" else ""
    return replace(words, formula=words.formula.replace(_SCALE, _SCALE * parts.scores_scaled + bias))


def _feed_forward(words: BlockWords, _block: Block, parts: Parts) -> BlockWords:
    first, second = (" + b_1", " + b_2") if parts.biases else ("", "")
    name = "".join(filter(str.isalpha, parts.activation.partition("_")[0])).upper()
    hidden = rf"\max(0,\, xW_1{first})" if name == "RELU" else rf"\mathrm{{{name}}}(xW_1{first})"
    return replace(words, formula=(rf"({hidden} \odot xV)" if parts.gated else hidden) + rf"\, W_2{second}")


def _norm(words: BlockWords, block: Block, parts: Parts) -> BlockWords:
    name = "RMSNorm" if parts.norm == "rms" else "LayerNorm"
    if not block.kind:
        explanation = _("The layers never normalise their residual sums, so one final norm follows the last layer.")
        return replace(words, explanation=explanation, formula=rf"\mathrm{{{name}}}(x)")
    if parts.norm_first:
        explanation = _(
            "Unlike the paper, this model normalises before each sub-layer (pre-norm), and not after the residual sum."
        )
        return replace(words, explanation=explanation, formula=rf"x + \mathrm{{Sublayer}}(\mathrm{{{name}}}(x))")
    return replace(words, formula=words.formula.replace("LayerNorm", name))


def _linear(words: BlockWords, block: Block, parts: Parts) -> BlockWords:
    if block.stack == "encoder":
        explanation = _(
            "A small output network gives every token a score, or logit. The chart shows the text's own tokens."
        )
        return replace(words, explanation=explanation, formula=r"z_t = E\, g(h_t)")
    if not parts.tied:
        explanation = _(
            "A separate output matrix gives every token a score, or logit. The chart shows the output's tokens."
        )
        return replace(words, explanation=explanation, formula=r"z_t = W h_t")
    return (
        words if parts.positions != "relative" else replace(words, formula=r"z_t \propto E\, h_t")
    )  # T5 scales here instead
