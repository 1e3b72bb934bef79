"""The studies, their records, and the rule that gives a verdict."""

import json
from statistics import fmean

import pytest

from attnlab.analysis.slopes import power_law
from attnlab.errors import LabError
from attnlab.experiments.claims import claims
from attnlab.experiments.records import Record, over_seeds, settings_of, shipped_record
from attnlab.experiments.studies import STUDIES
from attnlab.experiments.verdicts import Finding, Test, recorded_results
from attnlab.topics.claims.figures import contest_figure
from support import cli, sets


@pytest.mark.parametrize(
    ("relation", "first", "second", "verdict"),
    [
        ("above", [33, 34, 35], [30, 31, 32], "holds"),
        ("below", [33, 34, 35], [30, 31, 32], "fails"),
        ("above", [31, 34, 37], [30, 31, 32], "close"),  # the seeds overlap
        ("above", [30.5, 30.6, 30.7], [30, 30.1, 30.2], "close"),  # under the margin
        ("above", [35], [30], "close"),  # one seed
        ("near", [30.5, 30.6, 29.7], [30, 30.1, 30.2], "holds"),
        ("near", [33, 34, 35], [30, 31, 32], "fails"),
        ("near", [28, 30, 32], [30, 30, 30], "close"),
        ("above", [9, 9, 9], [2, 2, 2], "undertrained"),
        ("above", [33, 34, None], [30, 31, 32], "undertrained"),  # one diverged
        ("above", [], [], "not run"),
    ],
)
def test_the_verdict(relation, first, second, verdict):
    results = {
        seed: {"a": {} if a is None else {"bleu": a}, "b": {"bleu": b}}
        for seed, (a, b) in enumerate(zip(first, second, strict=True))
    }
    assert Finding.of(Test("", ("a", "bleu"), relation, ("b", "bleu"), 1.0), results).verdict == verdict


def test_a_power_law_is_recovered():
    fit = power_law([1, 10, 100], [3 * each**-0.25 for each in (1, 10, 100)])
    assert (fit.exponent, fit.factor, fit.r_squared) == pytest.approx((-0.25, 3, 1))


@pytest.mark.parametrize("name", STUDIES)
def test_a_record_is_of_todays_study(name):
    record = shipped_record(name)
    assert record.settings == settings_of(STUDIES[name].as_recorded())
    assert tuple(record.seeds) == STUDIES[name].seeds
    assert record.hardware


def test_every_claim_has_three_seeds():
    for claim in (each for group in claims().values() for each in group):
        finding = Finding.of(claim.test, recorded_results(claim.test.experiment))
        assert len(finding.first) >= 3, claim
        assert len(finding.second) >= 3, claim
        sides = [
            side[0] for side in (claim.test.first, claim.test.second) if isinstance(side, tuple) and side[0] != "fit"
        ]
        assert claim.test.experiment not in STUDIES or set(sides) <= set(STUDIES[claim.test.experiment].arms)


@pytest.mark.parametrize(
    ("name", "search"), [("contest", "contest-rates"), ("modern", "contest-rates"), ("length", "length-rates")]
)
def test_rivals_have_the_same_size_and_each_its_best_rate(name, search):
    (tried,) = shipped_record(search).seeds.values()
    sizes = []
    for arm, config in STUDIES[name].configs(1).items():
        own = {
            float(key.split("@")[1]): each
            for key, each in tried.items()
            if key.split("@")[0] == arm.replace("2017", "transformer")
        }
        assert len(own) == 3
        assert config.train.rate == min(own, key=lambda rate: own[rate]["loss"])
        sizes.append(fmean(over_seeds(shipped_record(name).seeds, arm, "parameters")))
    assert max(sizes) < 1.03 * min(sizes)


def test_seconds_from_another_study_stay_out_of_the_contests_picture():
    names = [each.get("name") for each in contest_figure(recorded_results)["data"]]
    assert (names.count("Transformer"), names.count("Transformer with today's parts")) == (2, 1)


def test_a_study_is_recorded_and_its_kept_arms_are_not_trained_again(tmp_path):
    options = *sets(train_steps=3, train_validation_pairs=4, model_vocab_size=25), "--keep", tmp_path / "arms"
    (tmp_path / "pairs.tsv").write_text("".join(f"a {at}\tb {at}\n" for at in range(30)), encoding="utf-8")
    options += tuple(sets(data_files=json.dumps([str(tmp_path / "pairs.tsv")])))
    printed = json.loads(cli("experiment", "table3-e", "--json", *options).stdout)
    cli("experiment", "table3-e", "--record", tmp_path / "record.json", *options)
    record = Record.read(tmp_path / "record.json")
    assert list(record.seeds) == [1, 2, 3]
    assert record.seeds[1] == printed["arms"]  # even the seconds
    assert {"bleu", "perplexity", "flops@3", "validation_bleu@3"} <= set(printed["arms"]["learned"])
    with pytest.raises(LabError, match="is for a study"):
        cli("experiment", "scaling", "--record", tmp_path / "other.json")


@pytest.mark.parametrize(("name", "metric"), [("extrapolation", "loss@512"), ("thinning", "top_weight@128")])
def test_the_measures_on_text(real_data, name, metric):
    small = sets(train_steps=1, model_layers=1, model_d_model=8, model_d_ff=8, model_heads=1, train_validation_pairs=2)
    arms = json.loads(cli("experiment", name, "--json", *small).stdout)["arms"]
    assert all(0 < each[metric] < 10 for each in arms.values())
