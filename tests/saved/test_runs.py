"""Runs survive. Workers here are real processes, and are really killed."""

import csv
import io
import os
import shutil
import signal
import sys
import zipfile
from types import SimpleNamespace

import filelock
import psutil
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import attnlab
from attnlab.analysis.progress import Progress, differing_settings
from attnlab.errors import LabError
from attnlab.recipes import load_recipe, parse_overrides
from attnlab.saved.checkpoints import Checkpoints
from attnlab.saved.metrics import metrics_csv, read_rows
from attnlab.saved.registry import delete_run, list_runs, zip_run
from attnlab.saved.run import Run
from attnlab.saved.snapshots import read_snapshots
from attnlab.saved.worker import continue_in_background, runs_ahead
from attnlab.training.feasibility import estimated_seconds
from attnlab.training.session import start_in_background
from support import SMALL_RUN, assert_same_run, cli, process, sets, wait_for, workers

LONGER_RUN = [*SMALL_RUN, *sets(train_steps=300, train_checkpoint_every=20, train_validate_every=100, train_average=3)]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="the test itself needs POSIX")


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    root = tmp_path_factory.mktemp("unbroken")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ATTNLAB_HOME", str(root))
        cli("train", *LONGER_RUN, "--out", root / "run")
    return root / "run"


@pytest.fixture
def copy(finished_run, tmp_path):
    return Run(shutil.copytree(finished_run, tmp_path / "copy"))


@pytest.fixture(autouse=True)
def no_worker_outlives_its_test(home):
    yield
    for worker in workers(home):
        worker.kill()


def start(arguments):
    config = load_recipe("reverse").changed(parse_overrides(each for each in arguments if "=" in each))
    run_id = start_in_background(config, "reverse", "cpu", "Reverse")
    return list_runs()[0][run_id]


def reaches(run, state):
    return wait_for(lambda: run.status().state == state)


@pytest.mark.slow
def test_a_killed_worker_shows_as_interrupted_and_resumes_to_the_same_weights(home, unbroken):
    run = start(LONGER_RUN)
    wait_for(lambda: Progress.of(run).step >= 50)
    (worker,) = workers(home)
    worker.suspend()
    for second_writer in (lambda: cli("resume", run.folder), lambda: continue_in_background(run)):
        with pytest.raises(LabError, match="already"):
            second_writer()
    assert run.status().state == "running"
    worker.kill()
    wait_for(lambda: run.status().state == "interrupted", seconds=5)
    continue_in_background(run)
    reaches(run, "finished")
    assert_same_run(run.folder, unbroken)


@pytest.mark.slow
@posix_only
def test_ctrl_c_stops_at_a_checkpoint_and_names_the_way_on(tmp_path, unbroken):
    folder = tmp_path / "my run"
    trainer = process("train", *LONGER_RUN, "--out", folder)
    wait_for(lambda: len(read_rows(folder / "metrics.jsonl", "train")) > 3)
    assert [run.folder for run in list_runs()[0].values()] == [folder]
    trainer.send_signal(signal.SIGINT)
    assert f"attnlab resume '{folder}'" in trainer.communicate()[1]
    assert (trainer.returncode, Run(folder).status().state) == (130, "stopped")
    cli("resume", folder)
    assert_same_run(folder, unbroken)


@pytest.mark.slow
def test_extra_runs_queue_in_order_and_can_leave_the_queue(home):
    home.mkdir()
    with filelock.FileLock(home / "lane-0.lock"):
        runs = []
        for _ in range(3):
            runs.append(start(SMALL_RUN))
            reaches(runs[-1], "queued")
        assert [len(runs_ahead(run)) for run in runs] == [0, 1, 2]
        assert [run.name for run in runs] == ["Reverse 1", "Reverse 2", "Reverse 3"]
        assert all(worker.memory_info().rss < 150e6 for worker in workers(home))  # no PyTorch while waiting
        runs[1].request_stop()
        reaches(runs[1], "stopped")
    wait_for(lambda: runs[2].status().state != "queued")
    assert runs[0].status().state == "finished"
    reaches(runs[2], "finished")


