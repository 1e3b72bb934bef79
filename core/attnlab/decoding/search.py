"""Section 6.1: batched beam search with a length penalty. It serves PyTorch's models and NumPy's alike."""

import math
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from attnlab.config import PAD, ModelConfig
from attnlab.decoding.hypotheses import FREE, OURS, Forced, Hypothesis, Indices, Specials, Turn, Watch, length_penalty

Scores = Any  # [sentence, hypothesis, vocabulary], as a tensor or an array. It stays on the model's device
_WATCHED_TOKENS = 3  # more than the beam, to show what was passed over


class Steps(Protocol):
    """What a search asks of a model, for hypotheses that are grouped by sentence."""

    def log_probabilities(self, tokens: Indices) -> Scores:
        """Reads one more token of each hypothesis: `tokens` is [sentence, hypothesis]."""

    def likeliest(self, scores: Scores, count: int) -> tuple[NDArray[np.float32], Indices]:
        """The highest scores and their ids, [sentence, hypothesis, up to `count`]. It may overwrite `scores`."""

    def keep(self, sentences: Indices, parents: Indices) -> None:
        """Goes on with these `sentences`, and in each with the hypotheses in its row of `parents`."""


def output_limits(config: ModelConfig, source: Indices, extra_tokens: int | None, forced: Forced) -> Indices:
    """The most tokens that one of our models may write for each row of `source`."""
    extra_tokens = config.extra_tokens if extra_tokens is None else extra_tokens
    limits = np.maximum((source != PAD).sum(axis=1) + extra_tokens, len(forced.ids) + 1)
    return np.minimum(limits, config.longest_text + 1) if config.positions == "learned" else limits


def search(
    steps: Steps,
    limits: Indices,
    beam: int,
    alpha: float,
    forced: Forced = FREE,
    watch: Watch = None,
    specials: Specials = OURS,
) -> list[Hypothesis]:
    """The best output for each source, of one token or more and within its limit. Beam 1 is greedy decoding.

    Each step keeps a sentence's `beam` likeliest continuations, and those that end are set aside. Its search
    goes on until no open hypothesis could still beat the best finished one.
    """
    best = [Hypothesis([], -math.inf)] * len(limits)
    width = beam + _WATCHED_TOKENS if watch else beam
    # Like `limits`, these hold one entry for each sentence that is still open.
    sentences, largest_penalties = np.arange(len(limits)), np.asarray(length_penalty(limits, alpha))
    best_scores = np.full(len(limits), -np.inf)
    totals = np.zeros((len(limits), 1), np.float32)  # [sentence, hypothesis] log-probabilities
    prefixes = np.full((len(limits), 1, 1), specials.start, np.int64)  # [sentence, hypothesis, position]

    while len(sentences):
        length, rows = prefixes.shape[2], np.arange(len(sentences))[:, None]
        log_p = steps.log_probabilities(prefixes[:, :, -1])
        if length <= len(forced.ids) and length < limits.min():
            gains = steps.likeliest(log_p[:, :, [forced.ids[length - 1]]], 1)[0]
            tokens = np.full(gains.shape, forced.ids[length - 1])
        else:
            _forbid(log_p, specials, may_end=length > 1, must_end=np.flatnonzero(limits == length).tolist())
            if forced.refuses_next and length == len(forced.ids) + 1:
                _drop_refused(log_p, width, forced.refuses_next)
            gains, tokens = steps.likeliest(log_p, width)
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
        still_open = totals.max(axis=1) / largest_penalties > best_scores
        if still_open.all():
            steps.keep(rows[:, 0], parents)
            continue
        kept = _closing_gaps(still_open)
        sentences, limits, best_scores = sentences[kept], limits[kept], best_scores[kept]
        totals, prefixes, largest_penalties = totals[kept], prefixes[kept], largest_penalties[kept]
        if len(kept):
            steps.keep(kept, parents[kept])
    return best


def _forbid(log_p: Scores, specials: Specials, may_end: bool, must_end: list[int]) -> None:
    """Sets what may not be written to −∞."""
    log_p[:, :, : specials.unwritten] = -math.inf
    if not may_end:
        log_p[:, :, specials.end] = -math.inf
    if must_end:
        log_p[must_end, :, : specials.end] = log_p[must_end, :, specials.end + 1 :] = -math.inf


def _drop_refused(log_p: Scores, width: int, refuses: Callable[[int], bool]) -> None:
    """Only as far down as the search will look, since a hub model's pieces are slow to spell."""
    for row in (row for sentence in log_p for row in sentence):
        left = width
        for token in (-row).argsort().tolist():
            if refuses(token):
                row[token] = -math.inf
            elif not (left := left - 1):
                break


def _closing_gaps(still_open: NDArray[np.bool_]) -> Indices:
    """The open rows, with the last ones put in the gaps so that the others keep their places."""
    rows = np.flatnonzero(still_open)
    kept = np.arange(len(rows))
    kept[~still_open[: len(rows)]] = rows[rows >= len(rows)]
    return kept
