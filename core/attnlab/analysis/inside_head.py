"""Figure 2 of the paper for one token and one head, from recorded tensors."""

from dataclasses import dataclass
from typing import Self

from attnlab.subjects.abilities import Ability
from attnlab.subjects.subject import Subject
from attnlab.trace import Array, Site, Trace

SITES = ("input", "q", "k", "v", "scale", "bias", "mask", "head_output", "output")


def sites_for(model: Subject) -> tuple[str, ...]:
    """Scores take as much memory as the weights, so they are recorded only if q·k cannot reproduce them."""
    if model.reads == "frames":  # audio frames are pooled for drawing, so no view shows a single frame
        return ()
    return SITES if Ability.SCALE in model.abilities else (*SITES, "scores")


@dataclass(frozen=True, eq=False)
class InsideHead:
    x: Array | None  # [d_model], the token's whole vector. A watched model's is not known, nor its output
    q: Array  # [d_k]
    k: Array  # [key, d_k]
    v: Array  # [key, d_v]
    products: Array  # [key]
    scores: Array  # [key]
    scale: float | None  # None: the scores do not come from q·k
    biased: bool
    visible: Array  # [key]
    weights: Array  # [key]
    heads: Array  # [head, d_v], every head's weighted sum
    output: Array | None  # [d_model]
    head: int
    query: int

    @classmethod
    def of(cls, trace: Trace, kind: str, layer: int, head: int, query: int) -> Self:
        """`trace` must have recorded `sites_for(model)`."""
        sites = {name: Site.of_attention(kind, layer, name) for name in (*SITES, "scores", "weights")}
        at = {name: trace[site] for name, site in sites.items() if site in trace.arrays}
        scale, bias = at.get("scale"), at["bias"][head, query] if "bias" in at else 0
        q, k, mask = at["q"][head, query], at["k"][head], at["mask"][head % len(at["mask"])]
        return cls(
            x=at["input"][query] if "input" in at else None,
            q=q,
            k=k,
            v=at["v"][head],
            products=k @ q,
            scores=at.get("scores", at["weights"])[head, query] if scale is None else k @ q * scale + bias,
            scale=None if scale is None else float(scale),
            biased="bias" in at,
            visible=mask[query if len(mask) > 1 else 0],  # a padding mask has one row for all queries
            weights=at["weights"][head, query],
            heads=at["head_output"][:, query],
            output=at["output"][query] if "output" in at else None,
            head=head,
            query=query,
        )
