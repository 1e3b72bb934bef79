"""The scenes in which the decoder writes, and the encore in which it learns."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from attnlab.figures.sentences import percent
from attnlab.figures.style import ACCENT
from attnlab.i18n import _
from attnlab.subjects.searcher import Searcher
from attnlab.subjects.subject import PAPER_BEAM, Subject
from attnlab.topics.play.journey import Detour, Journey
from attnlab.topics.play.lanes import labels_of, rounded, shares, vectors
from attnlab.topics.play.learning import Learning
from attnlab.topics.play.reading import WORDS
from attnlab.topics.play.scenes import ERROR, VECTOR, Bars, Lane, Numbers, Ribbons, Scene, Shot, Words
from attnlab.trace import Array
from attnlab.views.blocks import Pointer

SHOWN_BARS = 5
_OUTPUT = ("decoder-linear", "decoder-softmax")


def _likeliest(journey: Journey, column: int) -> list[int]:
    """With the piece that stands there, however unlikely."""
    ids = np.argsort(-journey.chances(column), kind="stable")[:SHOWN_BARS].tolist()
    return ids if journey.id_at(column) in ids else [*ids[:-1], journey.id_at(column)]


def _bars(model: Subject, journey: Journey, column: int, chances: Array | None = None) -> Bars:
    ids = _likeliest(journey, column)
    shown = (journey.chances(column) if chances is None else chances)[ids]
    return Bars(
        name="bars",
        label=_("Next token"),
        hint=_("probability"),
        colour=ACCENT,
        pieces=[labels_of([journey.row[column - 1], model.token(each)])[1] for each in ids],
        chances=rounded(shown),
        texts=list(map(percent, shown)),
        chosen=ids.index(journey.id_at(column)),
    )


def _looking(journey: Journey, kind: str, row: str, source: str = "read") -> Ribbons:
    weights, labels = journey.while_writing(kind), labels_of(journey.row)
    givers = labels_of(journey.read) if kind == "cross" else labels
    tip = _("Chosen after “{before}”, drawing on: {shares}")
    tips = [
        tip.format(before=labels[column - 1], shares=shares(each, givers)) if column >= journey.given else ""
        for column, each in enumerate(weights)
    ]
    giver = source if kind == "cross" else row
    return Ribbons(name=kind, row=row, giver=giver, weights={"mean": rounded(weights)}, tips=tips)


def _desk(journey: Journey, row: str = "written", source: str = "read") -> tuple[Words, Ribbons, Words]:
    """What the decoder draws on, the ribbons, and what it writes."""
    output = Words(name=row, row=row, label=_("Writes"), origin="bars", asks=True)
    if journey.stack == "encoder":
        read = Words(name=source, row=source, label=_("Reads"), tinted=True)
        return read, _looking(journey, "cross", row, source), output
    so_far = Words(name="read", row=row, label=_("Reads"), origin="bars", tinted=True)
    return so_far, _looking(journey, "decoder", row), replace(output, first=journey.given)


def _ribbon_note() -> str:
    return _("The ribbons are the last layer's attention weights, averaged over its heads, and coloured by token.")


def poster(journey: Journey) -> Scene:
    caption = (
        _("A real Transformer, a kind of neural network, translated this sentence. Press Play to watch how.")
        if journey.stack == "encoder"
        else _("This model is a decoder alone, like GPT. It reads a text and writes on. Press Play to watch how.")
    )
    note = _(
        "A ribbon shows how much an output word drew on an input word. A dot marks the rest of a word. Point at any "
        "word."
    )
    return Scene("start", caption, [Shot(_desk(journey), 0.1)], _figure_1(), _("The Transformer"), note)


def _figure_1() -> Pointer:
    return Pointer(_("Open Figure 1, and click any block"), "figure_1")


def _first_pieces(journey: Journey) -> list[Scene]:
    """Up to the piece whose choice is explained: the decoder's own attention, and then its look at the source."""
    column, desk, weights = journey.shown_column, _desk(journey), journey.while_writing("decoder")
    last = len(journey.trace.attention("encoder")) - 1
    memory = vectors(journey.vectors("state", layer=last), _("Encoded"), name=f"state{last}", colour=VECTOR)
    output = replace(desk[2], origin="")
    starting = [WORDS, memory, replace(desk[1], weights={}, tips=()), output]
    starts = Scene(
        "decoder",
        _("The encoder has read the sentence. Now the decoder writes, one token at a time, after a start token."),
        [Shot(starting, 2 if at in (1, column) else 0.7, ["decoder-tokens"], at, at) for at in range(1, column + 1)],
        Pointer(_("How it writes"), "decoding"),
        _("Decoder"),
        _("We stop at token {number}, to see how one is chosen.").format(number=column),
    )
    texts = [list(map(percent, each)) for each in weights]
    own = [
        replace(output, label=_("So far"), asks=False),
        Numbers(name="own", row="written", label=_("Weight"), values=rounded(weights), texts=texts, colour=ACCENT),
        replace(_looking(journey, "decoder", "written"), focused=True, colours={"mean": ACCENT}),
        replace(output, name="next", label=_("Next token"), focused=True, origin="written"),
    ]
    masked = Scene(
        "mask",
        _(
            "To choose a token, the decoder first attends to what it has written. A mask gives later positions zero "
            "weight."
        )
        if not weights[column, column:].any()
        else _("The paper hides later tokens from the decoder with a mask. This model was built without one."),
        [Shot(own, 5, ["decoder-self-attention"], column, column)],
        Pointer(_("Why the decoder is masked"), "masks", {"level": "future"}),
        _("Decoder · Masked attention"),
        _(
            "The query comes from the last token written. In training the whole target is given, so later tokens must "
            "be hidden."
        ),
    )
    crossing = journey.while_writing("cross")[column]
    caption = _(
        "Then comes cross attention: the decoder's query is compared with the source sentence's keys. It attends most "
        "to “{word}”: {share}."
    ).format(word=labels_of(journey.read)[crossing.argmax()], share=percent(crossing.max()))
    shot = Shot(
        [desk[0], memory, replace(desk[1], focused=True), output], 5.5, ["decoder-cross-attention"], column, column
    )
    deeper = Pointer(_("See every head"), "heads", {"attention": "cross"})
    return [
        starts,
        masked,
        Scene("cross", caption, [shot], deeper, _("Decoder · Cross attention"), _ribbon_note()),
    ]


