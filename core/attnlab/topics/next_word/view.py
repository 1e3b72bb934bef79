"""How a decoder becomes a chatbot: one piece at a time, tuned to answer, and never sure when to stop guessing."""

from functools import partial
from typing import TYPE_CHECKING, cast

from attnlab.data.text import LINE_END
from attnlab.decoding.sampling import Sampling
from attnlab.errors import LabError
from attnlab.figures.sentences import percent
from attnlab.i18n import _
from attnlab.subjects.abilities import Ability
from attnlab.subjects.hub.catalogue import SMOL, SMOL_TUNED
from attnlab.subjects.own import OwnModel
from attnlab.topics.next_word import compute, figures
from attnlab.topics.next_word.controls import STARTS, start_names
from attnlab.views.blocks import (
    Button,
    Caption,
    Chart,
    Columns,
    Finding,
    Formula,
    Html,
    Row,
    Section,
    Text,
    View,
    Widget,
)
from attnlab.views.link import Link
from attnlab.views.models import OpenModel, require
from attnlab.views.sentence import notes

if TYPE_CHECKING:
    from attnlab.subjects.hub.model import HubModel

AT_ONCE, ANSWER_TOKENS, MOST_PROMPT_TOKENS = 20, 64, 200


def _added(link: Link, size: int) -> list[int]:
    """The ids that were clicked. They stay ids, since a text may be cut into other pieces than wrote it."""
    ids = [each for each in link.get("added").split(",") if each]
    if not all(each.isdecimal() and int(each) < size for each in ids):
        raise LabError(_("The link's “added” must be ids below {size:,}, with commas between.").format(size=size))
    return list(map(int, ids))


def next_piece(link: Link) -> View:
    opened = link.models.open(link.get("writer"))
    require(model := opened.subject, Ability.CONTINUE)
    text = link.get("prompt", default=opened.examples[0].source if opened.examples else "").replace(LINE_END, "\n")
    yield Widget("prompt")
    added = _added(link, model.vocabulary_size)
    trace = model.extended(model.prompted(text, max_tokens=link.models.most_tokens), added, link.models.most_tokens)
    found = link.work.cached("next", (opened.version, trace.target_ids), lambda: compute.NextPiece.of(model, trace))
    yield from notes(link, opened, text, [*trace.notes, model.space_note(text)])
    sweeps = tuple(map(link.sweep, ("warmth", "keep_k", "keep_p")))
    # A new seed for each length, so that a link gives the same draw.
    sampling = Sampling(sweeps[0].value, int(sweeps[1].value), sweeps[2].value, seed=len(trace.target_ids))

    def then(*ids: int) -> dict[str, str]:
        return {"added": ",".join(map(str, [*added, *ids]))}

    buttons = [Button(_("Draw one"), then(found.drawn(sampling)))]
    if isinstance(model, OwnModel):
        more = partial(model.continued, trace.target_ids[1:], AT_ONCE, sampling)
        buttons.append(Button(_("Draw {count}").format(count=AT_ONCE), {}, then=lambda: then(*more())))
    buttons += [
        Button(_("Undo"), {"added": ",".join(map(str, added[:-1]))}, disabled=not added),
        Button(_("Clear"), {"added": ""}, disabled=not added),
    ]
    written = Html(figures.surprise_html(found, marks=isinstance(model, OwnModel)))
    yield Columns([[written], [Section([Row(buttons)], "start_row")]], [3, 2], align="center")
    pieces, kept = list(map(model.token, found.ids[: compute.SHOWN])), found.shares(sampling)[1]
    finding = _("The likeliest next token is {piece}, at {share}. Tokens that can be sampled: {count:,} of {size:,}.")
    yield Finding(
        finding.format(
            piece=figures.row_name(pieces[0]), share=percent(kept[0]), count=int((kept > 0).sum()), size=len(kept)
        )
    )
    swept = {
        each.key: (name, list(each.captions))
        for each, name in zip(sweeps, ("temperature", "top_k", "top_p"), strict=True)
    }
    figure = figures.bars_figure(found, pieces, sampling, swept)
    yield Chart(figure, "next_bars", lambda index: then(*found.ids[index : min(index + 1, len(pieces))]), sweeps)
    yield Caption(
        _(
            "A darker token had a lower probability; point at it to see the number. ␣ is a space. A low temperature "
            "favours the likeliest tokens. Top-k keeps the k likeliest, and top-p the fewest whose probabilities add "
            "up to p."
        )
    )


