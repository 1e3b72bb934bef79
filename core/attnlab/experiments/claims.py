"""Every claim on trial: who makes it, what they published, and the test that we put it to."""

from dataclasses import dataclass

from attnlab.experiments.records import MILESTONE_BLEU
from attnlab.experiments.verdicts import Test
from attnlab.i18n import _

BLEU_MARGIN = 1.0  # on 1,000 sentences, less is weak evidence
F1_MARGIN = 2.0  # on 245 sentences
SHARE_MARGIN, LOSS_MARGIN, COST_MARGIN = 0.1, 0.1, 0.1


@dataclass(frozen=True)
class Claim:
    statement: str
    source: str  # paper, later, earlier or folklore
    published: str
    test: Test
    compared: str  # what our two figures are


def _bleu(study: str, first: str, relation: str, second: str) -> Test:
    return Test(study, (first, "bleu"), relation, (second, "bleu"), BLEU_MARGIN)


def _exact(experiment: str, first: str, relation: str, second: str, metric: str = "exact_match") -> Test:
    return Test(experiment, (first, metric), relation, (second, metric), SHARE_MARGIN)


def _races() -> list[Claim]:
    no_run, both = _("The paper reports no such run"), _("exact match, without it and with it")
    return [
        Claim(
            _("Without ÷ √d_k, wide heads do not learn"),
            "folklore",
            no_run,
            _exact("scaling", "unscaled", "below", "scaled"),
            both,
        ),
        Claim(
            _("Without positions, order is lost"),
            "folklore",
            no_run,
            _exact("positions", "none", "below", "sinusoidal"),
            both,
        ),
        Claim(
            _("The decoder needs its causal mask"),
            "paper",
            _("Stated in section 3.2.3, with no run"),
            _exact("causal-mask", "unmasked", "below", "masked"),
            both,
        ),
        Claim(
            _("Without residuals, training fails"),
            "folklore",
            no_run,
            _exact("residuals", "without", "below", "with"),
            both,
        ),
        Claim(
            _("Without warmup, training fails"),
            "folklore",
            no_run,
            _exact("warmup", "no-warmup", "below", "warmup"),
            both,
        ),
        Claim(
            _("Pre-norm needs no warmup"),
            "later",
            "Xiong et al. 2020",
            _exact("warmup", "pre-norm", "above", "no-warmup"),
            _("exact match, pre-norm and post-norm"),
        ),
    ]


def _table_3() -> list[Claim]:
    def row(
        letter: str,
        statement: str,
        figures: tuple[float, float],
        arms: tuple[str, str],
        compared: str,
        relation: str = "above",
    ) -> Claim:
        published = _("Row {row}: BLEU {first} and {second}").format(
            row=letter.upper(), first=figures[0], second=figures[1]
        )
        return Claim(
            statement, "paper", published, _bleu(f"table3-{letter}", arms[0], relation, arms[1]), f"BLEU, {compared}"
        )

    return [
        row("a", _("Several heads beat one"), (25.8, 24.9), ("base", "heads=1"), _("4 heads and 1")),
        row("a", _("Too many heads hurt"), (25.8, 25.4), ("base", "heads=16"), _("4 heads and 16")),
        row("b", _("Narrower keys hurt"), (25.8, 25.1), ("base", "d_k=6"), "d_k 24, 6"),
        row("c", _("More layers are better"), (25.8, 23.7), ("base", "layers=1"), _("2 layers and 1")),
        row("c", _("A wider model is better"), (25.8, 24.5), ("base", "d_model=48"), "d_model 96, 48"),
        row("c", _("A wider feed-forward block is better"), (25.8, 25.4), ("base", "d_ff=96"), "d_ff 192, 96"),
        row("d", _("Dropout helps"), (25.8, 24.6), ("base", "dropout=0.0"), _("with and without")),
        row("d", _("Label smoothing helps BLEU"), (25.8, 25.3), ("base", "label_smoothing=0.0"), _("with and without")),
        row(
            "e",
            _("Learned positions do as well as sinusoids"),
            (25.7, 25.8),
            ("learned", "base"),
            _("learned and sinusoidal"),
            "near",
        ),
    ]