def decoder(model: Subject, journey: Journey) -> list[Scene]:
    column = journey.shown_column
    bars, (below, flow, above) = _bars(model, journey, column), _desk(journey)
    caption = _(
        "The decoder then gives a probability to each of the {count:,} tokens in its vocabulary. “{piece}” is "
        "likeliest, at {share}."
    )
    guess = Scene(
        "guess",
        caption.format(count=len(journey.chances(column)), piece=bars.pieces[0], share=bars.texts[0]),
        [Shot([below, replace(flow, focused=True), above, bars], 4.5, _OUTPUT, column, column)],
        Pointer(_("How it writes"), "decoding"),
        _("Decoder · Probabilities"),
        _("The bars are the likeliest few. The rest of the 100% is spread over all the others."),
    )
    return [*(_first_pieces(journey) if journey.stack == "encoder" else ()), guess]


def _why_passed_over(model: Searcher, journey: Journey, column: int, bars: Bars) -> str:
    detour = Detour.at(model, journey, column)
    if detour.text is None:
        caption = _("The search takes “{chosen}”, since the likeliest token, “{tallest}”, is not allowed here.")
    elif detour.scores_higher:
        caption = _(
            "The search takes “{chosen}”. The likeliest token leads to “{other}”, which scores higher in the end, but "
            "dropped out of the top {beam} on the way."
        )
    else:
        caption = _(
            "The search takes “{chosen}”, not the likeliest token. It compares whole sentences, and “{other}” scores "
            "lower."
        )
    return caption.format(chosen=bars.pieces[bars.chosen], tallest=bars.pieces[0], other=detour.text, beam=PAPER_BEAM)


