"""Whole runs, through the commands."""

import json
import shlex
import shutil
from unittest.mock import Mock

import pytest
import safetensors.torch
import torch

import attnlab
from attnlab.data.tasks import task_corpus
from attnlab.errors import LabError
from attnlab.recipes import train_command
from attnlab.saved.checkpoints import Checkpoints
from attnlab.saved.metrics import read_rows
from attnlab.saved.run import Run
from attnlab.training.learner import Learner
from support import SMALL_RUN, assert_same_run, cli, sets


@pytest.fixture
def corpus(tmp_path):
    for name, line in (("a,1.en", "sentence number {}"), ("a,1.de", "Satz Nummer {}")):
        (tmp_path / name).write_text("".join(line.format(n) + "\n" for n in range(20)), encoding="utf-8")
    return ["--data", tmp_path / "a,1.en", "--data", tmp_path / "a,1.de"]


def train_until(step, monkeypatch, *arguments):
    """Train, and die before `step`."""
    update = Learner.update

    def update_or_die(self, examples, current):
        if current == step:
            raise SystemExit(9)
        return update(self, examples, current)

    with monkeypatch.context() as patch:
        patch.setattr(Learner, "update", update_or_die)
        cli("train", *arguments, code=9)


@pytest.mark.slow
def test_the_reverse_recipe_learns_to_reverse_new_inputs(tmp_path):
    cli("train", "reverse", "--out", tmp_path / "run", "--device", "cpu")
    sources = [source for source, _ in task_corpus("reverse", 200).validation]
    outputs = attnlab.load(tmp_path / "run").translate(sources, beam=1)
    assert sum(output == source[::-1] for source, output in zip(sources, outputs, strict=True)) >= 190


def test_a_run_records_its_curves(finished_run):
    rows = read_rows(finished_run / "metrics.jsonl", "train")
    assert [row["step"] for row in rows] == [1, 5, 10, 15, 20]
    assert all(
        row[name] > 0 for row in rows for name in ("loss", "learning_rate", "gradient_norm", "tokens_per_second")
    )
    assert rows[-1]["loss"] < rows[0]["loss"]
    assert [row["step"] for row in read_rows(finished_run / "metrics.jsonl", "validation") if "bleu" in row] == [
        1,
        10,
        20,
    ]


@pytest.mark.parametrize("optimizer", ["adam", "muon"])
@pytest.mark.parametrize("schedule", ["paper", "linear"])
def test_a_resumed_run_equals_an_unbroken_one(tmp_path, monkeypatch, corpus, optimizer, schedule):
    arguments = [*SMALL_RUN, *corpus, *sets(train_optimizer=optimizer, train_schedule=schedule, train_average=3)]
    arguments += sets(data_augment="true", train_batch_tokens=80, train_log_every=1)
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    cli("train", *arguments, "--out", whole)
    train_until(13, monkeypatch, *arguments, "--out", broken)
    assert Run(broken).status().state == "interrupted"
    assert attnlab.load(broken).translate(["sentence"])[0]
    cli("resume", broken)
    assert_same_run(whole, broken)
    curves = [
        [(row["step"], row["loss"], row["learning_rate"]) for row in read_rows(each / "metrics.jsonl", "train")]
        for each in (whole, broken)
    ]
    assert curves[0] == curves[1]


def test_the_model_is_the_mean_of_the_last_checkpoints_and_older_ones_are_pruned(tmp_path):
    cli("train", *SMALL_RUN, *sets(train_average=3), "--out", tmp_path / "run")
    checkpoints = Checkpoints(tmp_path / "run/checkpoints")
    assert checkpoints.steps() == [10, 15, 20]
    for name, tensor in safetensors.torch.load_file(tmp_path / "run/model/model.safetensors").items():
        mean = torch.stack([checkpoints.load(step).weights[name] for step in (10, 15, 20)]).mean(dim=0)
        torch.testing.assert_close(tensor, mean.half())


def test_a_lengthened_run_equals_the_command_that_it_shows(tmp_path, finished_run):
    longer = shutil.copytree(finished_run, tmp_path / "longer")
    cli("resume", longer, "--steps", 32)
    run = Run(longer)
    cli(*shlex.split(train_command(run.recipe, run.config, run.device))[1:], "--out", tmp_path / "again")
    assert Checkpoints(run.checkpoint_folder).steps()[-1] == 32
    assert_same_run(longer, tmp_path / "again")
    with pytest.raises(LabError, match="already has 32 steps"):
        cli("resume", longer, "--steps", 10)


@pytest.mark.parametrize("recipe", ["base", "big"])
def test_the_papers_recipes_train_on_two_files_and_say_that_the_vocabulary_shrank(tmp_path, corpus, recipe):
    small = sets(model_layers=1, model_d_model=32, model_d_ff=32, train_steps=2)
    result = cli("train", recipe, *corpus, *small, "--out", tmp_path / "run")
    size = json.loads((tmp_path / "run/model/config.json").read_text(encoding="utf-8"))["model"]["vocab_size"]
    assert f"{size} tokens in place of 37,000" in result.stderr
    assert result.stdout.strip() == str(tmp_path / "run")


@pytest.mark.parametrize(
    "exhaust",
    [lambda: torch.empty(2**60, dtype=torch.uint8), lambda: bytearray(2**60), Mock(side_effect=torch.OutOfMemoryError)],
)
def test_running_out_of_memory_names_the_setting_to_lower(tmp_path, monkeypatch, exhaust):
    monkeypatch.setattr(Learner, "update", lambda *_arguments: exhaust())
    with pytest.raises(LabError, match=r"out of memory.* lower train.batch_tokens"):
        cli("train", *SMALL_RUN, "--out", tmp_path / "run")
    assert Run(tmp_path / "run").status().state == "failed"


def test_a_resume_refuses_data_that_has_changed(tmp_path, monkeypatch, corpus):
    train_until(8, monkeypatch, *SMALL_RUN, *corpus, "--out", tmp_path / "run")
    corpus[3].write_text("anders\n" * 20, encoding="utf-8")
    with pytest.raises(LabError, match="data has changed"):
        cli("resume", tmp_path / "run")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nonsense"], "no recipe 'nonsense'"),
        (["base", *sets(model_layers=1)], "--data SOURCE --data TARGET"),
        (["reverse", "--data", "missing.en", "--data", "missing.de"], "Cannot read"),
        (["reverse", *sets(data_name="other")], "no data set 'other'"),
        (["reverse", *sets(train_batch_tokens=3)], "Every pair is longer"),
        (["reverse", *sets(model_d_model=1_000_000)], r"needs about .* GB"),
        (["reverse", "--device", "tpu"], "no device 'tpu'"),
    ],
)
def test_an_impossible_run_is_refused_and_leaves_nothing(home, arguments, message):
    with pytest.raises(LabError, match=message):
        cli("train", *arguments)
    assert not home.exists()
