"""Section 6.1: batched beam search with a length penalty, on a key–value cache."""

import math
from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray

from attnlab.config import PAD
from attnlab.decoding.hypotheses import FREE, OURS, Forced, Hypothesis, Indices, Specials, Turn, length_penalty
from attnlab.decoding.packed import Packed
from attnlab.decoding.shared_steps import SharedSteps
from attnlab.decoding.steps import PlainSteps, Steps
from attnlab.decoding.top import top
from attnlab.model.network import Network, Tokens
from attnlab.model.probe import NO_PROBE, Probe

_WATCHED_TOKENS = 3  # more than the beam, to show what was passed over


@torch.inference_mode()
def beam_search(
    model: Network | Packed,
    source: Tokens,
    beam: int = 4,
    alpha: float = 0.6,
    extra_tokens: int | None = None,
    probe: Probe = NO_PROBE,
    forced: Forced = FREE,
    watch: Callable[[Turn], None] | None = None,
) -> list[Hypothesis]:
    """`search` for one of our networks. A `Packed` model takes no probe."""
    steps: Steps = SharedSteps(model, source) if isinstance(model, Packed) else PlainSteps(model, source, probe)
    extra_tokens = model.config.extra_tokens if extra_tokens is None else extra_tokens
    limits = np.maximum((source != PAD).sum(dim=1).cpu().numpy() + extra_tokens, len(forced.ids) + 1)
    if model.config.positions == "learned":
        limits = np.minimum(limits, model.config.longest_text + 1)
    return search(steps, limits, source.device, beam, alpha, forced, watch)


def search(
    steps: Steps,
    limits: Indices,
    device: torch.device,
    beam: int,
    alpha: float,
    forced: Forced = FREE,
    watch: Callable[[Turn], None] | None = None,
    specials: Specials = OURS,
) -> list[Hypothesis]:
    """The best output for each source, of one token or more and within its limit. Beam 1 is greedy decoding.

    Each step keeps a sentence's `beam` likeliest continuations, and those that end are set aside. Its search
    goes on until no open hypothesis could still beat the best finished one.
    """
    best = [Hypothesis([], -math.inf)] * len(limits)
    width = beam + _WATCHED_TOKENS if watch else beam
    # Like `limits`, these hold one entry for each sentence that is still open.
    sentences = np.arange(len(limits))
    best_scores = np.full(len(limits), -np.inf)
    totals = np.zeros((len(limits), 1), np.float32)  # [sentence, hypothesis] log-probabilities
    prefixes = np.full((len(limits), 1, 1), specials.start, np.int64)  # [sentence, hypothesis, position]

    while len(sentences):
        length, rows = prefixes.shape[2], np.arange(len(sentences))[:, None]
        logits = steps.logits(torch.from_numpy(prefixes[:, :, -1]).to(device))
        if length <= len(forced.ids) and length < limits.min():
            gains = logits.float().log_softmax(dim=-1)[:, :, [forced.ids[length - 1]]].cpu().numpy()
            tokens = np.full(gains.shape, forced.ids[length - 1])
        else:
            allowed = _allowed_steps(logits, specials, may_end=length > 1, must_end=limits == length)
            if forced.refuses_next and length == len(forced.ids) + 1:
                _drop_refused(allowed, width, forced.refuses_next)
            gains, tokens = _likeliest_tokens(allowed, width)
        candidates = (totals[:, :, None] + gains).reshape(len(rows), -1)
        choices = np.argsort(-candidates, axis=1, kind="stable")[:, :beam]
        if watch:
            watch(Turn(prefixes[0], tokens[0], candidates[0].reshape(tokens[0].shape), choices[0]))
        totals, parents = candidates[rows, choices], choices // gains.shape[2]
        tokens = tokens.reshape(len(rows), -1)[rows, choices]
        prefixes = np.concatenate([prefixes[rows, parents], tokens[:, :, None]], axis=2)

        if (ended := tokens == specials.end).any():
            scores = np.where(ended, totals, -np.inf) / length_penalty(length, alpha)
            for row in np.flatnonzero(scores.max(axis=1) > best_scores):
                best_scores[row] = scores[row].max()
                best[sentences[row]] = Hypothesis(
                    prefixes[row, scores[row].argmax(), 1:-1].tolist(), float(best_scores[row])
                )
            totals[ended] = -np.inf

        # A total only falls, so the most that it can score is itself over the largest penalty.
        still_open = totals.max(axis=1) / length_penalty(limits, alpha) > best_scores
        if still_open.all():
            steps.keep(rows[:, 0], parents)
            continue
        kept = _closing_gaps(still_open)
        sentences, limits, best_scores = sentences[kept], limits[kept], best_scores[kept]
        totals, prefixes = totals[kept], prefixes[kept]
        if len(kept):
            steps.keep(kept, parents[kept])
    return best


def _allowed_steps(
    logits: torch.Tensor, specials: Specials, may_end: bool, must_end: NDArray[np.bool_]
) -> torch.Tensor:
    """Log-probabilities, with −∞ for what may not be written. `logits` is overwritten."""
    logits = logits.float()
    steps = torch.log_softmax(logits, dim=-1, out=logits)
    steps.narrow(2, 0, specials.unwritten).fill_(-math.inf)
    if not may_end:
        steps[:, :, specials.end] = -math.inf
    if must_end.any():
        ending = torch.from_numpy(must_end).to(steps.device)
        steps[ending, :, : specials.end] = steps[ending, :, specials.end + 1 :] = -math.inf
    return steps


def _drop_refused(steps: torch.Tensor, width: int, refuses: Callable[[int], bool]) -> None:
    """Only as far down as the search will look, since a hub model's pieces are slow to spell."""
    for row in steps.flatten(0, 1):
        left = width
        for token in row.argsort(descending=True).tolist():
            if refuses(token):
                row[token] = -math.inf
            elif not (left := left - 1):
                break


def _likeliest_tokens(steps: torch.Tensor, beam: int) -> tuple[NDArray[np.float32], Indices]:
    """Log-probabilities and ids, [sentence, hypothesis, up to `beam`]."""
    gains, tokens = top(steps.flatten(0, 1), min(beam, steps.size(-1)))
    shape = *steps.shape[:2], -1
    return gains.cpu().numpy().reshape(shape), tokens.cpu().numpy().reshape(shape)


def _closing_gaps(still_open: NDArray[np.bool_]) -> Indices:
    """The open rows, with the last ones put in the gaps so that the others keep their places."""
    rows = np.flatnonzero(still_open)
    kept = np.arange(len(rows))
    kept[~still_open[: len(rows)]] = rows[rows >= len(rows)]
    return kept
