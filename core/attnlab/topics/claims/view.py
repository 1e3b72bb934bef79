"""The paper on trial: every claim with a measured verdict."""

from functools import partial

from attnlab.experiments.claims import claims
from attnlab.experiments.records import shipped_record
from attnlab.i18n import _
from attnlab.topics.claims.alignment import alignment_row, alignment_view
from attnlab.topics.claims.controls import studies
from attnlab.topics.claims.figures import FIGURES, tally_figure
from attnlab.topics.claims.parsing import a_tree
from attnlab.topics.claims.reruns import claim_rows
from attnlab.topics.claims.slides import CONTEST_SLIDES, headline, one_claim, recall_seed_by_seed
from attnlab.views.blocks import Caption, Chart, Finding, Formula, View, Widget
from attnlab.views.controls import WHOLE
from attnlab.views.link import Link
from attnlab.views.markdown import plain
from attnlab.views.run_words import state_badge
from attnlab.views.verdicts import records, verdict_of


def method(group: str) -> str:
    """How it was measured, and what so small a scale cannot show."""
    return {
        "all": _(
            "These models have under a million parameters and train for minutes. The paper's had 65 million, and 4.5 "
            "million sentence pairs. A claim that fails here may hold there, and the reverse. Each experiment says "
            "what its "
            "own test cannot show."
        ),
        "table3": _(
            "Models with 2 + 2 layers of width 96 train for ten epochs on Multi30k's 29,000 captions. The paper's "
            "differences are mostly under 1 BLEU, too small to detect with 1,000 test sentences. All rows use the "
            "baseline's learning rate. Rows B, C and D record only the smaller change of each setting. Dropout guards "
            "against overfitting, which may not occur in so short a run."
        ),
        "table4": _(
            "The paper trained on 40,000 parse trees. This sample has 3,501 for training, under a tenth as many, and "
            "245 from other articles for the test. An output that is not a valid tree of the sentence's words counts "
            "as wholly wrong. The two models have the same parameter count to within 3%, and the same learning rate "
            "and number of steps."
        ),
        "parts": _(
            "Two-layer character-level models of width 32, trained on Shakespeare at the same learning rate. Each "
            "changes one part of the baseline, at about the same FLOPs. Most of these parts were made to save time or "
            "memory in large models, which so small a test cannot show."
        ),
        "recall": _(
            "A model reads a list of letter–digit pairs, and is then asked for one letter's digit. Guessing scores "
            "10%, and picking any digit from a short list scores more. All models have about the same parameter count, "
            "and the same data and steps. The sliding window covers 16 tokens, or 8 pairs. With a larger state or "
            "longer training, a model would recall more. Attention learns this task in one sudden jump, which some "
            "seeds may not reach in so few steps."
        ),
        "contest": _(
            "All models have the same parameter count to within 2%, and the same data and steps. Each uses the best of "
            "the same three learning rates, chosen in a shorter run. Captions are short, so long-range dependencies "
            "are rare. And one CPU core cannot show the Transformer's chief advantage, which is that it runs in "
            "parallel."
        ),
        "length": _(
            "The task is to copy 4 to 32 digits. All models have the same parameter count to within 3%, and the best "
            "of the same three learning rates. Without attention, the whole input must fit in one fixed-size vector, "
            "which hurts more in copying than in translation."
        ),
        "scoring": _(
            "The models reverse digits at d_model 128, with 16, 4 or 1 heads and the same learning rate. The runs are "
            "short, so they show only early learning. Bilinear scoring, like the plain dot product, does not divide by "
            "√d_k."
        ),
        "extrapolation": _(
            "Two-layer character-level models train on 64-character passages of Shakespeare, and are tested on 512. "
            "The next character depends mostly on the last few, so a model can do well just by ignoring distant ones."
        ),
        "size": _(
            "Two-layer character-level models on Shakespeare, all with the same data and steps. Four sizes that span "
            "less than a factor of 100 are a weak test of a power law, and its exponent depends on the data and the "
            "tokenizer."
        ),
    }[group]


def _chosen_group(link: Link) -> str:
    """A link may name only the experiment, which then opens its tab."""
    named = {key: link.asked(key) for key in ("claims", "slide")}
    scope = next((tab for tab, inside in studies().items() if named["claims"] in inside), None)
    if scope and scope != link.now("scope"):
        link.change({"scope": scope, **named})
    return link.get("claims", studies()[link.get("scope")])


def view(link: Link) -> View:
    group, groups = _chosen_group(link), claims()
    if group != "all":
        yield Widget("claims")
    others = [alignment_row()] if group in ("all", "alignment") else []
    if group == "alignment":
        yield from alignment_view()
        yield from claim_rows(link, [], group, others)
        return
    shown = groups.get(group) or [claim for each in groups.values() for claim in each]

    def whole() -> View:
        yield Finding(recall_seed_by_seed() if group == "recall" else headline(shown))
        figure = (
            FIGURES[group](records)
            if group in FIGURES
            else tally_figure([*map(verdict_of, shown), *(each.verdict for each in others)])
        )
        yield Chart(figure, f"claims_{group}")

    if group == "contest":
        labels = {
            "steps": _("Steps in a row"),
            "long": _("Long inputs"),
            "captions": _("Short captions"),
            "modern": _("Today's parts"),
        }
        yield from link.slides(CONTEST_SLIDES | {WHOLE: whole}, labels | {WHOLE: _("All the curves")})
    elif group == "table4":
        yield from link.slides(
            {"tree": partial(a_tree, link), WHOLE: whole}, {"tree": _("A tree"), WHOLE: _("The scores")}
        )
    else:  # the races have no tab of their own, so they are the slides of the first
        judged = groups.get(group, groups["races"])
        slide = link.slide(dict.fromkeys([*map(str, range(len(judged))), WHOLE], ""))
        yield from whole() if slide == WHOLE else one_claim(judged[int(slide)])
    yield Caption(method(group))
    yield from claim_rows(link, shown, group, others)
    for record in filter(None, map(shipped_record, dict.fromkeys(each.test.experiment for each in shown))):
        seeds = _("seeds {seeds}").format(seeds=", ".join(map(str, record.seeds)))
        yield Caption(f"{state_badge('recorded')} `{record.command}` · {seeds} · {plain(record.hardware)}")


def question() -> str:
    return _("Do the paper's claims hold?")


def formula() -> Formula:
    return Formula(
        r"|\bar a - \bar b| \ge \text{margin} \quad\text{and}\quad "
        r"\big(\min a > \max b \ \text{ or } \ \max a < \min b\big)",
        _(
            "A difference between two configurations counts if its mean reaches a margin and their ranges over the "
            "seeds do not overlap. The margins are 1 BLEU, 10 percentage points of exact match, 0.1 of loss, 5 "
            "percentage points of attention weight, and 10% of the time or FLOPs. Two configurations count as equal if "
            "the difference is within the margin for every seed. The verdict is “undertrained” if neither learned the "
            "task."
        ),
        ["experiments.verdicts:Finding.of"],
    )