def _contest() -> list[Claim]:
    def cost(rival: str, metric: str) -> Test:
        return Test(
            "contest",
            ("transformer", f"{metric}_to_milestone"),
            "below",
            (rival, f"{metric}_to_milestone"),
            COST_MARGIN,
        )

    return [
        Claim(
            _("The Transformer translates better than an LSTM with attention"),
            "paper",
            _("Table 2: BLEU 27.3, and 24.6 for GNMT"),
            _bleu("contest", "transformer", "above", "lstm-attention"),
            _("BLEU, Transformer and LSTM"),
        ),
        Claim(
            _("The Transformer translates better than convolutions"),
            "paper",
            _("Table 2: BLEU 27.3, and 25.16 for ConvS2S"),
            _bleu("contest", "transformer", "above", "convolutional"),
            _("BLEU, Transformer and convolutions"),
        ),
        Claim(
            _("The Transformer needs less arithmetic than an LSTM"),
            "paper",
            _("Table 2: 3.3e18 FLOPs, and 2.3e19 for GNMT"),
            cost("lstm-attention", "flops"),
            _("FLOPs to BLEU {score}").format(score=MILESTONE_BLEU),
        ),
        Claim(
            _("The Transformer trains in less time than an LSTM"),
            "paper",
            _("Stated in the abstract, with no times for the rivals"),
            cost("lstm-attention", "seconds"),
            _("seconds of one core to BLEU {score}").format(score=MILESTONE_BLEU),
        ),
        Claim(
            _("The Transformer needs less arithmetic than convolutions"),
            "paper",
            _("Table 2: 3.3e18 FLOPs, and 9.6e18 for ConvS2S"),
            cost("convolutional", "flops"),
            _("FLOPs to BLEU {score}").format(score=MILESTONE_BLEU),
        ),
        Claim(
            _("Today's parts beat those of 2017"),
            "folklore",
            _("No one figure"),
            _bleu("modern", "modern", "above", "2017"),
            _("BLEU, modern and 2017"),
        ),
    ]


def _length() -> list[Claim]:
    return [
        Claim(
            _("Attention rescues a recurrent model on long inputs"),
            "earlier",
            "Bahdanau et al. 2014",
            _exact("length", "gru-attention", "above", "gru", "exact_match@32"),
            _("32 digits copied: GRU with and without attention"),
        ),
        Claim(
            _("Short paths make long inputs easier than recurrence does"),
            "paper",
            _("Argued in section 4, with no run"),
            _exact("length", "transformer", "above", "gru", "exact_match@32"),
            _("32 digits copied: Transformer, and GRU without attention"),
        ),
    ]


def _scoring() -> list[Claim]:
    stated = _("Stated in section 3.2.1, with no run")
    return [
        Claim(
            _("At small d_k, additive and plain dot scoring do alike"),
            "paper",
            stated,
            _exact("scoring", "additive@8", "near", "dot@8"),
            _("exact match at d_k 8"),
        ),
        Claim(
            _("At large d_k, additive beats the plain dot product"),
            "paper",
            stated,
            _exact("scoring", "additive@128", "above", "dot@128"),
            _("exact match at d_k 128"),
        ),
        Claim(
            _("With ÷ √d_k, the dot product keeps up with additive"),
            "paper",
            stated,
            _exact("scoring", "scaled-dot@128", "near", "additive@128"),
            _("exact match at d_k 128"),
        ),
    ]


def _extrapolation() -> list[Claim]:
    def keeps(arm: str) -> Test:
        return Test("extrapolation", (arm, "beyond"), "near", (arm, "within"), LOSS_MARGIN)

    compared = _("loss beyond and within the trained length")
    unaided = Test("extrapolation", ("none", "within"), "near", ("sinusoidal", "within"), LOSS_MARGIN)
    return [
        Claim(
            _("Sinusoids work beyond the trained length"),
            "folklore",
            _("The paper only says that they may"),
            keeps("sinusoidal"),
            compared,
        ),
        Claim(_("RoPE works beyond the trained length"), "folklore", _("No one figure"), keeps("rope"), compared),
        Claim(_("ALiBi works beyond the trained length"), "later", "Press et al. 2021", keeps("alibi"), compared),
        Claim(
            _("A causal model does as well with no positions"),
            "later",
            "Haviv et al. 2022",
            unaided,
            _("loss, without and with sinusoids"),
        ),
    ]


