"""Trees as text, their score, and Table 4's data."""

import json

import pytest

import attnlab
from attnlab.data.treebank import FILES, OWN_TREES, grafted, own_trees, treebank, treebank_corpus, trees_in
from attnlab.data.trees import Tree, bracket_scores, right_branching, spaced
from attnlab.saved.registry import recorded_run
from attnlab.saved.snapshots import read_snapshots
from support import cli

GOLD = "(S (NP She )NP (VP saw (NP a dog )NP )VP . )S"


def test_a_treebank_file_loses_its_tags_and_its_unspoken_words():
    text = """( (S (NP-SBJ-1 (PRP She) ) (VP (VBD saw) (NP=2 (DT a) (NN dog)) (S (NP (-NONE- *-1) ))) (. .) ))
    ((FRAG (-LRB- -LRB-) (ADVP|PRT (RB up))))"""
    assert list(map(str, trees_in(text))) == [GOLD, "(FRAG -LRB- (ADVP up )ADVP )FRAG"]


@pytest.mark.parametrize(
    ("output", "f1"),
    [
        (GOLD, 100),
        ("(S (NP She )NP (VP saw (NP a dog . )NP )VP )S", 100),  # punctuation moves no bracket
        ("(S (NP She )NP (VP saw (PP a dog )PP )VP . )S", 75),
        ("(S She saw a dog . )S", 40),
        ("(S (S She saw a dog . )S )S", 100 / 3),  # a bracket is found once
        *((each, 0) for each in ("", "She", GOLD[:-3], GOLD + " )S", GOLD + " " + GOLD, GOLD.replace("a ", ""))),
        (GOLD.replace(")VP", ")NP"), 0),
        (GOLD.replace("saw", "saw (PP )PP"), 0),
    ],
)
def test_the_score_of_one_output(output, f1):
    assert bracket_scores([output], [GOLD]) == pytest.approx({"f1": f1, "well_formed": float(f1 > 0)})


def test_a_malformed_output_lowers_both_precision_and_recall():
    assert bracket_scores([GOLD, GOLD[:-3]], [GOLD, GOLD])["f1"] == 50


def test_the_baseline_and_typed_text():
    assert right_branching("She saw a dog .", "S", "VP") == "(S She (VP saw (VP a dog . )VP )VP )S"
    assert (
        spaced("It didn’t cost $4.99 (net), John's aide said.")
        == "It did n't cost $ 4.99 -LRB- net -RRB- , John 's aide said ."
    )


def test_grafts_are_trees_over_their_sentences_and_mostly_new():
    pairs = list(grafted(list(map(Tree.read, OWN_TREES)), 200))
    assert all(" ".join(Tree.read(tree).words) == sentence and str(Tree.read(tree)) == tree for sentence, tree in pairs)
    assert len(set(pairs)) > 100


@pytest.mark.slow
def test_the_splits_share_no_file_or_sentence(real_data):
    assert sorted(number for each in FILES.values() for number in each) == list(range(1, 200))
    assert [len(treebank(each)) for each in FILES] == [3501, 168, 245]
    assert set(dict(treebank_corpus().train)).isdisjoint(dict(treebank("test") + treebank("validation")))


def test_the_recorded_parser_shows_only_our_own_sentences_and_outgrows_the_papers_limit(tmp_path):
    run, model = recorded_run("parse"), attnlab.load("recorded/parse")
    examples = json.loads((run.model_folder / "examples.json").read_text(encoding="utf-8"))["examples"]
    shown = {sample.source for each in read_snapshots(run.snapshots_path) for sample in each.samples}
    assert shown == {each["source"] for each in examples} == set(dict(own_trees()))
    source = model.encode(" and ".join(["the price of the shares of the bank rose in May"] * 4), "")
    assert len(model.search([source], 1)[0]) > len(source) + 51 > len(model.search([source], 1, 50)[0])
    for at, name in enumerate("ab"):
        (tmp_path / name).write_text("\n".join(each[at] for each in own_trees()), encoding="utf-8")
    files = "--source", tmp_path / "a", "--reference", tmp_path / "b"
    assert json.loads(cli("evaluate", "--model", "recorded/parse", *files, "--json").stdout)["f1"] > 50