@pytest.mark.slow
@posix_only
def test_a_full_disk_names_its_cause_and_loses_nothing_older(copy, tmp_path):
    import resource

    before = {path: path.read_bytes() for path in copy.checkpoint_folder.iterdir()}
    limit = min(map(len, before.values())) // 2
    full = process(
        "resume",
        copy.folder,
        "--steps",
        30,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    message = full.communicate()[1]
    assert full.returncode == 1
    assert "free disk space" in message
    assert "Traceback" not in message
    assert copy.status().state == "failed"
    assert "step-00000025" in copy.status().message
    assert {path: path.read_bytes() for path in copy.checkpoint_folder.iterdir()} == before
    cli("resume", copy.folder)
    assert copy.status().state == "finished"


def test_a_disk_too_full_even_for_the_status_is_named(copy, monkeypatch):
    copy.set_status("running")
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=0))
    assert (copy.status().state, copy.status().message[:16]) == ("interrupted", "The disk is full")


@pytest.mark.slow
@pytest.mark.parametrize("damage", [lambda data: data[:999], lambda data: data[:-9] + bytes(8) + b"?"])
def test_a_damaged_newest_checkpoint_and_torn_lines_lose_nothing_older(copy, finished_run, damage):
    newest = Checkpoints(copy.checkpoint_folder).path(20)
    newest.write_bytes(damage(newest.read_bytes()))
    for path in (copy.metrics_path, copy.snapshots_path):
        path.write_bytes(path.read_bytes()[:-15])
    (copy.folder / "status.json").write_bytes(b"")
    shutil.rmtree(copy.model_folder)
    assert [row["step"] for row in Progress.of(copy).validation] == [1, 10]
    resumed = process("resume", copy.folder)
    assert newest.name in resumed.communicate()[1]
    assert newest.name in copy.notes()[0]
    assert_same_run(copy.folder, finished_run)
    assert [row["step"] for row in Progress.of(copy).validation] == [1, 10, 20]
    assert [each.step for each in read_snapshots(copy.snapshots_path)] == [1, 10, 20]


def test_a_run_that_diverges_keeps_its_curves():
    run = start([*SMALL_RUN, *sets(train_rate="1e9", train_warmup=0, train_clip=0, train_steps=200)])
    reaches(run, "diverged")
    rows = Progress.of(run).train
    assert rows[0]["loss"] > 0
    assert None in (rows[-1]["loss"], rows[-1]["gradient_norm"])
    assert b"NaN" not in run.metrics_path.read_bytes()
    wait_for(lambda: "diverged" in run.log_path.read_text(encoding="utf-8"))
    assert "Traceback" not in run.log_path.read_text(encoding="utf-8")


def test_an_existing_out_is_never_overwritten(copy):
    before = copy.metrics_path.read_bytes()
    for out in (copy.folder, copy.metrics_path):
        with pytest.raises(LabError, match="already exists"):
            cli("train", *SMALL_RUN, "--out", out)
    assert copy.metrics_path.read_bytes() == before


@pytest.mark.slow
def test_of_two_processes_with_one_out_only_one_trains(tmp_path, finished_run):
    rivals = [process("train", *SMALL_RUN, "--out", tmp_path / "run") for _ in range(2)]
    messages = [each.communicate()[1] for each in rivals]
    assert sorted(each.returncode for each in rivals) == [0, 1]
    assert "already" in "".join(messages)
    assert_same_run(tmp_path / "run", finished_run)


def test_a_model_too_large_for_the_free_memory_starts_nothing(home, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=2e9))
    with pytest.raises(LabError, match=r"63,082,496 parameters .* 2.0 GB is free"):
        start_in_background(load_recipe("base"), "base", "cpu", "Base")
    assert not home.exists()