def _size() -> list[Claim]:
    straight = Test("power-law", ("fit", "r_squared"), "above", 0.95, 0.0)
    thinner = Test("thinning", ("d_model=128", "top_weight@16"), "above", ("d_model=128", "top_weight@128"), 0.05)
    return [
        Claim(
            _("Loss falls as a power of the parameter count"),
            "later",
            _("Kaplan et al. 2020: exponent −0.076"),
            straight,
            _("R² of the line, and our bar"),
        ),
        Claim(
            _("Attention thins as the context grows"),
            "folklore",
            _("No one figure"),
            thinner,
            _("top weight among 16 and 128 keys"),
        ),
    ]


def _table_4() -> list[Claim]:
    def beats(other: tuple[str, str]) -> Test:
        return Test("table4", ("transformer", "f1"), "above", other, F1_MARGIN)

    return [
        Claim(
            _("The Transformer also learns to parse"),
            "paper",
            _("Table 4: F1 91.3, from over ten times our trees"),
            beats(("transformer", "right_branching_f1")),
            _("F1, Transformer and right-branching"),
        ),
        Claim(
            _("The Transformer parses better than an LSTM with attention"),
            "paper",
            _("Table 4: F1 91.3 and 88.3, from over ten times our trees"),
            beats(("lstm-attention", "f1")),
            _("F1, Transformer and LSTM"),
        ),
    ]


def _recall() -> list[Claim]:
    def worse(arm: str, statement: str, published: str) -> Claim:
        test = _exact("recall", arm, "below", "attention", "recalled@24")
        return Claim(statement, "later", published, test, _("recall among 24 pairs, against full attention"))

    return [
        worse("window", _("A window forgets what full attention recalls"), "Arora et al. 2024"),
        worse("linear", _("Linear attention recalls less than full attention"), "Arora et al. 2024"),
        worse("mamba", _("Mamba recalls less than attention"), "Arora et al. 2024"),
        Claim(
            _("Mamba recalls more than an LSTM"),
            "folklore",
            _("No one figure"),
            _exact("recall", "mamba", "above", "lstm", "recalled@8"),
            _("recall among 8 pairs, Mamba and LSTM"),
        ),
    ]


def _parts() -> list[Claim]:
    def against_base(arm: str, relation: str, statement: str, published: str) -> Claim:
        test = Test("parts", (arm, "loss"), relation, ("relu", "loss"), LOSS_MARGIN)
        return Claim(statement, "later", published, test, _("loss, with it and without"))

    return [
        against_base("rms", "near", _("RMSNorm does as well as LayerNorm"), "Zhang and Sennrich 2019"),
        against_base("swiglu", "below", _("SwiGLU beats ReLU"), "Shazeer 2020"),
        against_base("grouped", "near", _("Grouped queries lose almost nothing"), "Ainslie et al. 2023"),
        against_base("balanced", "below", _("Experts beat one block at equal arithmetic"), "Fedus et al. 2021"),
        Claim(
            _("The balancing loss evens the experts' load"),
            "later",
            "Fedus et al. 2021",
            Test("parts", ("balanced", "busiest"), "below", ("experts", "busiest"), 0.05),
            _("the busiest expert's share, with it and without"),
        ),
    ]


def claims() -> dict[str, list[Claim]]:
    """By group."""
    return {
        "races": _races(),
        "table3": _table_3(),
        "contest": _contest(),
        "table4": _table_4(),
        "length": _length(),
        "recall": _recall(),
        "scoring": _scoring(),
        "extrapolation": _extrapolation(),
        "size": _size(),
        "parts": _parts(),
    }
