"""The scenes in which the text is read: its pieces, and the layers."""

from dataclasses import replace

import numpy as np

from attnlab import counts
from attnlab.data.text import WORD_START
from attnlab.figures.style import head_colour, head_title
from attnlab.i18n import _
from attnlab.topics.play.journey import MARKS, Journey
from attnlab.topics.play.lanes import SHOWN_NUMBERS, common_limit, labels_of, rounded, shares, vectors
from attnlab.topics.play.scenes import NETWORK, POSITION, VALUE, VECTOR, Lane, Ribbons, Scene, Shot, Sign, Words
from attnlab.trace import Array
from attnlab.views.blocks import Pointer

SHOWN_LAYERS = 4
SHOWN_NEURONS = 40
WORDS = Words(name="read")
_PLUS, _EQUALS = Sign(name="plus", sign="+"), Sign(name="equals", sign="=")


def place_of(journey: Journey, part: str) -> str:
    stack = _("Encoder") if journey.stack == "encoder" else _("Decoder")
    return f"{stack} · {part}"


def _first_numbers(values: Array) -> str:
    note = _("Each card shows the first {shown} of a vector's {count:,} numbers, as bars.")
    return note.format(shown=min(SHOWN_NUMBERS, values.shape[-1]), count=values.shape[-1])


def layer_input(journey: Journey) -> Array:
    if journey.has("residual", "self"):
        return journey.vectors("residual", "self") - journey.vectors("output", "self")
    if layer := journey.asking.layer:
        return journey.vectors("state", layer=layer - 1)
    return journey.vectors("embedding") + journey.vectors("positions")


def pieces(journey: Journey) -> list[Scene]:
    stack, embedding = journey.stack, journey.vectors("embedding")
    running = ["" if token in MARKS else token.replace(WORD_START, " ") for token in journey.read]
    numbered = replace(WORDS, label=_("Tokens"), notes=[str(each) for each in journey.read_ids])
    to_words = Pointer(_("Tokens and their vectors"), "words", {"stage": "pieces"})
    cut = Scene(
        "pieces",
        _("First the text is cut into tokens. A token is a word, a piece of a word or a mark, and has an id number."),
        [Shot([replace(WORDS, running=running)], 1.7, [f"{stack}-tokens"]), Shot([numbered], 3, [f"{stack}-tokens"])],
        to_words,
        place_of(journey, _("Tokens")),
        _(
            "The small diagram is a map of the model. Its left half, the encoder, reads. Its right half, the decoder, "
            "writes."
        )
        if stack == "encoder"
        else _("The small diagram is a map of the model, and the lit block is the current step."),
    )
    looked_up = vectors(embedding, _("Vector"), name="vector", colour=VECTOR, origin="read")
    embedded = Scene(
        "vectors",
        _("Each id picks an embedding: a learned vector of {count:,} numbers that represents the token.").format(
            count=embedding.shape[1]
        ),
        [Shot([numbered, looked_up], 4.3, [f"{stack}-embedding"])],
        to_words,
        place_of(journey, _("Embedding")),
        _first_numbers(embedding),
    )
    return [cut, embedded, _positions(journey, looked_up)]


def _positions(journey: Journey, looked_up: Lane) -> Scene:
    embedding, lit = journey.vectors("embedding"), [f"{journey.stack}-positions"]
    if journey.has("positions") and (added := journey.vectors("positions")).any():
        limit = common_limit(embedding, added, embedding + added)
        below = [
            WORDS,
            vectors(embedding, _("Vector"), limit, name="vector", colour=VECTOR),
            _PLUS,
            vectors(added, _("Position"), limit, name="position", colour=POSITION),
        ]
        total = vectors(embedding + added, _("Sum"), limit, name="input", colour=VECTOR, origin="position")
        caption = _(
            "Word order matters. So a positional encoding, a vector for each position, is added to the embedding."
        )
        shots = [Shot(below, 1.6, lit), Shot([*below, _EQUALS, total], 3, lit)]
    else:
        caption = _(
            "The paper adds a positional encoding here, to mark each token's position. This model adds none here."
        )
        shots = [Shot([WORDS, looked_up], 4, lit)]
    deeper = Pointer(_("How waves encode order"), "positions")
    return Scene("positions", caption, shots, deeper, place_of(journey, _("Positions")), _first_numbers(embedding))


def ribbons_of(journey: Journey, heads: range | list[int], layer: int) -> Ribbons:
    weights, labels = journey.pairs("weights", layer), labels_of(journey.read)
    return Ribbons(
        name=f"attention{layer}",
        weights={str(head): rounded(weights[head]) for head in heads},
        colours={str(head): head_colour(head) for head in heads},
        tips=[_("Draws on: {shares}").format(shares=shares(row, labels)) for row in weights[list(heads)].mean(axis=0)],
    )


