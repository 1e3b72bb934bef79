"""The usual bugs in attention, as far as one pass shows them."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence

from attnlab.i18n import _
from attnlab.subjects.watching.calls import HIDDEN, Computed

SATURATED, FEWEST_KEYS = 0.9, 3  # a head's mean top weight, over the queries that have a choice

Layers = Mapping[str, Sequence[Computed]]  # by kind


def _saturated_heads(layer: Computed) -> int:
    choosing = (layer.added > HIDDEN).sum(dim=-1) >= FEWEST_KEYS
    top = (layer.weights.nan_to_num().amax(dim=-1) * choosing).sum(dim=-1)
    return int((top > SATURATED * choosing.sum(dim=-1)).sum()) if layer.sums_to_one else 0


def _is_scaled(layer: Computed) -> bool:
    return math.isclose(layer.scale, layer.q.size(-1) ** -0.5, rel_tol=0.01)


def faults(layers: Layers) -> Iterator[str]:
    def where(test: Callable[[Computed], object]) -> str:
        found = {kind: [str(at) for at, layer in enumerate(each) if test(layer)] for kind, each in layers.items()}
        return "; ".join(f"{kind} {', '.join(numbers)}" for kind, numbers in found.items() if numbers)

    every = [layer for each in layers.values() for layer in each]
    if odd := next((each for each in every if not _is_scaled(each)), None):
        note = (
            _("The scores are not scaled by 1/√d_k (layers: {where}). With d_k = {d_k}, multiply q·k by {usual:.3g}.")
            if math.isclose(odd.scale, 1)
            else _(
                "The scores are multiplied by {scale:.3g} (layers: {where}). With d_k = {d_k}, the paper has "
                "{usual:.3g}."
            )
        )
        d_k = odd.q.size(-1)
        yield note.format(where=where(lambda each: not _is_scaled(each)), scale=odd.scale, d_k=d_k, usual=d_k**-0.5)
    if found := where(lambda each: not each.sums_to_one):
        note = _(
            "The softmax is over the wrong axis (layers: {where}): a query's weights do not sum to 1. Take it over the "
            "keys, which is usually dim=-1."
        )
        yield note.format(where=found)
    if found := where(lambda each: each.weights.isnan().any()):
        note = _("Some weights are NaN, and are drawn as 0 (layers: {where}). Does the mask hide every key of a query?")
        yield note.format(where=found)
    if found := where(_saturated_heads):
        note = _(
            "Saturated heads: {count} of {heads} put over {share:.0%} of their weight on one key, on average (layers: "
            "{where}). Such a softmax passes almost no gradient, which is a fault before training, and may be none "
            "after."
        )
        heads = sum(len(each.weights) for each in every)
        yield note.format(count=sum(map(_saturated_heads, every)), heads=heads, share=SATURATED, where=found)
