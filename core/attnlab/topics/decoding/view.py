"""From probabilities to a sentence: beam search, sampling, and the cache that makes both cheap."""

from collections.abc import Mapping
from html import escape

import numpy as np

from attnlab import counts
from attnlab.analysis.predictions import token_probabilities
from attnlab.analysis.tokens import piece_labels, word_labels, word_spans
from attnlab.data.text import on_one_line
from attnlab.decoding.sampling import Sampling
from attnlab.figures.sentences import words_html
from attnlab.figures.tables import table_html
from attnlab.i18n import _, ngettext
from attnlab.subjects.abilities import Ability
from attnlab.subjects.own import OwnModel
from attnlab.subjects.searcher import Searcher
from attnlab.topics.decoding.cache_saving import CacheSaving
from attnlab.topics.decoding.controls import DRAWS
from attnlab.topics.decoding.figures import cache_figure, finished_rows, forced_figure, tree_figure
from attnlab.topics.decoding.search_tree import SearchTree, forced_pieces, runners_up, sampled
from attnlab.trace import Array
from attnlab.views.blocks import Button, Caption, Chart, Columns, Finding, Formula, Html, Notice, Sidebar, View, Widget
from attnlab.views.controls import numbered, numbers
from attnlab.views.link import Link
from attnlab.views.markdown import plain
from attnlab.views.models import OpenModel, require
from attnlab.views.sentence import changed_line, sentence
from attnlab.views.source import chosen_model

FRAMES_UP_TO, SAMPLES = 60, 5


def choose_search(link: Link, model: Searcher) -> tuple[int, float]:
    alphas = sorted({0.0, 0.3, 0.6, 1.0, 1.5, 2.0, 3.0, model.length_penalty})
    return link.get("beam"), link.get("alpha", numbers(alphas), model.length_penalty)


def log_probability(probabilities: Array) -> float:
    return float(np.log(probabilities.clip(min=1e-45)).sum())


def search(link: Link) -> View:
    opened = chosen_model(link, Ability.DECODES, Ability.TRANSLATE)
    trace = yield from sentence(link, opened, own_target=False)
    model, text = opened.searcher, trace.source
    beam, alpha = choose_search(link, model)
    request = opened.version, text, beam, alpha
    tree = link.work.cached("tree", request, lambda: SearchTree.of(model, text, beam, alpha))
    captions = {step: _("Step {step:,}").format(step=step) for step in range(1, len(tree.steps) + 1)}
    sweep = link.sweep("turn", captions, min(4, len(captions)))
    steps = list(captions) if len(captions) <= FRAMES_UP_TO else [sweep.value]
    attention = link.work.cached(
        "looks", (request, steps), lambda: {step: tree.cross_attention(model, text, step - 1) for step in steps}
    )
    finding = _("A beam of {beam} takes {steps} and finishes {count}. The best: {best}")
    best = model.decode(tree.best.tokens)
    yield Finding(
        finding.format(
            beam=beam, steps=counts.steps(len(captions)), count=counts.hypotheses(len(tree.finished())), best=best
        )
    )
    if best != trace.target:
        yield from map(Notice, model.output_notes(text, best))
    figure = tree_figure(tree, sweep.value, model.token, piece_labels(trace.source_tokens), attention)
    yield Chart(figure, "tree_chart", sweep=sweep)
    if rows := finished_rows(tree, sweep.value, model.decode):
        yield Html(table_html("prose", [_("Finished so far"), "ln p", _("Tokens"), _("Score: ln p ÷ penalty")], rows))
    yield Caption(
        _(
            "A hypothesis is a candidate output. The search continues while an unfinished one could still beat the "
            "best finished one."
        )
    )


def translations(link: Link, opened: OpenModel, text: str, ways: Mapping[str, Sampling]) -> list[tuple[str, str, str]]:
    """For each way of decoding: its name, its output and that output's log-probability."""
    model = opened.searcher
    beam, alpha = choose_search(link, model)
    with link.work.computing(_("Sampling…")):
        found = {_("Beam {beam}").format(beam=beam): SearchTree.of(model, text, beam, alpha).best.tokens}
        found |= {name: sampled(opened.own, text, each) for name, each in ways.items()}
        readings = {name: model.reading(text, ids) for name, ids in found.items()}
        return [
            (name, each.target, f"{log_probability(token_probabilities(model, each)):.1f}")
            for name, each in readings.items()
        ]


def continuations(link: Link, opened: OpenModel, text: str, ways: Mapping[str, Sampling]) -> list[tuple[str, str, str]]:
    model = opened.subject
    length = 90 if isinstance(model, OwnModel) and model.writes_characters else 16
    asked = Ability.CHAT in model.abilities and link.get("asked")
    with link.work.computing(_("Sampling…")):
        written = {
            name: model.chat(text, length, **vars(each))
            if asked
            else model.generate(text, length, **vars(each))[len(text) :]
            for name, each in ways.items()
        }
    return [(name, on_one_line(each) or _("[it stops by itself]"), "") for name, each in written.items()]


