"""Two CPU ranks on loopback, started by the real torchrun."""

import socket
import subprocess
import sys

import psutil
import pytest
import torch

from attnlab.saved.metrics import read_rows
from attnlab.saved.registry import list_runs
from attnlab.saved.run import Run
from support import SMALL_RUN, cli, environment, last_weights, sets, wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the tests name Linux's loopback interface")
EVERY_STEP = sets(train_log_every=1, train_average=1)


@pytest.fixture
def torchrun():
    started = []

    def start(*arguments):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        launcher = ["torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
        command = [sys.executable, "-m", *launcher, "-m", "attnlab", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        started.append(subprocess.Popen(command, env={**environment(), "GLOO_SOCKET_IFNAME": "lo"}, **pipes))
        return started[-1]

    yield start
    for each in started:
        each.terminate()  # torchrun ends its ranks


def finished(launcher):
    output, messages = launcher.communicate(timeout=180)
    assert launcher.returncode == 0, messages
    return output


def assert_same_model(first, second):
    # A key's bias cancels in the softmax, so its gradient is rounding error, which Adam scales up.
    weights = (
        {name: each for name, each in last_weights(run).items() if "w_k.bias" not in name} for run in (first, second)
    )
    torch.testing.assert_close(*weights, atol=2e-4, rtol=0)
    for name in ("loss", "gradient_norm"):
        mine, theirs = ([row[name] for row in read_rows(run / "metrics.jsonl", "train")] for run in (first, second))
        assert mine == pytest.approx(theirs, rel=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        # Sentences of all lengths, so that the ranks hold unequal numbers of tokens. Some batches hold only one.
        sets(model_dropout=0, train_batch_tokens=16),
        sets(model_dropout=0.1, train_accumulate=4, train_optimizer="muon", train_consistency=1),
    ],
    ids=["one part", "dropout in four parts"],
)
def test_two_ranks_give_the_model_of_one_process(tmp_path, torchrun, settings):
    launcher = torchrun("train", *SMALL_RUN, *EVERY_STEP, *settings)
    cli("train", *SMALL_RUN, *EVERY_STEP, *settings, "--out", tmp_path / "alone")
    (folder,) = finished(launcher).splitlines()
    assert {str(run.folder) for run in list_runs()[0].values()} == {folder, str(tmp_path / "alone")}
    assert_same_model(tmp_path / folder, tmp_path / "alone")


@pytest.mark.slow
def test_a_mistake_is_said_once(torchrun):
    messages = torchrun("train", "reverse", *sets(train_step=4)).communicate(timeout=180)[1]
    assert [line[:26] for line in messages.splitlines() if line.startswith("Error: ")] == ["Error: There is no setting"]


@pytest.mark.slow
def test_a_run_resumes_after_one_rank_is_killed(tmp_path, torchrun):
    arguments = [*SMALL_RUN, *EVERY_STEP, *sets(train_steps=120, train_accumulate=2, train_validate_every=60)]
    folder = tmp_path / "run"
    launcher = torchrun("train", *arguments, "--out", folder)
    wait_for(lambda: len(read_rows(folder / "metrics.jsonl", "train")) > 12)
    next(each for each in psutil.Process(launcher.pid).children() if each.environ()["RANK"] == "1").kill()
    launcher.communicate(timeout=180)
    assert launcher.returncode
    assert Run(folder).status().state == "interrupted"
    launcher = torchrun("resume", folder)
    cli("train", *arguments, "--out", tmp_path / "alone")
    finished(launcher)
    assert_same_model(folder, tmp_path / "alone")
