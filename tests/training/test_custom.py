"""From a user's corpus to a model folder."""

import gzip
import io
import shlex
import zipfile
from pathlib import Path

import pytest

import attnlab
from attnlab.data import uploads
from attnlab.data.corpus import sentence_key
from attnlab.data.uploads import store_upload, upload_of, uploaded_files
from attnlab.errors import LabError
from attnlab.recipes import load_recipe, train_command
from attnlab.recipes.proposal import MOST_STEPS, proposal
from attnlab.saved.registry import zip_model
from attnlab.saved.run import Run
from attnlab.subjects.examples import read_examples
from attnlab.training.custom import Preview
from attnlab.training.preparation import prepare
from support import assert_same_run, cli, sets

TABLE = "English;Chinese\n" + "".join(f"{word} {n}.;号码{n}。\n" for n in range(60) for word in ("Number", "number"))


@pytest.fixture
def table(tmp_path):
    (tmp_path / "my pairs.csv").write_bytes(TABLE.encode("gbk"))
    return tmp_path / "my pairs.csv"


def test_a_run_takes_the_proposal_warns_and_gives_a_command_and_a_folder_that_travel(table, tmp_path):
    arguments = ["--data", table, "--encoding", "gbk", "--columns", "zh,en", "--device", "cpu"]
    result = cli("train", "custom", *arguments, *sets(train_steps=3, model_layers=3), "--out", tmp_path / "run")
    run = Run(tmp_path / "run")
    assert (run.config.model.d_model, run.config.model.layers, run.config.train.steps) == (64, 3, 3)
    assert "model.d_model=64" in result.stderr
    assert "60 different sentences are too few" in result.stderr
    cli(*shlex.split(train_command(run.recipe, run.config, run.device))[1:], "--out", tmp_path / "again")
    assert_same_run(run.folder, tmp_path / "again")

    table.unlink()
    zipfile.ZipFile(io.BytesIO(zip_model(run))).extractall(tmp_path / "elsewhere")
    folder = tmp_path / "elsewhere/run"
    assert attnlab.load(folder).translate(["号码7。"]) == attnlab.load(run.folder).translate(["号码7。"])
    assert attnlab.load(folder.parent).name == "run"
    assert read_examples(folder)[0].source.startswith("号码")


def test_the_preview_shows_the_vocabulary_and_the_split_that_the_run_gets(table):
    preview = Preview.of(load_recipe("custom").changed({"data.files": [str(table)], "data.encoding": "gbk"}))
    prepared = prepare(preview.config)
    assert (preview.count, preview.held_out, preview.names) == (120, 6, ("English", "Chinese"))
    assert preview.first_pairs[0] == ("Number 0.", "号码0。")
    assert preview.cut_pairs == [tuple(map(prepared.tokenizer.labels, pair)) for pair in prepared.validation[:3]]
    assert preview.vocabulary_size == len(prepared.tokenizer)
    assert len(preview.lengths) == 108
    trained = {
        sentence_key(prepared.tokenizer.decode(source)) for source, _ in next(prepared.batches.starting_at((0, 0)))[0]
    }
    assert not trained & {sentence_key(source) for source, _ in prepared.validation}


def test_a_larger_corpus_gets_a_larger_model_and_no_endless_run():
    configs = [
        load_recipe("custom").changed(proposal(pairs, 80, 40 * pairs)) for pairs in (2, 500, 5000, 50_000, 10**7)
    ]
    for values in ([each.model.d_model for each in configs], [each.train.steps for each in configs]):
        assert values == sorted(values)
        assert values[0] < values[-1]
    assert configs[-1].train.steps == MOST_STEPS
    assert configs[-1].model.dropout < configs[1].model.dropout


def test_an_upload_keeps_its_order_and_stays_in_its_folder(home):
    files = [("../../z.en", b"a"), ('..\\a:"?.de', b"b")]
    upload = store_upload(files)
    stored = uploaded_files(upload)
    assert [Path(each).read_bytes() for each in stored] == [b"a", b"b"]
    assert all(Path(each).resolve().is_relative_to(home / "uploads" / upload) for each in stored)
    assert store_upload(files) == upload == upload_of(stored) != store_upload(files[::-1])
    assert uploaded_files("..") == ()
    assert upload_of(["/a/b/c"]) == ""


def test_an_upload_is_measured_unpacked_and_refused_before_it_is_stored(home, monkeypatch):
    monkeypatch.setattr(uploads, "MOST_BYTES", 10_000)
    book = io.BytesIO()
    with zipfile.ZipFile(book, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet", b"a" * 10_001)
    for files in ([("a.gz", gzip.compress(b"a" * 10_001))], [("a.xlsx", book.getvalue())], [("a", b"a" * 6000)] * 2):
        with pytest.raises(LabError, match="once unpacked"):
            store_upload(files)
    assert not home.exists()
