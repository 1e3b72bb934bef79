"""Drawing each token at random, in place of searching for the best."""

import math
from dataclasses import dataclass

import numpy as np

from attnlab.config import MAX_GENERATED_TOKENS, plain_number
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.trace import Array


def _require(fits: bool, name: str, requirement: str, value: object) -> None:
    if not fits:
        raise LabError(
            _("{key} must be {requirement}, not {value!r}.").format(key=name, requirement=requirement, value=value)
        )


def token_count(tokens: int) -> int:
    requirement = _("a whole number from 0 to {most:,}").format(most=MAX_GENERATED_TOKENS)
    _require(type(plain_number(tokens)) is int and 0 <= tokens <= MAX_GENERATED_TOKENS, "tokens", requirement, tokens)
    return int(tokens)


@dataclass(frozen=True)
class Sampling:
    temperature: float = 1.0  # 0: always the likeliest
    top_k: int = 0  # 0: no limit
    top_p: float = 1.0
    seed: int = 0

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            object.__setattr__(self, name, plain_number(value))
        warmth, share = self.temperature, self.top_p
        finite = type(warmth) in (int, float) and 0 <= warmth < math.inf
        _require(finite, "temperature", _("a number of at least 0"), warmth)
        _require(type(share) in (int, float) and 0 < share <= 1, "top_p", _("a number above 0 and up to 1"), share)
        for name, value in (("top_k", self.top_k), ("seed", self.seed)):
            _require(type(value) is int and 0 <= value < 2**63, name, _("a whole number of at least 0"), value)

    def probabilities(self, logits: Array) -> Array:
        """Divide by the temperature, keep the top k, and of those the fewest that reach a share of p."""
        order = np.argsort(-logits, kind="stable")[: 1 if self.temperature == 0 else self.top_k or None]
        shares = np.exp((logits[order].astype(float) - logits[order[0]]) / (self.temperature or 1))
        if self.top_p < 1:  # or rounding would cut off the tail
            shares[shares.cumsum() - shares >= self.top_p * shares.sum()] = 0
        probabilities = np.zeros(len(logits))
        probabilities[order] = shares / shares.sum()
        return probabilities

    def generator(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def draw(self, logits: Array, generator: np.random.Generator) -> int:
        return int(generator.choice(len(logits), p=self.probabilities(logits)))
