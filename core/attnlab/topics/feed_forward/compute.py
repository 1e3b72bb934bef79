"""One neuron of a feed-forward block: what excites it, what it promotes, and what it changes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from attnlab.subjects.subject import Subject
from attnlab.trace import Array, Site, Trace


def hidden_site(stack: str, layer: int) -> Site:
    return Site(stack, layer, "feed_forward", "hidden")


def tokens_of(trace: Trace, stack: str) -> list[str]:
    return trace.source_tokens if stack == "encoder" else trace.target_tokens


@dataclass(frozen=True, eq=False)
class Peaks:
    """Each neuron's highest activation in each sentence of a corpus, which is all that is kept of it."""

    traces: list[Trace]  # without arrays
    highest: dict[Site, Array]  # [sentence, neuron]

    @classmethod
    def of(cls, model: Subject, texts: Sequence[str], progress: Callable[[float], None]) -> Self:
        traces: list[Trace] = []
        peaks: dict[Site, list[Array]] = {}
        for done, text in enumerate(texts):
            progress(done / len(texts))
            trace = model.trace(text, record=["hidden"], beam=1)
            traces.append(replace(trace, arrays={}))
            for site, each in trace.arrays.items():
                if site.name == "hidden":  # a decoder's first position has no context, and often huge values
                    peaks.setdefault(site, []).append(each[site.stack == "decoder" and len(each) > 1 :].max(axis=0))
        return cls(traces, {site: np.array(each) for site, each in peaks.items()})

    def contexts(self, model: Subject, site: Site, neuron: int, count: int) -> list[tuple[list[str], Array]]:
        """The sentences that excite it most: their pieces, and its activation at each."""
        best = np.argsort(-self.highest[site][:, neuron], kind="stable")[:count]
        first = int(site.stack == "decoder" and self.traces[0].target_tokens[0].startswith("<"))
        traces = (model.retrace(self.traces[each], [site]) for each in best)
        return [(tokens_of(each, site.stack)[first:], each[site][first:, neuron]) for each in traces]


def turned(model: Subject, site: Site, neuron: int, factor: float) -> Subject:
    """The neuron's activation times `factor`, at every position."""

    return model.changed({site: lambda hidden: hidden * np.where(np.arange(hidden.shape[-1]) == neuron, factor, 1)})


def promoted(model: Subject, trace: Trace, site: Site, neuron: int, position: int) -> Array:
    """[vocabulary]: how each logit moves if the neuron's output, at an activation of 1, goes straight to the end."""
    output, last = replace(site, name="output"), Site(site.stack, model.heads[site.stack][0] - 1, None, "state")

    def output_at(activation: float) -> Array:
        alone = model.changed({site: lambda hidden: 0 * hidden + activation * (np.arange(hidden.shape[-1]) == neuron)})
        return alone.retrace(trace, [output])[output]

    added = output_at(1) - output_at(0)
    change = (model.changed({last: lambda state: state + added}).logits(trace) - model.logits(trace))[0, position]
    return change - change.mean()
