import itertools
import json
import statistics

import pytest

from attnlab.config import RunConfig
from attnlab.errors import LabError
from attnlab.experiments.races import EXPERIMENTS
from attnlab.experiments.results import ArmResult, Verdict, recorded_races, scores
from attnlab.experiments.studies import STUDIES
from support import ROOT, cli, sets

ARMS = {
    "scaling": ["scaled", "unscaled"],
    "positions": ["sinusoidal", "none"],
    "causal-mask": ["masked", "unmasked"],
    "residuals": ["with", "without"],
    "warmup": ["warmup", "no-warmup", "pre-norm"],
}


def test_the_command_lists_them_and_names_a_mistake():
    assert json.loads(cli("experiment", "--json").stdout) == [*ARMS, *STUDIES]
    assert "scaled / unscaled" in cli("experiment").stdout
    with pytest.raises(LabError, match=r"no experiment 'scale'.*scaling"):
        cli("experiment", "scale")


@pytest.mark.parametrize("name", list(ARMS))
def test_the_first_two_arms_differ_in_one_setting(name):
    configs = EXPERIMENTS[name].configs(seed=7)
    first, second = (config.settings() for config in list(configs.values())[:2])
    assert list(configs) == ARMS[name]
    assert first["train.seed"] == 7
    assert sum(first[key] != second[key] for key in first) == 1


@pytest.mark.parametrize("name", list(ARMS))
def test_a_record_has_todays_settings_and_any_three_of_its_seeds_show_the_gap(name):
    experiment = EXPERIMENTS[name]
    stored = json.loads((ROOT / f"pretrained/experiments/{name}.json").read_text(encoding="utf-8"))
    assert {arm: RunConfig().changed(each) for arm, each in stored["settings"].items()} == experiment.configs(1)
    races = recorded_races(experiment)
    assert list(races) == [1, 2, 3, 4, 5]
    assert all(Verdict.on(experiment, three).gap >= 0.5 for three in itertools.combinations(races.values(), 3))


def test_the_records_bear_out_what_the_pages_say():
    races = list(recorded_races(EXPERIMENTS["warmup"]).values())
    assert statistics.median(scores(EXPERIMENTS["warmup"], races, "pre-norm")) > 0.9
    for race in recorded_races(EXPERIMENTS["scaling"]).values():
        scaled, unscaled = race["scaled"].curves, race["unscaled"].curves
        assert unscaled["attention_entropy"][0][1] < scaled["attention_entropy"][0][1] / 2
        assert unscaled["query_key_gradient_norm"][0][1] > scaled["query_key_gradient_norm"][0][1]


@pytest.mark.slow
def test_a_real_race_without_the_mask_has_as_good_a_loss_and_nonsense_outputs(home):
    result = json.loads(cli("experiment", "causal-mask", "--seed", 1234, "--json").stdout)
    masked, unmasked = result["arms"]["masked"], result["arms"]["unmasked"]
    assert masked["exact_match"] - unmasked["exact_match"] >= 0.5
    assert result["verdict"] == "holds"
    assert unmasked["loss"] < masked["loss"] + 0.05
    assert not home.exists()


@pytest.mark.slow
def test_a_seed_repeats_a_race_and_too_few_steps_prove_nothing():
    first, again, other = (
        cli("experiment", "warmup", "--seed", seed, *sets(train_steps=3), "--json").stdout for seed in (5, 5, 6)
    )
    assert json.loads(first)["arms"] == json.loads(again)["arms"] != json.loads(other)["arms"]
    assert "Neither model learned" in cli("experiment", "scaling", *sets(train_steps=1)).stdout


@pytest.mark.parametrize(
    ("pairs", "outcome"),
    [
        ([(1, 0), (1, 1), (0.9, 0.4)], "holds"),
        ([(1, 0.7)], "weak"),
        ([(0.98, 1)], "no gap"),
        ([(0.3, 0.9)], "reversed"),
        ([(0.3, 0)], "undertrained"),
    ],
)
def test_the_verdict_follows_the_numbers(pairs, outcome):
    def arm(score):
        return ArmResult("finished", {"exact_match": [(1, 0.5), (500, score)]}, [])

    races = [{"scaled": arm(first), "unscaled": arm(second)} for first, second in pairs]
    assert Verdict.on(EXPERIMENTS["scaling"], races).outcome == outcome


def test_an_arm_that_diverges_scores_nothing_and_the_json_stays_valid():
    output = cli("experiment", "positions", *sets(train_rate="1e9", train_warmup=0), "--json").stdout
    assert json.loads(output, parse_constant=pytest.fail)["arms"]["none"] == {"loss": None, "exact_match": 0}