def loop(model: Subject, journey: Journey, blocks: Sequence[str]) -> list[Scene]:
    """A scene of its own explains each piece that was not the likeliest."""
    desk, first, scenes = _desk(journey), journey.shown_column, list[Scene]()
    lit = [block for block in blocks if block.startswith("decoder")]
    deeper = Pointer(_("The search, as a tree") if isinstance(model, Searcher) else _("How it writes"), "decoding")

    def add(name: str, caption: str, shots: list[Shot], note: str = "") -> None:
        if count := sum(scene.id.startswith(name) for scene in scenes):
            name += f"-{count + 1}"
        scenes.append(Scene(name, caption, shots, deeper, _("Decoder"), note or _ribbon_note()))

    again, shots = (
        _("The chosen token joins those already written, and the decoder runs again, and again."),
        list[Shot](),
    )
    for column in range(first, len(journey.row)):
        bars = _bars(model, journey, column)
        shot = Shot([*desk, bars], max(0.5, 2.2 * 0.7 ** (column - first - 1)), lit, column, column)
        if isinstance(model, Searcher) and column in journey.passed_over:
            if shots:
                add("loop", again, shots)
            note = _("Beam search keeps the {beam} best partial outputs, and corrects scores for length.")
            caption, shots = _why_passed_over(model, journey, column, bars), []
            add("beam", caption, [replace(shot, seconds=5.5, blocks=_OUTPUT)], note.format(beam=PAPER_BEAM))
        elif column > first:
            shots.append(shot)
    if shots:
        add("loop", again, shots)
    caption = (
        _("The decoder stops when it chooses the end token. Attention let each token use any word of the source.")
        if isinstance(model, Searcher)
        else _(
            "Here the model always took the likeliest token. It could keep going, and a chatbot writes by this same "
            "loop."
        )
    )
    return [*scenes, Scene("done", caption, [Shot(desk, 4)], _figure_1(), _("The Transformer"), _ribbon_note())]


def encore(model: Subject, learning: Learning, blocks: Sequence[str]) -> list[Scene]:
    taught, column, step = learning.taught, learning.column, learning.step
    before = _bars(model, taught, column)
    after = replace(_bars(model, taught, column, step.after), before=before.chances)
    below, flow, above = _desk(taught, "taught", "asked")
    above, flow = replace(above, origin=""), replace(flow, focused=True)
    blame = np.zeros(np.shape(flow.weights["mean"]))
    blame[column, : len(step.blame)] = step.blame
    back = replace(
        flow, name="error", weights={"error": rounded(blame)}, colours={"error": ERROR}, backwards=True, tips=()
    )
    said = {"piece": before.pieces[before.chosen], "share": before.texts[before.chosen], "count": step.parameters}
    said["now"] = after.texts[after.chosen]
    deeper = Pointer(_("Watch a model learn"), "train")

    def scene(name: str, caption: str, lanes: list[Lane], lit: Sequence[str], note: str = "") -> Scene:
        shot = Shot([below, lanes[0], above, lanes[1]], 4.6, lit, column, column)
        return Scene(name, caption.format(**said), [shot], deeper, _("Training"), note)

    return [
        scene(
            "wrong",
            _(
                "How did it learn? From example texts. Here the right next token is “{piece}”, but the model gives it "
                "{share}."
            )
            if learning.known
            else _("How did it learn? From examples. Suppose “{piece}” is right here. Its probability is {share}."),
            [flow, before],
            _OUTPUT,
            _("The example is “{text}” Only the example's token counts as right, even if another would fit.").format(
                text=taught.trace.target or taught.trace.source
            ),
        ),
        scene(
            "error",
            _(
                "The loss measures this error. Backpropagation finds which way to move each of the model's {count:,} "
                "parameters to lower it."
            ),
            [back, before],
            blocks,
            _("A wider ribbon means a larger gradient: the loss is more sensitive to that token's embedding."),
        ),
        scene(
            "better",
            _(
                "The parameters move a little, and “{piece}” goes from {share} to {now}. Training repeats this step "
                "many times."
            ),
            [flow, after],
            _OUTPUT,
            _("This gradient step was recorded. The app takes one live, for each sentence, once PyTorch has loaded.")
            if learning.recorded
            else _(
                "This is a real gradient step, on a copy of the model. In real training, one step uses thousands of "
                "tokens."
            ),
        ),
    ]
