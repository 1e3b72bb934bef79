"""Runs that start from a trained model."""

import shlex
import shutil

import pytest
import torch

import attnlab
from attnlab.analysis.fine_tuning import BeforeAndAfter
from attnlab.analysis.progress import Progress
from attnlab.data.capitals import with_capitals
from attnlab.data.metrics import bleu
from attnlab.data.tokenizer import Tokenizer
from attnlab.data.uploads import store_upload
from attnlab.recipes import train_command
from attnlab.saved.registry import list_runs
from attnlab.saved.run import Run
from attnlab.subjects.examples import read_examples
from attnlab.training.starting import carried_over
from rendering import opened
from support import FIXTURES, ROOT, assert_same_run, cli, sets

START = "multi30k-en-de"
PEOPLE = {
    "A man": "Ein Mann",
    "A woman": "Eine Frau",
    "A boy": "Ein Junge",
    "A girl": "Ein Mädchen",
    "A child": "Ein Kind",
}
VERBS = {"holds": "hält", "sees": "sieht", "carries": "trägt", "paints": "malt"}
PLACES = {"in the park": "im Park", "on the beach": "am Strand", "in the snow": "im Schnee"}
TABLE = "".join(
    f"{who} {does} a florp {where}.\t{wer} {tut} einen Wuppel {wo}.\n"
    for who, wer in PEOPLE.items()
    for does, tut in VERBS.items()
    for where, wo in PLACES.items()
)


@pytest.fixture
def table(tmp_path):
    (tmp_path / "pairs.tsv").write_text(TABLE, encoding="utf-8")
    return tmp_path / "pairs.tsv"


def tuned(table, out, *more, start=START):
    return cli("train", "custom", "--data", table, "--from", start, "--out", out, "--device", "cpu", *more)


@pytest.mark.slow
def test_it_learns_a_word_and_says_what_it_gained_and_lost(table, tmp_path):
    printed = tuned(table, tmp_path / "run", *sets(train_steps=30, train_batch_tokens=200, train_rate=0.002)).stderr
    old, new, text = attnlab.load(START, "cpu"), attnlab.load(tmp_path / "run", "cpu"), "A dog sees a florp."
    assert new.tokenizer.serialised == old.tokenizer.serialised
    assert "too few" not in printed
    assert "Wuppel" in new.translate([text])[0]
    assert "Wuppel" not in old.translate([text])[0]
    assert "florp" in old.doubt(text)
    assert new.doubt(text) is None

    change, examples = BeforeAndAfter.of(Progress.of(Run(tmp_path / "run"))), read_examples(ROOT / "pretrained" / START)
    for model, score, column in zip((old, new), change.old, (1, 2), strict=True):
        outputs = model.translate([each.source for each in examples], beam=1)
        assert score == pytest.approx(bleu(outputs, [each.reference for each in examples])[0])
        assert [each[column] for each in change.outputs] == outputs
    assert change.new[1] > change.new[0] + 20
    assert change.finding() in printed
    page = opened("train", run=next(iter(list_runs()[0])))
    assert not page.error
    assert any(f"{change.new[1]:.1f} after" in each.proto.body for each in page.get("html"))


def test_its_command_repeats_it_and_it_resumes_without_its_starting_model(table, tmp_path):
    start = shutil.copytree(ROOT / "pretrained" / START, tmp_path / "start")
    tuned(table, tmp_path / "run", *sets(train_steps=2, train_batch_tokens=100), start=start)
    start.rename(tmp_path / "kept")
    cli("resume", tmp_path / "run", "--steps", 4)
    (tmp_path / "kept").rename(start)
    run = Run(tmp_path / "run")
    cli(*shlex.split(train_command(run.recipe, run.config, run.device))[1:], "--out", tmp_path / "again")
    assert_same_run(run.folder, tmp_path / "again")


@pytest.mark.parametrize(
    ("text", "more", "message"),
    [
        (TABLE, sets(model_heads=8), r"model.heads=8 \(4\)"),
        (TABLE, sets(model_vocab_size=500, model_norm="rms"), r"model.vocab_size=500 .*model.norm=rms \(layer\)"),
        ("".join(f"Dog {n}\tСобака {n}\n" for n in range(20)), [], "lacks .* of the characters .* such as а"),
        (TABLE, ["--from", "hf:google-t5/t5-small"], "only from one of the lab's own"),
        (TABLE, ["--from", "nowhere"], "There is no model 'nowhere'"),
        (TABLE, ["--from", "shakespeare"], "continues plain text"),
    ],
)
def test_what_cannot_work_is_refused_before_the_run(table, tmp_path, text, more, message):
    table.write_text(text, encoding="utf-8")
    with pytest.raises(attnlab.LabError, match=message):
        tuned(table, tmp_path / "run", *more)
    assert not (tmp_path / "run").exists()


def test_a_model_without_word_counts_passes_none_on(tmp_path):
    (tmp_path / "digits.tsv").write_text("".join(f"1 {n} 2\t2 {n} 1\n" for n in range(9)), encoding="utf-8")
    tuned(tmp_path / "digits.tsv", tmp_path / "run", *sets(train_steps=1), start=FIXTURES / "v1/run/model")
    assert attnlab.load(tmp_path / "run").words is None


def test_the_page_offers_it_and_names_a_swapped_corpus_and_a_contradiction():
    query = {"task": "custom", "corpus": store_upload([("pairs.tsv", TABLE.encode())]), "start_from": START}
    page = opened("train", **query)
    assert not page.error
    assert not page.warning
    assert not page.button(key="start").disabled
    assert "swapped" in opened("train", **query, source_column=2, target_column=1).info[0].value
    page = opened("train", **query, **{"model.layers": 2})
    assert "contradict" in page.error[0].value
    assert page.button(key="start").disabled


def test_a_new_vocabulary_keeps_old_pieces_copies_twins_and_averages_the_rest():
    old = Tokenizer.train(["ab ab ab c A B C"], 14)
    new = with_capitals(Tokenizer.train(["abc abc abc ab A B C"], 16), ["ab"])
    table = torch.randn(len(old), 64, generator=torch.Generator().manual_seed(0))
    before, after = (
        dict(zip(each.pieces, rows, strict=True)) for each, rows in ((old, table), (new, carried_over(table, old, new)))
    )
    assert torch.equal(after["▁ab"], before["▁ab"])
    assert torch.equal(after["▁AB"], before["▁ab"])
    assert torch.cosine_similarity(after["▁abc"], before["▁ab"] + before["c"], dim=0) > 0.9


def test_new_characters_join_the_vocabulary_and_the_old_pieces_keep_their_ids(table, tmp_path):
    table.write_text(TABLE.replace("florp", "fl@rp"), encoding="utf-8")
    tuned(table, tmp_path / "run", *sets(train_steps=1, train_batch_tokens=100, train_new_characters="true"))
    old, new = (attnlab.load(each, "cpu") for each in (START, tmp_path / "run"))
    assert old.unseen("@") == ["@"]
    assert new.tokenizer.pieces == [*old.tokenizer.pieces, "@"]
    assert new.tokenizer.encode("A man sings.") == old.tokenizer.encode("A man sings.")
