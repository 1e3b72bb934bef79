"""The real beam search on one sentence, with everything that it kept, pruned and finished."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np

from attnlab.analysis.predictions import LOGITS
from attnlab.analysis.tokens import continues, piece_labels
from attnlab.config import MAX_GENERATED_TOKENS
from attnlab.data.text import WORD_START
from attnlab.decoding.hypotheses import Forced, Hypothesis, Turn, length_penalty
from attnlab.decoding.sampling import Sampling
from attnlab.equations import softmax
from attnlab.i18n import _
from attnlab.subjects.own import OwnModel
from attnlab.subjects.searcher import Searcher
from attnlab.trace import Array, Trace

PRUNED_SHOWN, MOST_FORCED = 3, 32


@dataclass(frozen=True)
class Node:
    ids: tuple[int, ...]  # the whole hypothesis, without BOS
    total: float  # its log-probability
    fate: str  # kept, finished or pruned


def _nodes(turn: Turn, beam: int, end: int) -> list[Node]:
    totals, nodes = turn.totals.ravel(), []
    for place in np.argsort(-totals, kind="stable")[: beam + PRUNED_SHOWN]:
        parent, token = place // turn.tokens.shape[1], int(turn.tokens.ravel()[place])
        fate = "pruned" if place not in turn.kept else "finished" if token == end else "kept"
        nodes.append(Node((*turn.prefixes[parent, 1:].tolist(), token), float(totals[place]), fate))
    return [node for node in nodes if np.isfinite(node.total)]


@dataclass(frozen=True)
class SearchTree:
    steps: list[list[Node]]  # the likeliest first
    best: Hypothesis
    alpha: float

    @classmethod
    def of(
        cls, model: Searcher, text: str, beam: int, alpha: float, forced: Sequence[int] = (), whole_word: bool = True
    ) -> Self:
        """Every output starts with `forced`. If that ends in a `whole_word`, no piece may lengthen the word."""

        def lengthens(token: int) -> bool:
            return token != model.specials.end and continues(model.token(forced[-1]), model.token(token))

        turns: list[Turn] = []
        best = model.watched(
            text, beam, alpha, Forced(forced, lengthens if forced and whole_word else None), turns.append
        )
        return cls([_nodes(turn, beam, model.specials.end) for turn in turns], best, alpha)

    def score(self, node: Node) -> float:
        return node.total / float(length_penalty(len(node.ids), self.alpha))

    def finished(self, steps: int | None = None) -> list[Node]:
        """Within the first `steps`, the best first."""
        return sorted(
            (node for step in self.steps[:steps] for node in step if node.fate == "finished"), key=self.score
        )[::-1]

    def cross_attention(self, model: Searcher, text: str, step: int) -> Array | None:
        """[source token]: the last layer's mean head, as it chose the likeliest token of `step`, counted from 0."""
        if "cross" not in model.heads:
            return None
        return (
            model.retrace(model.reading(text, self.steps[step][0].ids[:-1])).attention("cross")[-1, :, -1].mean(axis=0)
        )


def sampled(model: OwnModel, text: str, sampling: Sampling) -> list[int]:
    source = model.encode(text, _("The text"))
    limit = min(len(source) + 1 + model.config.extra_tokens, model.config.longest_text, MAX_GENERATED_TOKENS)
    return model.continued((), limit, sampling, source)


def runners_up(model: Searcher, trace: Trace, position: int, count: int = 4) -> list[tuple[str, float, int]]:
    """Label, probability and id of the likeliest tokens that were not written there. `trace` must hold the logits."""
    shares = softmax(trace[LOGITS][position])
    ranked = map(int, np.argsort(-shares))
    passed_over = model.specials.start, model.specials.end, trace.next_ids[position]
    others = islice((each for each in ranked if each >= model.specials.unwritten and each not in passed_over), count)
    return [(piece_labels([model.token(each)])[0], float(shares[each]), each) for each in others]


def forced_pieces(model: Searcher, trace: Trace, position: int, word: str) -> list[int]:
    """`word`, with a space before it only if the token that it replaces had one."""
    return model.word_ids(word, trace.next_tokens[position].startswith(WORD_START), MOST_FORCED)
