"""Training and racing from Python, with a user's own parts."""

import signal

import numpy as np
import pytest
import torch
from torch import nn

import attnlab
from attnlab import LabError
from support import cli

TINY = {"train.steps": 6, "train.batch_tokens": 100, "train.validation_pairs": 4, "model.d_model": 16, "model.d_ff": 16}


def sigmoid(q, k, v, mask):
    return ((q @ k.mT / q.size(-1) ** 0.5).sigmoid() * mask) @ v


def softmax(q, k, v, mask):
    return (q @ k.mT / q.size(-1) ** 0.5).masked_fill(~mask, -torch.inf).softmax(-1) @ v


PARTS = {
    "attention": sigmoid,
    "positions": lambda d_model: nn.Embedding(99, d_model),
    "feed_forward": lambda config: nn.Sequential(
        nn.Linear(config.d_model, config.d_model, bias=False), nn.Dropout(0.3)
    ),
    "norm": nn.RMSNorm,
}


def test_own_parts_run_in_training_in_decoding_and_in_traces(tmp_path):
    torch.set_flush_denormal(False)  # a command that ran in this process may have set it
    state = torch.get_rng_state(), torch.get_num_threads(), signal.getsignal(signal.SIGINT)
    run = attnlab.train("reverse", TINY | {"train.threads": 2}, parts=PARTS, out=tmp_path / "run")
    assert torch.equal(state[0], torch.get_rng_state())
    assert state[1:] == (torch.get_num_threads(), signal.getsignal(signal.SIGINT))
    assert (torch.tensor(1e-39) * 1).item() > 0  # denormal numbers are not flushed
    assert (run.state, run.metrics[-1]["step"]) == ("finished", 6)

    calls = []
    model = attnlab.load(run.folder, parts=PARTS | {"attention": lambda *given: calls.append(1) or sigmoid(*given)})
    assert model.translate(["1 2 3"]) == run.model.translate(["1 2 3"])
    assert len(calls) > 3
    trace = model.trace("1 2 3", record=["q", "k"])
    q, k = (torch.tensor(trace[attnlab.Site("encoder", 0, "self", name)]) for name in "qk")
    np.testing.assert_allclose(trace.attention("encoder")[0], (q @ k.mT / q.size(-1) ** 0.5).sigmoid(), atol=1e-6)
    assert attnlab.show("heads", model=model, text="1 2 3", view="inside").findings

    for opening in (lambda: attnlab.load(run.folder), lambda: cli("resume", run.folder, "--steps", 9)):
        with pytest.raises(LabError, match=r"stores no code.*parts="):
            opening()
    with pytest.raises(LabError, match="do not fit these parts"):
        attnlab.load(run.folder, parts=PARTS | {"norm": nn.LayerNorm})


def test_equation_1_as_an_own_part_trains_as_the_papers_does():
    own, papers = (attnlab.train("reverse", TINY, parts=each).metrics[-1] for each in ({"attention": softmax}, None))
    assert own["loss"] == pytest.approx(papers["loss"], abs=1e-4)


class ByLength(nn.Module):
    def forward(self, x):
        return x.square() / x.size(1)


@pytest.mark.parametrize(
    ("parts", "said"),
    [
        ({"attention": lambda q, k, v, mask: (q @ k.mT).softmax(-1) @ v}, "position 2 sees position 3"),
        ({"attention": lambda q, k, v, mask: sigmoid(q, k, v, mask) / k.size(2)}, "cache must.*Padding must"),
        ({"attention": lambda q, k, v, mask: sigmoid(q, k, v, mask) * torch.rand(())}, "Recording must"),
        ({"attention": lambda q, k, v, mask: q @ k.mT}, "a tensor of shape"),
        ({"feed_forward": ByLength}, "cache must"),
        ({"norm": lambda x: x}, "makes a module"),
        ({"atention": sigmoid}, "parts.attention"),
        ({"attention": 3}, "must be a dictionary"),
    ],
)
def test_a_fault_is_named_before_anything_is_written(tmp_path, parts, said):
    with pytest.raises(LabError, match=said):
        attnlab.train("reverse", TINY, parts=parts, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_an_interrupt_stops_it_and_a_resume_ends_with_the_same_weights(tmp_path):
    calls = []

    def interrupting(q, k, v, mask):
        calls.append(q.requires_grad)
        if q.requires_grad and sum(calls) == 13:
            signal.raise_signal(signal.SIGINT)
        return sigmoid(q, k, v, mask)

    stopped = attnlab.train("reverse", TINY, parts={"attention": interrupting}, out=tmp_path / "run")
    assert stopped.state == "stopped"
    resumed, whole = (
        attnlab.train("reverse", TINY, parts={"attention": sigmoid}, out=tmp_path / name) for name in ("run", "whole")
    )
    assert all(map(torch.equal, resumed.model.module.parameters(), whole.model.module.parameters()))
    assert resumed.resume(8).metrics[-1]["step"] == 8


def test_a_race_follows_the_claims_rule():
    settings = TINY | {"train.steps": 12, "train.warmup": 0}
    arms = {"paper": {}, "<b>frozen": {"train.rate": 0.0}, "same": {"parts": {"attention": softmax}}}
    race = attnlab.race("induction", arms, settings=settings)
    assert set(race.verdicts.values()) == {"undertrained"}
    for row, runs in zip(race.table, race.runs.values(), strict=True):
        assert row["seeds"] == [each.validation[-1]["repeats"] for each in runs]
    curve = race.curves["paper"]["loss"]
    assert (curve["low"] < curve["mean"]).all()
    assert "<b>frozen" not in race._repr_html_()
    for runs, scores in zip(race.runs.values(), ([0.9, 0.95, 1], [0.1, 0.7, 0.8], [0.95, 0.9, 0.97]), strict=True):
        for run, score in zip(runs, scores, strict=True):
            run.validation[-1]["repeats"] = score
    assert race.verdicts == {"<b>frozen": "worse", "same": "level"}
    with pytest.raises(LabError, match="differ in their data"):
        attnlab.race("reverse", {"a": {}, "b": {"data.name": "sort"}})


@pytest.mark.slow
def test_the_circuit_needs_two_layers():
    last = attnlab.train("induction", {"model.layers": 1, "train.steps": 600, "train.validate_every": 600}).metrics[-1]
    assert last["repeats"] < 0.4
