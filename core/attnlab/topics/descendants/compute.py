"""Well-known habits of BERT's and GPT's heads, measured."""

import random
from dataclasses import dataclass
from typing import Self

import numpy as np

from attnlab.analysis.predictions import token_probabilities
from attnlab.analysis.traits import ranked
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.subjects.subject import HeadAddress, Subject
from attnlab.trace import Array, Trace

REMOVED, RANDOM_SETS = 5, 5


@dataclass(frozen=True, eq=False)
class Induction:
    """Olsson et al. 2022: at a token that came before, an induction head looks at what followed it then."""

    scores: Array  # [layer, head]: the mean weight on that follower
    first_time: float  # the mean probability of the next token, before any repeat
    repeated: float
    without_top: float  # in the repeats, with the top heads off
    without_random: float  # and with as many others off, as a mean over several draws

    @classmethod
    def of(cls, model: Subject, trace: Trace) -> Self:
        ids, weights = trace.target_ids, trace.attention("decoder")
        followers = {at: ids.index(each) + 1 for at, each in enumerate(ids) if ids.index(each) < at - 1}
        predictable = [at for at, key in followers.items() if at + 1 < len(ids) and ids[at + 1] == ids[key]]
        if not predictable:
            raise LabError(_("Nothing repeats in this text. Type a few words, and then the same words again."))
        scores = weights[:, :, list(followers), list(followers.values())].mean(axis=-1)
        heads: list[HeadAddress] = [("decoder", *each) for each in ranked(scores)]
        count, rng = min(REMOVED, len(heads) // 2), random.Random(0)

        def in_repeats(off: list[HeadAddress]) -> float:
            return float(token_probabilities(model.ablated(off), trace)[predictable].mean())

        at_random = np.mean([in_repeats(rng.sample(heads[count:], count)) for _draw in range(RANDOM_SETS)])
        first_time = float(token_probabilities(model, trace)[: min(followers)].mean())
        return cls(scores, first_time, in_repeats([]), in_repeats(heads[:count]), float(at_random))


def sink(trace: Trace) -> tuple[Array, float]:
    """[layer, head]: the mean weight that later tokens give the first. And what even attention would give it."""
    weights = trace.attention("decoder")
    if weights.shape[-1] < 2:
        raise LabError(_("The text has only one token. Type a longer sentence."))
    return weights[:, :, 1:, 0].mean(axis=-1), float(np.mean(1 / np.arange(2, weights.shape[-1] + 1)))
