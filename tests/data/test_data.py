"""Batches, augmentation, metrics and the named data sets."""

import hashlib
import http.server
import itertools
import os
import random
import threading
from functools import partial
from pathlib import Path

import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from attnlab.config import BOS, EOS, PAD
from attnlab.data import downloads
from attnlab.data.batching import Batch, TrainingBatches, group_by_length
from attnlab.data.datasets import TEST_SETS
from attnlab.data.encoded import EncodedPairs
from attnlab.data.metrics import moses_tokens, score
from attnlab.errors import LabError
from attnlab.recipes import load_recipe

ids = st.lists(st.integers(4, 9), min_size=1, max_size=12)
PAIRS = [("Tom has 25 cats.", "Tom hat 25 Katzen."), ("The hand is cold.", "Die Hand ist kalt.")]


@given(st.lists(st.tuples(ids, ids), max_size=60), st.integers(13, 80))
def test_batches_hold_every_pair_once_and_keep_to_their_budget(examples, budget):
    batches = group_by_length(examples, budget)
    assert sorted(itertools.chain(*batches)) == sorted(examples)
    for batch in map(partial(Batch.of, device="cpu"), batches):
        assert max(batch.source.numel(), batch.target.numel()) <= budget


def test_the_target_is_shifted_right():
    batch = Batch.of([([5], [6, 7]), ([8, 9], [4])], "cpu")
    assert batch.source.tolist() == [[5, EOS, PAD], [8, 9, EOS]]
    assert batch.target.tolist() == [[BOS, 6, 7], [BOS, 4, PAD]]
    assert batch.expected.tolist() == [[6, 7, EOS], [4, EOS, PAD]]


def test_batches_continue_from_any_position_across_epochs(en_de):
    config = load_recipe("en-de").changed({"train.batch_tokens": 40})
    examples = EncodedPairs.of(tuple(map(en_de.tokenizer.encode, pair)) for pair in PAIRS * 10)
    batches = TrainingBatches(lambda: examples, en_de.tokenizer, config)
    whole = list(itertools.islice(batches.starting_at((0, 0)), 20))
    assert whole[-1][1][0] >= 2
    for index in range(15):
        assert list(itertools.islice(batches.starting_at(whole[index][1]), 3)) == whole[index + 1 : index + 4]


def test_scores_equal_sacrebleus():
    outputs = ["Der Hund läuft über die Straße.", "Sie liest ein Buch."]
    references = ["Ein Hund läuft über die Straße.", "Sie liest ein Buch."]
    scores = score(outputs, references)
    assert scores["bleu"] == sacrebleu.corpus_bleu(outputs, [references]).score < 100
    assert scores["chrf"] == sacrebleu.corpus_chrf(outputs, [references]).score
    assert scores["exact_match"] == 0.5
    assert "case:mixed" in scores["signature"]


def test_the_tokenised_metric_turns_the_raw_references_into_the_published_ones(real_data):
    published = Path(os.environ["ATTNLAB_DATA"], "multi30k/test_2016_flickr.lc.norm.tok.de").read_text(encoding="utf-8")
    assert moses_tokens([text for _, text in TEST_SETS["multi30k-test2016"]()], "de") == published.splitlines()


def test_the_tokenised_metric_forgives_case_and_curly_quotes():
    scores = score(["der hund sagt „Hallo“ zu uns."], ['Der Hund sagt "hallo" zu uns.'], "de")
    assert scores["tokenised_bleu"] == pytest.approx(100)
    assert scores["bleu"] < 30


def test_a_margin_is_that_of_a_plain_bootstrap():
    rng = random.Random(0)
    references = [" ".join(rng.choices("abcdefgh", k=8)) for _ in range(40)]
    pairs = [(each[: rng.randrange(7, 16)] + " x", each) for each in references]
    resampled = (zip(*rng.choices(pairs, k=40), strict=True) for _ in range(200))
    plain = sorted(sacrebleu.corpus_bleu(outputs, [drawn]).score for outputs, drawn in resampled)
    assert score(*zip(*pairs, strict=True))["bleu_margin"] == pytest.approx((plain[-6] - plain[5]) / 2, rel=0.2)


def test_perfect_chinese_and_perfect_short_outputs_score_as_perfect():
    assert score(["我有两只猫。"], ["我有两只猫。"])["bleu"] == pytest.approx(100)
    assert score(["1 2 3"], ["1 2 3"])["exact_match"] == 1


def test_unequal_counts_are_not_scored():
    with pytest.raises(LabError, match="2 outputs and 1 reference"):
        score(["a", "b"], ["a"])


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A data set with one file, served on loopback."""
    (tmp_path / "file.txt").write_bytes(b"right")
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(downloads, "FOLDER_URLS", {"set": f"http://127.0.0.1:{server.server_port}"})
        monkeypatch.setattr(downloads, "CHECKSUMS", {"set/file.txt": hashlib.sha256(b"right").hexdigest()})
        yield tmp_path / "file.txt"
        server.shutdown()


def test_a_file_is_downloaded_once_and_again_if_it_is_damaged(mirror):
    downloads.data_file("set/file.txt").write_bytes(b"torn")
    assert downloads.data_file("set/file.txt").read_bytes() == b"right"
    mirror.unlink()
    assert downloads.data_file("set/file.txt").read_bytes() == b"right"


def test_a_wrong_or_failed_download_is_named_and_not_kept(mirror, home):
    mirror.write_bytes(b"wrong")
    with pytest.raises(LabError, match="checksum"):
        downloads.data_file("set/file.txt")
    mirror.unlink()
    with pytest.raises(LabError, match=r"404.*ATTNLAB_DATA"):
        downloads.data_file("set/file.txt")
    assert not list(home.rglob("*.txt"))


def test_attnlab_data_comes_before_any_download(mirror, tmp_path, monkeypatch):
    local = tmp_path / "local/set/file.txt"
    local.parent.mkdir(parents=True)
    mirror.rename(local)
    monkeypatch.setenv("ATTNLAB_DATA", str(tmp_path / "local"))
    assert downloads.data_file("set/file.txt") == local
