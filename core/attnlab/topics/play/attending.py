"""The scenes of one attention, from the need for it to Equation 1."""

from dataclasses import replace

import numpy as np

from attnlab.figures.sentences import percent
from attnlab.figures.style import head_colour
from attnlab.i18n import _
from attnlab.subjects.subject import Subject
from attnlab.topics.play.journey import Journey
from attnlab.topics.play.lanes import common_limit, labels_of, rounded, signed, vectors
from attnlab.topics.play.matrix_form import equation_shots, is_equation_1, product_shots
from attnlab.topics.play.reading import WORDS, layer_input, place_of, ribbons_of
from attnlab.topics.play.scenes import KEY, QUERY, SCORE, VALUE, VECTOR, WEIGHT, Numbers, Scene, Shot, Words
from attnlab.views.blocks import Pointer

SHOWN_HEADS = 4


def attention(model: Subject, journey: Journey) -> list[Scene]:
    (layer, head, asker), labels = journey.asking, labels_of(journey.read)
    weights, scores, seen = (journey.pairs(name, layer)[head] for name in ("weights", "scores", "mask"))
    q, k, v, mixed = (journey.vectors(name, "self")[head] for name in ("q", "k", "v", "head_output"))
    exponential = np.allclose(
        np.ptp((np.log(weights[asker] + 1e-30) - scores[asker])[weights[asker] > 1e-6]), 0, atol=0.01
    )
    best, lit = int(weights[asker].argmax()), [f"{journey.stack}-self-attention"]
    said = {"word": labels[asker], "other": labels[best], "share": percent(weights[asker, best])}
    there = {"attention": journey.stack, "layer": layer, "head": head}
    inside = Pointer(_("The arithmetic inside this head"), "heads", there | {"view": "inside", "token": asker})
    where = _("This token was picked as the clearest example of attention. Point at another.")

    def scene(name: str, caption: str, *shots: Shot, deeper: Pointer = inside, note: str = where) -> Scene:
        return Scene(name, caption, shots, deeper, place_of(journey, _("Attention")), note)

    own = vectors(layer_input(journey), _("Vector"), name="input", colour=VECTOR)
    queries = vectors(q, _("Query"), name="query", hint=_("what I look for"), colour=QUERY, origin="input")
    keys = vectors(k, _("Key"), name="key", hint=_("what I'm found by"), colour=KEY, origin="input")
    limit = common_limit(v, mixed)
    values = vectors(v, _("Value"), limit, name="value", hint=_("what I hand over"), colour=VALUE, origin="input")
    gathered = vectors(mixed, _("Mix"), limit, name="mix", hint=_("what I gather"), colour=VALUE)
    asking = Words(name="asking", origin="read")
    top = [replace(queries, focused=True), replace(asking, focused=True)]
    flow = ribbons_of(journey, [head], layer)
    threads = replace(
        flow, weights={str(head): rounded(seen)}, colours={str(head): QUERY}, threads=True, focused=True, tips=()
    )
    texts = [
        [signed(each) if visible else "" for each, visible in zip(*row, strict=True)]
        for row in zip(scores, seen, strict=True)
    ]
    scored = Numbers(name="numbers", label=_("Score"), values=rounded(scores * seen, 2), texts=texts, colour=SCORE)
    texts = [list(map(percent, row)) for row in weights]
    weighted = replace(scored, label=_("Weight"), values=rounded(weights), texts=texts, colour=WEIGHT, tips=flow.tips)
    carried = replace(flow, colours={str(head): VALUE}, focused=True, tips=())
    pouring = [WORDS, weighted, replace(values, origin="read"), carried, replace(gathered, focused=True), top[1]]
    everyone = (
        _("Every token does this at the same time, each with its own query. Together, that is one attention head.")
        if seen.all()
        else _(
            "Every token does this at the same time: that is one attention head. A mask hides some tokens from others."
        )
    )
    return [
        scene(
            "need",
            _(
                "A word's meaning depends on the words around it, but its embedding is the same in every sentence. So "
                "“{word}” gathers from the other tokens. That is attention."
            ).format(**said),
            Shot([WORDS, own, replace(threads, colours={str(head): VECTOR}), top[1]], 5.5, lit, asker),
            deeper=Pointer(_("How context changes a word"), "words", {"stage": "context"}),
            note=_(
                "The model does this in several rounds. We watch the clearest, so earlier ones may have changed these "
                "vectors."
            ),
        ),
        scene(
            "roles",
            _(
                "To decide what to gather, each token makes a query (what it looks for), a key (what it is found by) "
                "and a value (what it hands over)."
            ),
            Shot([WORDS, own, queries], 1.5, lit),
            Shot([WORDS, own, keys, queries], 1.3, lit),
            Shot([WORDS, own, values, keys, queries], 3, lit),
            note=_("All three are vectors too."),
        ),
        scene(
            "matrices",
            _(
                "The query, key and value are the token's vector times three matrices: W_Q, W_K and W_V. These "
                "matrices are what is learned. Every token uses the same three."
            ),
            *product_shots(model, journey, own, (queries, keys, values), lit),
            note=_(
                "Only the first numbers are drawn, and grey is negative. Most models also add a learned constant to "
                "each result."
            ),
        ),
        scene(
            "scores",
            _(
                "The query of “{word}” is compared with each key. The better they match, the higher the score. "
                "“{other}” matches best."
            ).format(**said),
            Shot([WORDS, scored, keys, threads, *top], 5.5, lit, asker),
            note=_(
                "A score is the dot product of query and key, divided by √d_k. Each has d_k = {d_k} numbers."
            ).format(d_k=q.shape[1])
            if (as_in_the_paper := is_equation_1(journey))
            else where,
        ),
        scene(
            "weights",
            _("The scores become attention weights, which add up to 100%. “{other}” gets {share}.").format(**said),
            Shot([WORDS, weighted, keys, threads, *top], 4, lit, asker),
            deeper=Pointer(_("Why the scores are scaled first"), "scaling"),
            note=_("Each weight is exp(score), divided by the sum of them all. This rule is called the softmax.")
            if exponential
            else "",
        ),
        scene(
            "values",
            _(
                "“{word}” takes a weighted sum of the values: a wider ribbon is a larger weight. So “{word}” takes "
                "most from “{other}”."
            ).format(**said),
            Shot(pouring, 6, lit, asker),
        ),
        scene(
            "everyone",
            everyone,
            Shot([WORDS, values, flow, gathered, asking], 4.3, lit),
            deeper=Pointer(_("See every head"), "heads", there),
            note=_("A token with nothing useful to attend to often puts its weight on the first token, or on “end”."),
        ),
        *_other_heads(journey, asking),
        scene(
            "equation",
            _(
                "One head is Equation 1 of the paper “Attention Is All You Need”. Each token is a row: compare every "
                "query with every key, turn the scores into weights, and mix the values."
            ),
            *equation_shots(journey, (queries, keys, values), gathered, lit),
            deeper=Pointer(_("Work it out by hand"), "by_hand"),
            note=_(
                "Without ÷ √d_k, long vectors give such large scores that one key takes all the weight, and learning "
                "stalls."
            )
            if as_in_the_paper
            else _("This model computes its weights a little differently. The cards show its own numbers."),
        ),
    ]


def _other_heads(journey: Journey, asking: Words) -> list[Scene]:
    layer, lit = journey.asking.layer, [f"{journey.stack}-self-attention"]
    count = len(journey.pairs("weights", layer))
    others = [each for each in range(count) if each != journey.asking.head][: SHOWN_HEADS - 1]
    alone = [
        replace(ribbons_of(journey, [each], layer), label=_("Head {head}").format(head=each), colour=head_colour(each))
        for each in others
    ]
    together = replace(ribbons_of(journey, range(count), layer), label=_("All heads"))
    shots = [*(Shot([WORDS, each, asking], 1.2, lit) for each in alone), Shot([WORDS, together, asking], 2.4, lit)]
    caption = _(
        "{count} heads do this side by side, each with three matrices of its own, and shown in its own colour. Their "
        "mixes are then joined end to end."
    )
    deeper = Pointer(_("See every head"), "heads", {"attention": journey.stack})
    place, note = (
        place_of(journey, _("Attention")),
        _("Point at a token to see its ribbons alone."),
    )
    return [Scene("heads", caption.format(count=count), shots, deeper, place, note)] if others else []
