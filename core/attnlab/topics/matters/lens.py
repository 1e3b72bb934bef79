"""The logit lens: the output layer, applied to what each layer hands on."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Self

import numpy as np

from attnlab.analysis.tokens import piece_labels
from attnlab.equations import softmax
from attnlab.figures.tables import table_html
from attnlab.i18n import _
from attnlab.subjects.subject import Subject
from attnlab.trace import Array, Site, Trace

SITES = ("state",)


@dataclass(frozen=True, eq=False)
class Lens:
    guesses: list[list[str]]  # [layer, position]: the likeliest token
    settled: Array  # [layer, position]: whether that is the last layer's
    probabilities: Array  # [layer, position]: of the last layer's token

    @classmethod
    def of(cls, model: Subject, trace: Trace, positions: slice) -> Self:
        """`trace` must hold `SITES`. The last layer's output is swapped for each layer's, so any closing norm acts."""
        stack = "decoder" if "decoder" in model.heads else "encoder"
        sites = [Site(stack, layer, None, "state") for layer in range(model.heads[stack][0])]
        predicting = slice(-len(trace.next_tokens), None)
        states = np.stack([trace[site][predicting][positions] for site in sites])
        logits = model.changed({sites[-1]: lambda _own: states}).logits(trace)
        best = logits.argmax(axis=-1)
        guesses = [list(map(model.token, row)) for row in best.tolist()]
        return cls(guesses, best == best[-1], softmax(logits)[:, range(best.shape[1]), best[-1]])


def lens_html(lens: Lens, reads: Sequence[str]) -> str:
    rows = []
    for layer, guesses in reversed(list(enumerate(lens.guesses))):
        cells = [
            f'<div title="{share:.1%}" style="padding:4px 6px; background:rgba(27,133,204,{0.6 * share:.2f});'
            f'{"font-weight:700" if settled else "opacity:.8"}">{escape(piece_labels([read, guess])[1])}</div>'
            for read, guess, share, settled in zip(
                reads, guesses, lens.probabilities[layer], lens.settled[layer], strict=True
            )
        ]
        rows.append([escape(_("Layer {layer}").format(layer=layer)), *cells])
    return table_html("unbroken tall", [_("Reads"), *map(escape, reads)], rows)
