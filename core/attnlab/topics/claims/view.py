"""The paper on trial: every claim with a measured verdict."""

from functools import partial

from attnlab.experiments.claims import claims
from attnlab.experiments.records import shipped_record
from attnlab.i18n import _
from attnlab.topics.claims.alignment import alignment_row, alignment_view
from attnlab.topics.claims.figures import FIGURES, tally_figure
from attnlab.topics.claims.parsing import a_tree
from attnlab.topics.claims.reruns import claim_rows
from attnlab.topics.claims.slides import CONTEST_SLIDES, headline, one_claim, recall_seed_by_seed
from attnlab.views.blocks import Caption, Chart, Finding, Formula, View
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
            "million sentence pairs. A claim that fails here may hold there, and the reverse. Each tab says what its "
            "own test cannot show."
        ),
        "table3": _(
            "2 + 2 layers of width 96 see Multi30k's 29,000 captions ten times. The paper's gaps are mostly under 1 "
            "BLEU, which 1,000 test sentences cannot resolve. All rows use the base's learning rate. Rows B, C and D "
            "record only the smaller change of each setting. Dropout guards against overfitting, which so short a "
            "training may not reach."
        ),
        "table4": _(
            "The paper trained on 40,000 trees. This sample has 3,501 for training, under a tenth of that, and 245 "
            "from other articles for the test. An output that is no tree over the sentence's words counts as wholly "
            "wrong. Both models have the same parameters to within 3%, and the same rate and steps."
        ),
        "parts": _(
            "Two-layer character models of width 32 on Shakespeare, all at one rate. Each changes one part of the "
            "base, at about the same arithmetic. Most of these parts were made to save time or memory in large models, "
            "which so small a test cannot show."
        ),
        "recall": _(
            "A model reads letters with a digit each, and is then asked for one letter's digit. Guessing gets 10%, and "
            "naming any digit of a short list gets more. All have about the same parameters, and the same data and "
            "steps. The window is 16 tokens, or 8 pairs. A larger state, or longer training, would hold more. "
            "Attention learns this task in one jump, which a seed may not reach in so few steps."
        ),
        "contest": _(
            "All have the same parameters to within 2%, the same data and steps, and the best of the same three rates "
            "in a shorter run. Captions are short, so long paths hardly arise. And one core cannot show the "
            "Transformer's chief advantage, which is that it runs in parallel."
        ),
        "length": _(
            "The task is to copy 4 to 32 digits. All have the same parameters to within 3%, and the best of the same "
            "three rates. Copying needs only memory, which makes one fixed vector look worse than it does in "
            "translation."
        ),
        "scoring": _(
            "Reversing digits at d_model 128, with 16, 4 or 1 heads, all at one rate. The runs are short, so they show "
            "who starts well. Bilinear scoring has no scale, like the plain dot product."
        ),
        "extrapolation": _(
            "Two-layer character models train on 64 characters of Shakespeare, and then read 512. Here the last few "
            "characters say most about the next, so a model does well just by ignoring the far ones."
        ),
        "size": _(
            "Two-layer character models on Shakespeare, all with the same data and steps. Four sizes over less than "
            "two "
            "decades make a weak test of a law, and its exponent depends on the data and the tokens."
        ),
    }[group]


def view(link: Link) -> View:
    group, groups = link.get("claims"), claims()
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
            "A gap counts if it reaches a margin and the seeds do not overlap. The margins are 1 BLEU, 10 points of "
            "exact match, 0.1 of loss, 5 points of weight and a tenth of the cost. Two arms do alike if every seed's "
            "gap is within the margin. A comparison is undertrained if neither arm learned the task."
        ),
        ["experiments.verdicts:Finding.of"],
    )
