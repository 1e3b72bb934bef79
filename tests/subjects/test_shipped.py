"""Each shipped model is what its recipe and its card say."""

import dataclasses
import json

import pytest

import attnlab
from attnlab.data.corpus import sentence_key
from attnlab.data.datasets import load_corpus, load_test_set
from attnlab.model.counting import parameter_count
from attnlab.recipes import load_recipe
from attnlab.saved.metrics import read_rows
from attnlab.subjects.examples import read_examples
from attnlab.subjects.finding import shipped_names
from support import ROOT, cli

PRETRAINED = ROOT / "pretrained"


def recipe_of(model, en_de="en-de-wide"):
    return load_recipe(en_de if model == "en-de" else model)


def card(model):
    return (PRETRAINED / model / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("model", "test_set", "beam", "keys", "least"),
    [
        ("en-de", "multi30k-test2016", 4, ["bleu", "chrf"], 37),
        ("en-de", "tatoeba-test", 4, ["bleu", "chrf"], 40),
        ("en-zh", "tatoeba-zh-test", 4, ["bleu", "chrf"], 37),
        ("multi30k-en-de", "multi30k-test2016", 5, ["tokenised_bleu", "bleu", "chrf"], 42),
    ],
)
def test_it_has_the_scores_of_its_card(real_data, model, test_set, beam, keys, least):
    arguments = "--model", model, "--test-set", test_set, "--beam", beam, "--device", "cpu"
    scores = json.loads(cli("evaluate", *arguments, "--json").stdout)
    row = next(line for line in card(model).splitlines() if line.startswith(f"| `{test_set}`"))
    stated = [float(each) for each in row.split("|")[-1 - len(keys) : -1]]
    assert [scores[key] for key in keys] == pytest.approx(stated, abs=0.15)
    assert scores[keys[0]] >= least
    assert scores["signature"].split("|version")[0] in card(model)


@pytest.mark.parametrize("model", shipped_names())
def test_it_is_its_recipes_model_and_brings_its_curves(model):
    recipe, config = recipe_of(model), attnlab.load(model).network.config
    twins = {"vocab_size": config.vocab_size} if recipe.data.capitals else {}
    assert config == dataclasses.replace(recipe.model, **twins)
    assert f"{parameter_count(config):,} parameters" in card(model)
    assert f"{read_rows(PRETRAINED / model / 'metrics.jsonl', 'validation')[-1]['step']:,} steps" in card(model)


def test_the_weights_stay_small():
    def size(folder):
        return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())

    assert parameter_count(load_recipe("multi30k-en-de").model) <= 3e6
    assert size(PRETRAINED / "en-de") <= 14.5e6
    assert size(PRETRAINED) <= 40e6


@pytest.mark.parametrize(
    ("model", "held_out"),
    [
        ("en-de", ["tatoeba-test", "multi30k-test2016", "tatoeba-val", "newstest2013", "newstest2014"]),
        ("en-zh", ["tatoeba-zh-test", "tatoeba-zh-val"]),
        ("multi30k-en-de", ["multi30k-test2016"]),
    ],
)
def test_it_trains_on_no_held_out_sentence_and_no_example(real_data, model, held_out):
    """For the named data sets. test_corpora.py checks the same of the files that later runs take."""
    trained = {sentence_key(source) for source, _ in load_corpus(recipe_of(model, "en-de-broad-final")).train}
    assert len(trained) > 20_000
    for name in held_out:
        sources = {sentence_key(source) for source, _ in load_test_set(name)}
        assert len(sources) >= 500
        assert not sources & trained
    assert not {sentence_key(each.source) for each in read_examples(PRETRAINED / model)} & trained
