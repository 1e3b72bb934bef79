"""The scenes that show attention as matrices: where q, k and v come from, and Equation 1 whole."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from attnlab.equations import softmax
from attnlab.i18n import _
from attnlab.subjects.subject import Subject
from attnlab.topics.play.journey import Journey
from attnlab.topics.play.lanes import SHOWN_NUMBERS, labels_of, rounded
from attnlab.topics.play.scenes import SCORE, WEIGHT, Equation, Product, Shot, Vectors, Words


def _corner(model: Subject, journey: Journey, letter: str) -> list[list[float]]:
    """Of this head's matrix, turned for x W."""
    layer, head, _piece = journey.asking
    if (whole := model.parameter(f"{journey.stack}.{layer}.self_attention.sublayer.w_{letter}.weight")) is None:
        return []
    heads, _pieces, width = journey.vectors(letter, "self").shape
    by_head = whole.reshape(-1, width, whole.shape[1])  # several heads may share one matrix of keys or values
    corner = by_head[head * len(by_head) // heads].T[:SHOWN_NUMBERS, :SHOWN_NUMBERS]
    return rounded(corner / (np.abs(corner).max() or 1), 2)


def product_shots(
    model: Subject, journey: Journey, own: Vectors, roles: Sequence[Vectors], lit: list[str]
) -> list[Shot]:
    """`roles` are the queries, the keys and the values."""
    asker, d_model = journey.asking.piece, journey.vectors("output", "self").shape[1]
    products = []
    for letter, role in zip("qkv", roles, strict=True):
        width = journey.vectors(letter, "self").shape[2]
        captions = (
            _("“{word}”: {count:,} numbers").format(word=labels_of(journey.read)[asker], count=d_model),
            f"W_{letter.upper()}: {d_model:,} × {width:,}",
            _("{role} {letter}: {count:,} numbers").format(role=role.label, letter=letter, count=width),
        )
        matrix, vector, result = _corner(model, journey, letter), own.values[asker], role.values[asker]
        products.append(
            Product(name=role.name, colour=role.colour, vector=vector, matrix=matrix, result=result, captions=captions)
        )
    return [Shot(products[:1], 2, lit, asker), Shot(products, 4, lit, asker)]


def is_equation_1(journey: Journey) -> bool:
    """Whether this head's weights are just softmax(QKᵀ ÷ √d_k), among the keys that it may see."""
    layer, head, _piece = journey.asking
    q, k = (journey.vectors(name, "self")[head] for name in "qk")
    scores = np.where(journey.pairs("mask", layer)[head], q @ k.T / q.shape[1] ** 0.5, -np.inf)
    return np.allclose(softmax(scores), journey.pairs("weights", layer)[head], atol=1e-3)


def equation_shots(journey: Journey, roles: Sequence[Vectors], mix: Vectors, lit: list[str]) -> list[Shot]:
    """Each part lights up in turn, over the cards that were its picture."""
    layer, head, asker = journey.asking
    weights, scores, seen = (journey.pairs(name, layer)[head] for name in ("weights", "scores", "mask"))
    count, scores = len(weights), scores * seen
    d_k, d_v = (journey.vectors(name, "self").shape[2] for name in "kv")
    queries, keys, values = roles

    def named(lane: Vectors, label: str, width: int) -> Vectors:
        return replace(lane, label=label, hint=f"{count} × {width}", origin="", tips=())

    scored = Vectors(name="scores", colour=SCORE, values=rounded(scores / (np.abs(scores).max() or 1), 2))
    weighted = Vectors(name="weights", colour=WEIGHT, values=rounded(weights, 2), shares=True)
    columns = [
        named(queries, _("Queries Q"), d_k),
        named(keys, _("Keys K"), d_k),
        named(scored, _("Scores"), count),
        named(weighted, _("Weights"), count),
        named(values, _("Values V"), d_v),
        named(mix, _("Mixes"), d_v),
    ]
    terms = [("softmax(", "weights"), ("Q", "query"), ("Kᵀ", "key"), (" ÷ √d_k", "scores"), (")", "weights")]
    terms += [(" V", "value"), (" = ", ""), ("Attention(Q, K, V)", "mix")]
    stages = {2: 1.5, 3: 1.5, 4: 1.5, 6: 4.5}  # how many columns are lit, and for how long
    equations = (Equation(name="equation", terms=terms, lit=[each.name for each in columns[:at]]) for at in stages)
    return [
        Shot([equation, Words(name="read"), *columns], seconds, lit, asker)
        for equation, seconds in zip(equations, stages.values(), strict=True)
    ]