def sampling(link: Link) -> View:
    opened = chosen_model(link, Ability.DECODES)
    trace = yield from sentence(link, opened, own_target=False)
    if searched := Ability.CONTINUE not in opened.subject.abilities:
        require(opened.subject, Ability.OWN)
    temperature = link.get("heat")
    top_k = link.get("top_k")
    top_p = link.get("top_p")
    draw = link.get("draw")
    yield Sidebar([Button(_("Draw again"), {"draw": (draw + 1) % DRAWS})])
    ways = {_("Greedy"): Sampling(0)}
    for seed in range(SAMPLES * draw, SAMPLES * (draw + 1)):
        ways[_("Sample, seed {seed}").format(seed=seed)] = Sampling(temperature, top_k, top_p, seed)
    found = (translations if searched else continuations)(link, opened, trace.source, ways)
    outputs = [text for _name, text, _total in found]
    finding = ngettext(
        "All samples give the same output. Words that differ from the first row are marked.",
        "The samples give {count} different outputs. Words that differ from the first row are marked.",
        len(set(outputs[-SAMPLES:])),
    )
    yield Finding(finding)
    rows = ([escape(name), words_html(text, against=outputs[0]), total] for name, text, total in found)
    yield Html(table_html("roomy", [_("Method"), _("Output"), "ln p" if searched else ""], rows))
    yield Caption(
        _(
            "Greedy decoding takes the likeliest token at each step, and beam search the likeliest sentence that it "
            "finds. Sampling divides the logits by the temperature, keeps the top k tokens, and draws from the fewest "
            "of those whose probabilities add up to p."
        )
    )


def forcing(link: Link) -> View:
    opened = chosen_model(link, Ability.DECODES, Ability.TRANSLATE)
    trace = yield from sentence(link, opened, ["logits"], own_target=False)
    model = opened.searcher
    beam, alpha = choose_search(link, model)
    start = word_spans(trace.next_tokens)[link.get("forced_at", numbered(word_labels(trace.next_tokens)[:-1]))].start
    rivals = runners_up(model, trace, start)
    word = link.get("forced", hint=rivals[0][0]).strip()
    choices = ", ".join(f"{each} {share:.1%}" for each, share, _id in rivals)
    hint = Caption(plain(_("The model's next choices: {choices}").format(choices=choices)))
    yield Columns([[Widget("forced_at")], [Widget("forced")], [hint]], [2, 2, 5], align="bottom")
    forced = [*trace.next_ids[:start], *(forced_pieces(model, trace, start, word) if word else [rivals[0][2]])]
    with link.work.computing():
        ids = SearchTree.of(model, trace.source, beam, alpha, forced, whole_word=bool(word)).best.tokens
        changed = model.reading(trace.source, ids)
        before, after = (token_probabilities(model, each) for each in (trace, changed))
    yield changed_line(_("It continues"), changed.target, trace.target)
    finding = _("The log-probability of the whole sentence goes from {before:.1f} to {after:.1f}.")
    yield Finding(finding.format(before=log_probability(before), after=log_probability(after)))
    yield Chart(forced_figure(piece_labels(changed.next_tokens), after, range(start, len(forced))), "forced_chart")
    if note := model.unseen_note(word):
        yield Notice(note)


def key_value_cache(link: Link) -> View:
    opened = chosen_model(link, Ability.DECODES, Ability.OWN, Ability.LAYERS)
    trace = yield from sentence(link, opened, own_target=False)
    length = link.get("written")
    request = opened.version, trace.source, length
    saving = link.work.cached("saving", request, lambda: CacheSaving.of(opened.own, trace, length), _("Measuring…"))
    finding = _(
        "For {count} tokens the cache saves {flops:.0%} of the FLOPs and {time:.0%} of the time, and takes {size:,.0f} "
        "kB of memory."
    )
    flops, seconds = (1 - each[0].sum() / each[1].sum() for each in (saving.flops, saving.seconds))
    yield Finding(finding.format(count=saving.flops.shape[1], flops=flops, time=seconds, size=saving.bytes_held / 1e3))
    yield Chart(cache_figure(saving), "cache_chart")
    note = _(
        "Without the cache, each step recomputes the whole output so far. The logits with and without it differ by at "
        "most {error:.0e}, from rounding. A small model saves a smaller share of time than of FLOPs, since each step "
        "also has a fixed overhead."
    )
    yield Caption(note.format(error=saving.largest_difference))


def view(link: Link) -> View:
    return link.tabs("way", {"tree": search, "sampling": sampling, "forcing": forcing, "cache": key_value_cache})


def question() -> str:
    return _("How do probabilities become a sentence?")


def formula() -> Formula:
    return Formula(
        r"\text{score}(y) = \frac{\ln p(y \mid x)}{\big((5 + |y|)/6\big)^\alpha}",
        _(
            "Each extra token lowers the log-probability, so without the length penalty in the denominator, beam "
            "search would favour short outputs."
        ),
        [
            "decoding.hypotheses:length_penalty",
            "decoding.plain_beam:plain_beam_search",
            "decoding.sampling:Sampling.probabilities",
        ],
        twin="decoding.plain_beam:plain_beam_search",
    )
