"""A speed trick: `topk` of long rows. On a CPU it reads one number at a time, while `amax` reads many."""

import torch
from jaxtyping import Float
from torch import Tensor

BLOCK = 64
_WORTH_IT = 20_000  # numbers


def top(scores: Float[Tensor, "row column"], k: int) -> tuple[Tensor, Tensor]:
    """Equals `scores.topk(k)`, up to ties. The k largest lie in the k blocks with the largest maxima, or after them."""
    rows, columns = scores.shape
    blocks = columns // BLOCK
    if not scores.is_cpu or scores.numel() < _WORTH_IT or blocks < 4 * k:
        return scores.topk(k)
    best_blocks = scores[:, : blocks * BLOCK].view(rows, blocks, BLOCK).amax(dim=2).topk(k).indices
    candidates = torch.add(torch.arange(BLOCK), best_blocks[:, :, None], alpha=BLOCK).view(rows, -1)
    if columns % BLOCK:
        candidates = torch.cat([candidates, torch.arange(blocks * BLOCK, columns).expand(rows, -1)], dim=1)
    values, places = scores.gather(1, candidates).topk(k)
    return values, candidates.gather(1, places)
