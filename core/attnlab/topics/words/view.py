"""From text to vectors: pieces, a word in context, and what Add & Norm does to it."""

from collections.abc import Callable
from functools import partial

from attnlab import counts
from attnlab.i18n import _
from attnlab.subjects.abilities import Ability
from attnlab.topics.words import compute
from attnlab.topics.words.controls import BANKS, sense_names
from attnlab.topics.words.figures import context_figure, likeness_figure, neighbours_html, rate_figure
from attnlab.topics.words.senses import SENTENCES, Senses
from attnlab.views.blocks import Caption, Chart, Columns, Finding, Formula, Html, View, Widget
from attnlab.views.controls import WHOLE
from attnlab.views.link import Link
from attnlab.views.models import OpenModel
from attnlab.views.sentence import notes, sentence, traced
from attnlab.views.source import chosen_model

NEIGHBOURS = 6


def pieces(link: Link) -> View:
    opened = chosen_model(link)
    trace = yield from sentence(link, opened, own_target=False)
    _stack, tokens, ids = compute.first_stack(trace)
    ids = ids if len(ids) == len(tokens) else (*trace.source_ids[:-1], *ids)  # one stack reads both sides
    with link.work.computing():
        nearest = compute.neighbours(opened.subject, ids, NEIGHBOURS)
    size, width = opened.subject.embeddings().shape
    finding = _(
        "The model reads {count}. Each id picks one of the embedding table's {size:,} rows of {width} numbers, "
        "whatever the context."
    )
    yield Finding(finding.format(count=counts.tokens(len(ids)), size=size, width=width))
    yield Html(neighbours_html(tokens, ids, nearest))
    yield Caption(
        _(
            "␣ marks a space before a token. These neighbours were learned: tokens used in similar contexts get "
            "similar embeddings."
        )
    )


def context(link: Link) -> View:
    opened = chosen_model(link, Ability.LAYERS)
    if not opened.reads_english:
        yield from your_own(link, opened)
        return

    def slide(view: Callable[[Senses], View]) -> Callable[[], View]:
        doing = _("Running the model on many sentences…")
        return lambda: view(
            link.work.shared(("senses", opened.version), lambda progress: Senses.of(opened.subject, progress), doing)
        )

    slides: dict[str, Callable[[], View]] = {
        "works": slide(partial(one_triple, best=True)),
        "rate": slide(rate),
        "exception": slide(partial(one_triple, best=False)),
        WHOLE: partial(your_own, link, opened),
    }
    yield from link.slides(slides)


def one_triple(senses: Senses, best: bool) -> View:
    word, texts, found = senses.triples[int((senses.margins[:, -1] * (1 if best else -1)).argmax())]
    same, other = found.likeness(2)[-1], found.likeness(1)[-1]
    finding = (
        _(
            "Context pulls the senses of “{word}” apart: after the last layer, its cosine is {same:.2f} with the same "
            "sense, and {other:.2f} with another."
        )
        if same > other
        else _(
            "It can fail: after the last layer, “{word}” is nearer to its other sense (cosine {other:.2f}) than to the "
            "same sense ({same:.2f})."
        )
    )
    yield Finding(finding.format(word=word, same=same, other=other))
    yield Chart(likeness_figure(found, texts), "likeness")
    note = _("The clearest of {count} cases.") if best else _("The worst of {count} cases.")
    yield Caption(note.format(count=len(senses.triples)) + " " + _("A cosine of 1 means the same direction."))


def rate(senses: Senses) -> View:
    finding = _(
        "In {rate:.0%} of {count} cases from {words} words, a word's final vector is nearer to the same sense than to "
        "the other. Guessing would get half."
    )
    yield Finding(finding.format(words=len(SENTENCES), count=len(senses.triples), rate=senses.rates[-1]))
    yield Chart(rate_figure(senses.rates, senses.by_word()), "sense_rate")
    yield Caption(
        _(
            "Each word has four model-written sentences, two for each sense, and is always the fifth word. The "
            "embedding table has one vector for both senses, so there every case is a tie. In many cases, grammar also "
            "tells the senses apart."
        )
    )


def your_own(link: Link, opened: OpenModel) -> View:
    word = link.get("sense")
    texts = {key: link.get(key) for key in BANKS}
    yield Columns([[Widget(key)] for key in BANKS])
    traces = [traced(link, opened, text, "", compute.SITES, slot=key)[0] for key, text in texts.items()]
    found = compute.InContext.of(word, traces)
    other, same = found.likeness(1), found.likeness(2)
    finding = _(
        "The cosine between the two senses of “{word}” is {start:.2f} at the embedding and {other:.2f} after the last "
        "layer. For the same sense it ends at {same:.2f}."
    )
    yield Finding(finding.format(word=word, start=other[0], other=other[-1], same=same[-1]))
    yield Chart(context_figure(found, sense_names()), "context")
    if same[-1] > other[-1] + 0.05:
        yield Caption(
            _(
                "Any context changes a word's vector, so the third sentence, with the same sense, is the control. Here "
                "it stays closer to the first."
            )
        )
    else:
        yield Caption(
            _(
                "Any context changes a word's vector, so the third sentence, with the same sense, is the control. Here "
                "it is not clearly closer, so this model does not tell these senses apart. Try BERT."
            )
        )
    yield Caption(
        _(
            "A word's vector also encodes its position. For a fair test, keep the word at the same position in all "
            "three sentences."
        )
    )
    for key, trace in zip(BANKS, traces, strict=True):
        yield from notes(link, opened, trace.source, trace.notes, key)


def view(link: Link) -> View:
    return link.tabs("stage", {"pieces": pieces, "context": context})


def question() -> str:
    return _("What is a word, to a Transformer?")


def formula() -> Formula:
    return Formula(
        r"x_t = \sqrt{d_\text{model}}\; E[\text{id}_t]",
        _(
            "The embedding table E gives each token one vector, whatever its context. In each layer, attention then "
            "adds information from the other tokens."
        ),
        ["model.network:Network.embed"],
    )
