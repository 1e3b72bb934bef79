"""From text to vectors: pieces, a word in context, and what Add & Norm does to it."""

from collections.abc import Callable
from functools import partial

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
        "The model reads {count} pieces. Each id picks one of {size:,} rows of {width} numbers, whatever the context."
    )
    yield Finding(finding.format(count=len(ids), size=size, width=width))
    yield Html(neighbours_html(tokens, ids, nearest))
    yield Caption(
        _(
            "␣ marks a space before a piece. No one chose these neighbours: pieces that are used alike come to lie "
            "close."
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
            "Context pulls the senses of “{word}” apart: it ends at {same:.2f} with the same sense, and {other:.2f} "
            "with another."
        )
        if same > other
        else _(
            "It can fail: “{word}” ends nearer to its other sense, at {other:.2f}, than to the same one, at {same:.2f}."
        )
    )
    yield Finding(finding.format(word=word, same=same, other=other))
    yield Chart(likeness_figure(found, texts), "likeness")
    note = _("The clearest of {count} cases.") if best else _("The worst of {count} cases.")
    yield Caption(note.format(count=len(senses.triples)) + " " + _("A cosine of 1 means the same direction."))


def rate(senses: Senses) -> View:
    finding = _(
        "Over {words} words and {count} cases, the same sense ends nearer in {rate:.0%}. Guessing would get half."
    )
    yield Finding(finding.format(words=len(SENTENCES), count=len(senses.triples), rate=senses.rates[-1]))
    yield Chart(rate_figure(senses.rates, senses.by_word()), "sense_rate")
    yield Caption(
        _(
            "Each word has four model-written sentences, two for each sense, and is always the fifth word. In the "
            "table a word has one vector, and every case is a tie. In many, grammar tells the senses apart too."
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
        "“{word}” starts at cosine {start:.2f} with itself in the other sense, and ends at {other:.2f}. In the same "
        "sense it ends at {same:.2f}."
    )
    yield Finding(finding.format(word=word, start=other[0], other=other[-1], same=same[-1]))
    yield Chart(context_figure(found, sense_names()), "context")
    if same[-1] > other[-1] + 0.05:
        yield Caption(
            _("Any context moves a word, so the third sentence is the control. Here the same sense stays closer.")
        )
    else:
        yield Caption(
            _(
                "Any context moves a word, so the third sentence is the control. Here the same sense is no closer, so "
                "this model does not tell these senses apart. Try BERT."
            )
        )
    yield Caption(_("A vector holds its position too. For a fair test, keep the word at the same place in all three."))
    for key, trace in zip(BANKS, traces, strict=True):
        yield from notes(link, opened, trace.source, trace.notes, key)


def view(link: Link) -> View:
    return link.tabs("stage", {"pieces": pieces, "context": context})


def question() -> str:
    return _("What is a word, to a Transformer?")


def formula() -> Formula:
    return Formula(
        r"x_t = \sqrt{d_\text{model}}\; E[\text{id}_t]",
        _("The table gives a piece one vector. Each layer then adds what attention gathered from the other tokens."),
        ["model.network:Network.embed"],
    )
