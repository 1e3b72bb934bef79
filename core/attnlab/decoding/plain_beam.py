"""Beam search as a student would write it. `search.py` is what runs, and a test holds the two equal."""

import math

import torch

from attnlab.config import BOS, EOS
from attnlab.decoding.hypotheses import length_penalty
from attnlab.model.network import Network


@torch.no_grad()
def plain_beam_search(model: Network, source: list[int], beam: int, alpha: float, longest: int) -> list[int]:
    hypotheses = [(0.0, [BOS])]  # each is a log-probability and the tokens so far
    best_score, best = -math.inf, [BOS]
    for length in range(1, longest + 1):
        allowed = range(EOS + (length == 1), model.config.vocab_size) if length < longest else [EOS]
        candidates = []
        for total, tokens in hypotheses:
            logits = model(torch.tensor([source]), torch.tensor([tokens]))[0, -1]
            log_p = logits.log_softmax(dim=-1).tolist()
            candidates += [(total + log_p[token], [*tokens, token]) for token in allowed]
        hypotheses = []
        for total, tokens in sorted(candidates, reverse=True)[:beam]:
            if tokens[-1] != EOS:
                hypotheses.append((total, tokens))
            elif (score := total / length_penalty(length, alpha)) > best_score:
                best_score, best = float(score), tokens
        # A total only falls, so the most that it can score is itself over the largest penalty.
        if all(total / length_penalty(longest, alpha) <= best_score for total, _tokens in hypotheses):
            break
    return best[1:-1]