def test_deleting_a_run_spares_the_users_own_files(tmp_path, home):
    cli("train", *SMALL_RUN, "--out", tmp_path / "run")
    (tmp_path / "run/my notes.txt").touch()
    delete_run(*list_runs()[0].popitem())
    assert [path.name for path in (tmp_path / "run").iterdir()] == ["my notes.txt"]
    assert not any((home / "runs").iterdir())


def test_a_damaged_run_is_reported_and_hides_no_other(home, finished_run):
    for name in ("good", "bad"):
        shutil.copytree(finished_run, home / "runs" / name)
    (home / "runs/bad/run.json").write_bytes(b"{")
    runs, (problem,) = list_runs()
    assert list(runs) == ["good"]
    assert "bad" in problem


def test_downloads_hold_the_curves_and_a_run_that_opens(copy, tmp_path):
    lines = list(csv.DictReader(io.StringIO(metrics_csv(copy.metrics_path).decode())))
    progress = Progress.of(copy)
    assert [float(line["loss"]) for line in lines] == [row["loss"] for row in progress.train]
    assert float(lines[-1]["validation_loss"]) == progress.validation[-1]["loss"]
    copy.rename(" a  <b> ")
    zipfile.ZipFile(io.BytesIO(zip_run(copy))).extractall(tmp_path / "elsewhere")
    assert Run(tmp_path / "elsewhere/copy").name == "a <b>"
    assert attnlab.load(tmp_path / "elsewhere/copy").translate(["1 2"]) == attnlab.load(copy.folder).translate(["1 2"])


def test_only_the_settings_that_differ_are_named(copy, tmp_path):
    other = Run.create(tmp_path / "other", copy.config.changed({"model.heads": 4}), "reverse")
    assert differing_settings([copy, other]) == {"model.heads": [2, 4]}


def test_a_snapshot_is_the_models_real_attention_and_output(finished_run):
    last, model = read_snapshots(finished_run / "snapshots.jsonl")[-1], attnlab.load(finished_run, "cpu")
    real = model.trace(last.samples[0].source, last.samples[0].reference)
    torch.testing.assert_close(last.trace.attention("cross"), real.attention("cross"), atol=0.005, rtol=0)
    output = "".join(last.samples[0].output_tokens).replace("▁", " ").strip()
    assert model.translate([last.samples[0].source], beam=1)[0].startswith(output)


def test_tensorboard_gets_the_same_curves(tmp_path):
    cli("train", *SMALL_RUN, *sets(train_tensorboard="true"), "--out", tmp_path / "run")
    events = EventAccumulator(str(tmp_path / "run/tensorboard")).Reload().Scalars("train/loss")
    rows = read_rows(tmp_path / "run/metrics.jsonl", "train")
    assert [each.step for each in events] == [row["step"] for row in rows]
    assert [each.value for each in events] == pytest.approx([row["loss"] for row in rows])


def test_tensorboard_is_asked_for_when_it_is_missing(monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorboard", None)
    with pytest.raises(LabError, match="pip install tensorboard"):
        cli("train", *SMALL_RUN, *sets(train_tensorboard="true"))


def test_a_write_waits_for_a_reader_as_windows_demands(copy, monkeypatch):
    replace, refusals = os.replace, [PermissionError()] * 2

    def busy_at_first(source, target):
        if refusals:
            raise refusals.pop()
        replace(source, target)

    monkeypatch.setattr(os, "replace", busy_at_first)
    copy.set_status("stopped")
    assert copy.status().state == "stopped"
    assert not refusals


def test_the_time_of_a_huge_model_is_estimated_without_building_it():
    huge = load_recipe("reverse").changed({"model.d_model": 100_000})
    small, large = (estimated_seconds(each, torch.device("cpu")) for each in (load_recipe("reverse"), huge))
    assert large > 100 * small > 0
