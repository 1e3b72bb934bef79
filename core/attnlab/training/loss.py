"""Section 5.4: cross-entropy with label smoothing."""

from jaxtyping import Float, Int
from torch import Tensor


def smoothed_loss(
    logits: Float[Tensor, "token vocabulary"], expected: Int[Tensor, " token"], smoothing: float
) -> Float[Tensor, ""]:
    """Summed over tokens. The target gives 1 − smoothing to the right token and spreads the rest over all."""
    log_probabilities = logits.log_softmax(dim=-1)
    right = log_probabilities.gather(1, expected[:, None])[:, 0]
    return -((1 - smoothing) * right + smoothing * log_probabilities.mean(dim=-1)).sum()


def disagreement(first: Float[Tensor, "token vocabulary"], second: Float[Tensor, "token vocabulary"]) -> Tensor:
    """KL(p‖q) + KL(q‖p) between two passes with different dropout. Not the paper's: R-Drop (Liang et al. 2021)."""
    log_p, log_q = first.log_softmax(dim=-1), second.log_softmax(dim=-1)
    return ((log_p.exp() - log_q.exp()) * (log_p - log_q)).sum()
