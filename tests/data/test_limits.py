"""Input that is too large, too deep or of another type gets a message, before it does harm."""

import copy
import gzip
import io
import json
import pickle
import shutil
import subprocess
import sys
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import attnlab
from attnlab.data import text
from attnlab.data.reading.formats import workbook
from attnlab.recipes import parse_value
from attnlab.saved.trace_files import trace_json
from attnlab.training.fast.muon import Muon
from attnlab.training.optimizers import Adam
from support import ROOT, cli, environment
from support import workbook as workbook_bytes


@pytest.mark.parametrize("name", ["long.tsv.gz", "long.tmx.gz"])
def test_an_endless_line_is_refused_before_it_is_read(tmp_path, name):
    (tmp_path / name).write_bytes(gzip.compress(b"<seg>") + gzip.compress(b"a " * 500_000) * 300)
    tracemalloc.start()
    with pytest.raises(attnlab.LabError, match="over 1,000,000"):
        cli("corpus", tmp_path / name)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6


@given(st.text("ab\r", max_size=30), st.integers(3, 40))
def test_lines_that_end_in_cr_alone_read_the_same_under_any_limit(content, longest):
    expected = content.removesuffix("\r").split("\r") if content else []
    lines = text.stream_lines(io.BytesIO(content.encode()), "file", longest=longest)
    if max(map(len, expected), default=0) <= longest:
        assert list(lines) == expected
    else:
        with pytest.raises(attnlab.LabError, match="is over"):
            list(lines)


def test_a_workbook_is_measured_before_it_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "LARGEST_PART", 10**6)
    (path := tmp_path / "a.xlsx").write_bytes(workbook_bytes([("a", "b")]))
    with pytest.raises(attnlab.LabError, match="XLSX file, and this needs plain text"):
        cli("translate", "--input", path)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", "a" * 10**7)
    with pytest.raises(attnlab.LabError, match="over 1 MB"):
        cli("corpus", path)


@pytest.mark.parametrize(("file", "opened"), [("model/config.json", "model"), ("run.json", "")])
def test_settings_are_checked_against_the_weights_before_anything_is_built(finished_run, tmp_path, file, opened):
    folder = shutil.copytree(finished_run, tmp_path / "run")
    (folder / "status.json").unlink()  # so that the run opens from its checkpoint
    stored = json.loads((folder / file).read_bytes())
    stored.get("config", stored)["model"]["layers"] = 10**9
    (folder / file).write_text(json.dumps(stored), encoding="utf-8")
    with pytest.raises(attnlab.LabError, match="does not describe the weights"):
        attnlab.load(folder / opened)


@pytest.mark.parametrize(
    "change",
    [{"source_tokens": ["a"]}, {"target_tokens": []}, {"next_tokens": ["a"]}, {"source_tokens": "abcde"}, {"model": 3}],
)
def test_a_trace_whose_labels_and_shapes_disagree_is_refused(en_de, tmp_path, change):
    stored = json.loads(trace_json(en_de.trace("A dog runs."))) | change
    (tmp_path / "a.json").write_text(json.dumps(stored), encoding="utf-8")
    with pytest.raises(attnlab.LabError, match="damaged"):
        attnlab.load_trace(tmp_path / "a.json")


def test_deep_nesting_is_named(tmp_path):
    for name, content in (("config.json", "[" * 10**5), ("a.toml", "a = " + "[" * 10**5)):
        (tmp_path / name).write_text(content, encoding="utf-8")
    for attempt in (
        lambda: attnlab.load(tmp_path),
        lambda: attnlab.load_trace(tmp_path / "config.json"),
        lambda: cli("train", tmp_path / "a.toml"),
        lambda: cli("train", "reverse", "--set", "train.steps=" + "[" * 5000),
    ):
        with pytest.raises(attnlab.LabError):
            attempt()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_standard_output_is_named():
    command = [sys.executable, "-m", "attnlab", "corpus", ROOT / "tests/fixtures/corpora/plain.tsv"]
    with Path("/dev/full").open("wb") as full:
        ended = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, env=environment(), text=True)
    assert ended.returncode == 1
    assert ended.stderr.endswith("Cannot write the output: No space left on device.\n")


def test_a_trace_can_be_pickled_and_copied(en_de):
    trace = en_de.trace("A dog runs.")
    for other in (pickle.loads(pickle.dumps(trace)), copy.deepcopy(trace)):
        assert other.next_ids == trace.next_ids
        assert (other.attention("cross") == trace.attention("cross")).all()


def test_numpy_numbers_and_torch_devices_work(en_de):
    writer = attnlab.load("shakespeare", device=torch.device("cpu"))
    numbers = {"temperature": np.float32(0.5), "top_k": np.int8(5), "seed": np.int64(3)}
    assert writer.generate("To", np.int64(9), **numbers) == writer.generate("To", 9, temperature=0.5, top_k=5, seed=3)
    assert en_de.translate(["A dog."], np.uint8(2)) == [en_de.trace("A dog.", beam=np.int64(2)).target]


def test_none_is_named(en_de):
    writer = attnlab.load("shakespeare")
    attempts = [lambda: attnlab.load(None), lambda: attnlab.load_trace(None), lambda: en_de.translate(None)]
    attempts += [lambda key=key: en_de.trace("a", **{key: None}) for key in ("beam", "record", "ablate", "max_tokens")]
    attempts += [lambda key=key: writer.generate("a", **{key: None}) for key in ("tokens", "temperature", "seed")]
    for attempt in attempts:
        with pytest.raises(attnlab.LabError):
            attempt()


@pytest.mark.parametrize("optimizer", [lambda each: Adam(each, 0.1), lambda each: Muon(each, 0.1, torch.float32)])
def test_a_frozen_parameter_stays_and_the_others_learn_as_without_it(optimizer):
    frozen, beside, alone = (torch.ones(2, 2) for _each in range(3))
    beside.grad, alone.grad = torch.eye(2), torch.eye(2)
    optimizer([frozen, beside]).step(0.1)
    optimizer([alone]).step(0.1)
    assert (frozen == 1).all()
    assert torch.equal(beside, alone)
    assert (alone != 1).any()


def test_numbers_read_as_people_type_them():
    typed = {".1": 0.1, "1e3": 1000, "1,000": 1000, "2.0": 2.0, "3e-4": 0.0003, "2,5": "2,5", "0,100": "0,100"}
    assert {key: repr(parse_value(key)) for key in typed} == {key: repr(value) for key, value in typed.items()}