def _hub(opened: OpenModel) -> "HubModel":
    return cast("HubModel", opened.subject)


def tuning(link: Link) -> View:
    base, tuned, question = link.models.open(SMOL), link.models.open(SMOL_TUNED), link.get("question")
    yield Widget("question")
    plain_ids = base.subject.prompted(question, max_tokens=MOST_PROMPT_TOKENS).target_ids
    asked, doing = _hub(tuned).chat_ids(question), _("Writing…")
    first, second = (
        link.work.shared(
            ("answer", each.version, tuple(ids)), partial(compute.greedy, _hub(each), ids, ANSWER_TOKENS), doing
        )
        for each, ids in ((base, plain_ids), (tuned, asked))
    )
    yield Finding(
        _("Both only predict the next token. The base model continues a text; the tuned one continues a conversation.")
    )
    empty = _hub(tuned).chat_ids("\N{SNOWMAN}")  # to tell the template's pieces from the question's
    start, end = (
        next(at for at, (a, b) in enumerate(zip(asked[::way], empty[::way], strict=False)) if a != b)
        if asked != empty
        else 0
        for way in (1, -1)
    )
    sides = (
        (_("Base model: SmolLM2-135M"), base, plain_ids, range(len(plain_ids)), first),
        (_("Tuned model: SmolLM2-135M-Instruct"), tuned, asked, range(start, len(asked) - end), second),
    )
    yield Columns([[Html(figures.answer_html(title, *answer))] for title, *_read, answer in sides], gap="medium")
    read = [
        Html(figures.template_html(list(map(each.subject.token, ids)), own))
        for _title, each, ids, own, _answer in sides
    ]
    labels = _("It read only your words:"), _("It read your words inside a chat template:")
    yield Columns([[Caption(label), tokens] for label, tokens in zip(labels, read, strict=True)], gap="medium")
    yield Text(
        _(
            "The two have the same architecture. **Instruction tuning** trained the base model further, on "
            "conversations in this template. **Preference training** then moved it towards answers that were rated "
            "higher. The lab does neither: it only runs the results. ChatGPT is made in much the same way, from a far "
            "larger model."
        )
    )


def making_up(link: Link) -> View:
    opened, starts = link.models.open(SMOL), {key: link.get(key) for key in STARTS}
    yield Section([Columns([[Widget(key)] for key in starts])], "sentence-starts")
    spreads = []
    for start in starts.values():
        opened.subject.prompted(start, max_tokens=MOST_PROMPT_TOKENS)
        spreads.append(
            link.work.shared(
                ("spread", opened.version, start), partial(compute.spread, _hub(opened), start), _("Sampling…")
            )
        )
    finding = _(
        "Different answers among {count} samples: {first}, {second} and {third}. The less the model knows, the more "
        "its answers vary."
    )
    if sorted(spreads, key=len) != spreads:
        finding = _("Different answers among {count} samples: {first}, {second} and {third}.")
    yield Finding(
        finding.format(count=compute.ANSWERS, **dict(zip(("first", "second", "third"), map(len, spreads), strict=True)))
    )
    yield Chart(figures.spread_figure(dict(zip(start_names(), spreads, strict=True))), "spread_chart")
    yield Caption(
        _(
            "SmolLM2-135M, at temperature 1, with seeds 0 to 19. A sample's answer is its first word or name. The "
            "Sagrada Familia is in Barcelona, and we invented the Quillmoor Spire. A single sample sounds equally "
            "confident in all three cases. Agreement between samples is no proof: a model can also be wrong every "
            "time."
        )
    )


def view(link: Link) -> View:
    return link.tabs("chat", {"bars": next_piece, "tuned": tuning, "made_up": making_up})


def question() -> str:
    return _("How does this become ChatGPT?")


def formula() -> Formula:
    return Formula(
        r"p_i = \frac{\exp(z_i / T)}{\sum_j \exp(z_j / T)} \qquad \text{surprise} = -\log_2 p",
        _(
            "The model outputs only a score z, the logit, for each token. The temperature T, top-k, top-p and the "
            "random draw are applied outside the model, by the sampling code."
        ),
        ["decoding.sampling:Sampling.probabilities"],
    )
