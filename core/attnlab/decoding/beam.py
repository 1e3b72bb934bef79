"""Section 6.1: batched beam search with a length penalty, on a key–value cache."""

import math
from dataclasses import dataclass

import torch
from jaxtyping import Int
from torch import Tensor

from attnlab.config import BOS, EOS, PAD, UNK
from attnlab.model.probe import NO_PROBE, Probe
from attnlab.model.transformer import Tokens, Transformer

EXTRA_TOKENS = 50  # the paper lets an output be this much longer than its input


@dataclass(frozen=True)
class Hypothesis:
    tokens: list[int]  # without BOS and EOS
    score: float  # log-probability over the length penalty


def length_penalty(length: int | Int[Tensor, " sentence"], alpha: float) -> float | Tensor:
    """From Wu et al. 2016. `length` counts the closing EOS."""
    return ((5 + length) / 6) ** alpha


@torch.no_grad()
def beam_search(
    model: Transformer,
    source: Tokens,
    beam: int = 4,
    alpha: float = 0.6,
    extra_tokens: int = EXTRA_TOKENS,
    probe: Probe = NO_PROBE,
) -> list[Hypothesis]:
    """The best output, of one token or more, for each source. Beam 1 is greedy decoding.

    Each step keeps a sentence's `beam` likeliest continuations, and those that end are set aside. Its search
    goes on until no open hypothesis could still beat the best finished one.
    """
    device = source.device
    state = model.encode(source, probe)
    best = [Hypothesis([], -math.inf)] * len(source)
    # These hold one entry for each sentence that is still open.
    sentences = torch.arange(len(source), device=device)
    limits = (source != PAD).sum(dim=1) + extra_tokens
    best_scores = torch.full((len(source),), -math.inf, device=device)
    totals = torch.zeros(len(source), 1, device=device)  # [sentence, hypothesis] log-probabilities
    prefixes = torch.full((len(source), 1, 1), BOS, device=device)  # [sentence, hypothesis, position]

    while len(sentences):
        count, width, length = prefixes.shape
        hidden = model.decode(prefixes[:, :, -1].reshape(-1, 1), state, probe)
        steps = model.logits(hidden, probe).float().log_softmax(dim=-1).view(count, width, -1)
        steps[:, :, [PAD, UNK, BOS, EOS] if length == 1 else [PAD, UNK, BOS]] = -math.inf
        steps[limits == length, :, EOS + 1 :] = -math.inf  # at its limit, a sentence can only end

        vocabulary = steps.size(-1)
        totals, choices = (totals[:, :, None] + steps).flatten(1).topk(min(beam, width * vocabulary))
        parents = choices // vocabulary + width * torch.arange(count, device=device)[:, None]
        tokens = choices % vocabulary
        prefixes = torch.cat([prefixes.flatten(0, 1)[parents], tokens[:, :, None]], dim=2)

        ended = tokens == EOS
        scores, slots = (totals.masked_fill(~ended, -math.inf) / length_penalty(length, alpha)).max(dim=1)
        for row in (scores > best_scores).nonzero()[:, 0].tolist():
            best[int(sentences[row])] = Hypothesis(prefixes[row, slots[row], 1:-1].tolist(), float(scores[row]))
        best_scores = torch.maximum(best_scores, scores)
        totals = totals.masked_fill(ended, -math.inf)

        # A total only falls, so the most that it can score is itself over the largest penalty.
        still_open = totals.amax(dim=1) / length_penalty(limits, alpha) > best_scores
        sentences, limits, best_scores, totals, prefixes, parents = (
            each[still_open] for each in (sentences, limits, best_scores, totals, prefixes, parents)
        )
        state.reorder(parents.flatten())
    return best