def _sum(journey: Journey) -> tuple[Scene, Array]:
    """And what it hands to the feed-forward block."""
    before, gathered, lit = layer_input(journey), journey.vectors("output", "self"), [f"{journey.stack}-self-norm"]
    adds = journey.has("residual", "self")
    state = journey.vectors("state", layer=journey.asking.layer)
    norm_after = np.array_equal(state, journey.vectors("norm", "feed_forward"))
    total = journey.vectors("residual", "self") if adds else gathered
    after = journey.vectors("norm", "self") if norm_after else total
    limit = common_limit(before, gathered, total, after)
    lanes: list[Lane] = [
        WORDS,
        *([vectors(before, _("Vector"), limit, name="input", colour=VECTOR, origin="read"), _PLUS] if adds else []),
        vectors(gathered, _("Gathered"), limit, name="gathered", hint=_("by all heads"), colour=VALUE, origin="asking"),
    ]
    stages = ([(_EQUALS, total, _("Sum"))] if adds else []) + (
        [(Sign(name="in", sign="↑"), after, _("Rescaled"))] if norm_after else []
    )
    shots = [
        Shot([*lanes, sign, vectors(values, label, limit, name="sum", colour=VECTOR)], 4.6 / len(stages), lit)
        for sign, values, label in stages
    ]
    if not adds:
        caption = _(
            "The paper adds the attention output to each token's vector. This model only normalises the output."
        )
    elif norm_after:
        caption = _(
            "The attention output is added to each token's vector (a residual connection), and the sum is rescaled."
        )
    else:
        caption = _("The attention output is added to each token's own vector. This is a residual connection.")
    deeper = Pointer(_("Why add the input back"), "residuals")
    return Scene("sum", caption, shots, deeper, place_of(journey, _("Add and norm")), _first_numbers(total)), after


def layers(journey: Journey) -> list[Scene]:
    (added, handed_on), stack, layer = _sum(journey), journey.stack, journey.asking.layer
    hidden, onward = journey.vectors("hidden", "feed_forward"), [Sign(name=name, sign="↑") for name in ("in", "out")]
    lanes = [
        WORDS,
        vectors(handed_on, _("Vector"), name="sum", colour=VECTOR),
        onward[0],
        vectors(hidden, _("Network"), shown=SHOWN_NEURONS, name="hidden", colour=NETWORK, origin="sum"),
        onward[1],
        vectors(
            journey.vectors("state", layer=layer), _("New vector"), name=f"state{layer}", colour=VECTOR, origin="hidden"
        ),
    ]
    lit = [f"{stack}-feed-forward", f"{stack}-feed-forward-norm"]
    alone = Scene(
        "feed_forward",
        _(
            "Then a small feed-forward network processes each token's vector separately, and its output is added to "
            "the vector."
        ),
        [Shot(lanes[:4], 1.5, lit[:1]), Shot(lanes, 3.1, lit)],
        Pointer(_("Inside the feed-forward block"), "feed_forward", {"stack": stack, "ff_layer": layer}),
        place_of(journey, _("Feed-forward")),
        _(
            "A neuron is one of the numbers inside the network. The middle cards show {shown} of the network's "
            "{count:,} neurons."
        ).format(shown=min(SHOWN_NEURONS, hidden.shape[1]), count=hidden.shape[1]),
    )
    count, piles = len(journey.trace.attention(stack)), [list[Lane]([WORDS])]
    shown = np.linspace(0, count - 1, min(count, SHOWN_LAYERS)).round().astype(int).tolist()
    whole_layer = [f"{stack}-self-attention", f"{stack}-self-norm", *lit]
    for layer in shown:
        flow = ribbons_of(journey, range(len(journey.pairs("weights", layer))), layer)
        state = vectors(journey.vectors("state", layer=layer), "", name=f"state{layer}", colour=VECTOR)
        piles.append([*piles[-1], replace(flow, label=_("Layer {layer}").format(layer=layer), tips=()), state])
    caption = (
        _("These steps make one layer. The vectors pass through {count}, and take in more context at each.")
        if count > 1
        else _("That was one layer, and this model has no more. The paper's has six.")
    )
    watched = head_title(*journey.asking[:2], stack)
    climb = Scene(
        "layers",
        caption.format(count=counts.layers(count)),
        [Shot(each, 2.4 if each is piles[-1] else 1.1, whole_layer) for each in piles[1:]],
        Pointer(_("How context changes a word"), "words", {"stage": "context"}),
        place_of(journey, _("All layers")),
        _("A ribbon's colour is its head. Layers and heads count from 0. The head that we watched: {head}.").format(
            head=watched
        )
        + ("" if count == len(shown) else " " + _("Four of the layers are drawn.")),
    )
    return [added, alone, climb]
