"""Figure 2 of the paper for one token and one head, from recorded tensors."""

from dataclasses import dataclass
from typing import Self

from attnlab.trace import Array, Site, Trace

SITES = ("input", "q", "k", "v", "scale", "mask", "head_output", "output")


@dataclass(frozen=True, eq=False)
class InsideHead:
    x: Array  # [d_model], the token's whole vector
    q: Array  # [d_k]
    k: Array  # [key, d_k]
    v: Array  # [key, d_v]
    products: Array  # [key]
    scores: Array  # [key]
    visible: Array  # [key]
    weights: Array  # [key]
    heads: Array  # [head, d_v], every head's weighted sum
    output: Array  # [d_model]
    head: int
    query: int

    @classmethod
    def of(cls, trace: Trace, kind: str, layer: int, head: int, query: int) -> Self:
        """`trace` must hold `SITES`."""
        at = {name: trace[Site.of_attention(kind, layer, name)] for name in (*SITES, "weights")}
        q, k, mask = at["q"][head, query], at["k"][head], at["mask"][0]
        return cls(
            x=at["input"][query],
            q=q,
            k=k,
            v=at["v"][head],
            products=k @ q,
            scores=k @ q * at["scale"],
            visible=mask[query if len(mask) > 1 else 0],  # a padding mask has one row for all queries
            weights=at["weights"][head, query],
            heads=at["head_output"][:, query],
            output=at["output"][query],
            head=head,
            query=query,
        )
