"""Each accelerator against the CPU. These skip without one."""

import numpy as np
import pytest
import torch

import attnlab
from attnlab.devices import autocast, available_devices, pick_device
from attnlab.model.attention import fused_attention
from attnlab.recipes import load_recipe
from attnlab.saved.metrics import read_rows
from attnlab.training.learner import Learner
from support import cli, sets

pytestmark = pytest.mark.parametrize(
    "device",
    [
        pytest.param(name, marks=pytest.mark.skipif(name not in available_devices(), reason=f"no {name}"))
        for name in ("cuda", "mps")
    ],
)


def test_it_is_the_default_and_cuda_trains_in_bfloat16(device):
    assert attnlab.load("en-de").device.type == device
    ones = torch.ones(2, 2, device=device)
    native = device == "cuda" and torch.cuda.get_device_capability() >= (8, 0)
    with autocast(pick_device()):
        assert (ones @ ones).dtype == (torch.bfloat16 if native else torch.float32)


def test_translations_and_traces_match_the_cpus(device, en_de):
    model, texts = attnlab.load("en-de", device), ["I know that the house is small.", "", "The man is reading a book."]
    assert model.translate(texts) == en_de.translate(texts)
    traces = [each.trace(texts[0], "Ich weiß es.").attention("cross") for each in (model, en_de)]
    np.testing.assert_allclose(*traces, atol=1e-3)


def test_a_fully_masked_row_gives_zeros(device):
    q = torch.ones(1, 1, 2, 8, device=device)
    assert not fused_attention(q, q, q, torch.tensor([[[[True, True], [False, False]]]], device=device), 1.0)[
        0, 0, 1
    ].any()


@pytest.mark.parametrize("optimizer", ["adam", "muon"])
def test_a_run_learns_there_and_resumes_on_the_cpu(device, optimizer, tmp_path):
    cli("train", "reverse", *sets(train_optimizer=optimizer), "--device", device, "--out", tmp_path / "run")
    last = read_rows(tmp_path / "run/metrics.jsonl", "validation")[-1]
    assert last["exact_match"] > 0.9
    cli("resume", tmp_path / "run", "--steps", last["step"] + 2, "--device", "cpu")
    assert attnlab.load(tmp_path / "run", "cpu").translate(["1 2 3 4 5 6"]) == ["6 5 4 3 2 1"]


@pytest.mark.parametrize("compiled", [False, True])
def test_a_step_has_the_cpus_loss_and_never_waits_for_a_cuda_card(device, compiled):
    config, examples = load_recipe("reverse"), [([5, 6, 7], [7, 6, 5]), ([8], [8, 9])] * 8
    on_cpu = Learner(config, torch.device("cpu"))
    learner = Learner(config.changed({"train.compile": compiled and device == "cuda"}), torch.device(device))
    losses = [each.update(each.rank_batch(examples), 1).loss.item() for each in (learner, on_cpu)]
    assert losses[0] == pytest.approx(losses[1], rel=0.02)
    if device == "cuda":
        rank_batch = learner.rank_batch(examples)
        assert rank_batch.parts[0].batch.source.is_pinned()
        torch.cuda.set_sync_debug_mode("error")
        try:
            learner.update(rank_batch, 2)
        finally:
            torch.cuda.set_sync_debug_mode("default")
