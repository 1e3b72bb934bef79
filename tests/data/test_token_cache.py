"""A corpus too large to hold. Here "too large" is 300 pairs."""

import itertools
import shutil

import pytest

from attnlab.config import UNK
from attnlab.data import corpus
from attnlab.data.tokenizer import Tokenizer
from attnlab.errors import LabError
from attnlab.recipes import load_recipe
from attnlab.training import preparation
from attnlab.training.preparation import prepare
from support import SMALL_RUN, assert_same_run, cli, sets

PAIRS = [(f"sentence {number}" + " x" * (number % 5), f"Satz {number}") for number in range(1000)]


@pytest.fixture
def files(tmp_path):
    paths = tmp_path / "corpus.en", tmp_path / "corpus.de"
    for side, path in enumerate(paths):
        path.write_text("".join(pair[side] + "\n" for pair in PAIRS), encoding="utf-8")
    return paths


@pytest.fixture
def config(files, monkeypatch):
    monkeypatch.setattr(corpus, "PAIRS_IN_MEMORY", 300)
    return load_recipe("reverse").changed({"data.files": list(map(str, files)), "train.validation_pairs": 10})


def pairs_of(prepared, windows):
    batches = itertools.takewhile(
        lambda each: each[1][0] < windows.stop, prepared.batches.starting_at((windows.start, 0))
    )
    return [tuple(map(prepared.tokenizer.decode, example)) for examples, _ in batches for example in examples]


def test_each_epoch_has_every_pair_once_in_a_new_order_and_no_held_out_one(config):
    prepared = prepare(config)
    first, second = pairs_of(prepared, range(4)), pairs_of(prepared, range(4, 8))
    assert sorted(first) == sorted(second) == sorted(set(PAIRS) - set(prepared.validation))
    assert len(prepared.validation) == 10
    assert len(pairs_of(prepared, range(1))) <= 300
    assert set(pairs_of(prepared, range(1))) != set(pairs_of(prepared, range(4, 5)))


def test_it_holds_the_same_pairs_as_memory_would(config, monkeypatch, home):
    cached = prepare(config)
    shutil.rmtree(home)
    monkeypatch.setattr(corpus, "PAIRS_IN_MEMORY", 5000)
    held = prepare(config)
    assert (cached.validation, cached.fingerprint) == (held.validation, held.fingerprint)
    assert not home.exists()


def test_a_character_outside_the_sample_still_gets_a_piece(config, files):
    rare = [chr(0x4E00 + number) for number in range(1000)]
    files[1].write_text("\n".join(rare), encoding="utf-8")
    assert UNK not in prepare(config).tokenizer.encode(" ".join(rare))


def test_it_is_tokenised_once_and_again_when_a_file_or_a_setting_changes(config, files, monkeypatch):
    told = []
    first = prepare(config, tell=told.append)
    with monkeypatch.context() as patch:
        patch.delattr(preparation, "load_corpus")
        assert (
            prepare(config.changed({"train.seed": 5, "model.layers": 1}), first.tokenizer).fingerprint
            == first.fingerprint
        )
    assert len(prepare(config.changed({"model.vocab_size": 40}), tell=told.append).tokenizer) == 40
    files[1].write_text("anders\n" * 1000, encoding="utf-8")
    assert prepare(config, tell=told.append).fingerprint != first.fingerprint
    assert len(told) == 3


def test_a_run_with_another_vocabulary_does_not_get_these_tokens(config):
    own = Tokenizer.train([" ".join(pair) for pair in PAIRS], 60)
    expected = sorted(pairs_of(prepare(config), range(4)))
    prepared = prepare(config, own)
    assert prepared.tokenizer.pieces == own.pieces
    assert sorted(pairs_of(prepared, range(4))) == expected


@pytest.mark.parametrize("name", ["ids.i32", "bounds.i64", "index.json"])
def test_a_cut_cache_is_built_again(config, home, name):
    expected = pairs_of(prepare(config), range(1))
    (path,) = home.glob(f"cache/*/{name}")
    path.write_bytes(path.read_bytes()[:-16])
    assert pairs_of(prepare(config), range(1)) == expected


def test_a_failed_build_leaves_no_tokens_behind(config, home):
    with pytest.raises(LabError, match="Every pair is longer"):
        prepare(config.changed({"data.max_tokens": 1}))
    assert not list(home.glob("cache/*/*"))


@pytest.mark.slow
@pytest.mark.parametrize("augment", ["false", "true"])
def test_a_run_resumes_across_windows_although_its_cache_was_deleted(config, files, tmp_path, home, augment):
    arguments = [
        *SMALL_RUN,
        "--data",
        files[0],
        "--data",
        files[1],
        *sets(train_batch_tokens=1500, data_augment=augment),
    ]
    cli("train", *arguments, *sets(train_earlier_ends=[8]), "--out", tmp_path / "whole")
    cli("train", *arguments, *sets(train_steps=8), "--out", tmp_path / "halves")
    shutil.rmtree(home / "cache")
    cli("resume", tmp_path / "halves", "--steps", 20)
    assert_same_run(tmp_path / "whole", tmp_path / "halves")
