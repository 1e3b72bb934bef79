"""What other machines' devices need, each tested against a stand-in."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import attnlab
from attnlab import devices, resources
from attnlab.analysis import cost
from attnlab.decoding.beam import beam_search
from attnlab.decoding.hypotheses import FREE
from attnlab.experiments import layer_costs
from attnlab.model.baselines.recurrent import RecurrentLayer
from attnlab.recipes import load_recipe
from attnlab.saved.run import Run
from attnlab.training import feasibility
from attnlab.training.learner import Learner
from support import SMALL_RUN, cli, sets

CPU, CUDA, MPS = map(torch.device, ("cpu", "cuda", "mps"))


def test_a_card_that_cannot_run_a_kernel_is_passed_over_with_a_note(old_card, caplog):
    assert attnlab.load("en-de").device == CPU
    assert devices.available_devices() == ["cpu"]
    assert "'cuda' does not work (CUDA error: no kernel image" in caplog.text
    assert "attnlab doctor" in caplog.text
    with pytest.raises(attnlab.LabError, match="no kernel image"):
        devices.pick_device("cuda")


def test_attnlab_device_chooses_unless_the_caller_does(old_card, monkeypatch):
    monkeypatch.setenv("ATTNLAB_DEVICE", " CPU ")
    assert devices.pick_device() == CPU
    assert devices.fallback_note() is None
    monkeypatch.setenv("ATTNLAB_DEVICE", "tpu")
    assert devices.pick_device("cpu") == CPU
    with pytest.raises(attnlab.LabError, match="ATTNLAB_DEVICE: This machine has no device 'tpu'"):
        devices.pick_device()


@pytest.mark.parametrize(("best", "served"), [(CUDA, CUDA), (MPS, CPU)])
def test_the_app_keeps_its_models_off_apples_gpu_and_a_card_has_no_cudnn_attention(monkeypatch, best, served):
    monkeypatch.setattr(devices, "present_devices", lambda: [best.type, "cpu"])
    monkeypatch.setattr(devices, "fault_of", lambda _name: None)
    torch.backends.cuda.enable_cudnn_sdp(True)
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", True)
    assert (devices.pick_device(), devices.serving_device()) == (best, served)
    assert torch.backends.cuda.cudnn_sdp_enabled() == torch.backends.cudnn.allow_tf32 == (best == MPS)


def test_one_thread_at_a_time_touches_a_device_that_needs_it(en_de, tiny_hub, monkeypatch):
    writer, gpt, passes = attnlab.load("shakespeare", "cpu"), attnlab.load(tiny_hub("gpt2"), "cpu"), []
    monkeypatch.setattr(devices, "_LOCKS", {"cpu": (lock := threading.RLock())})
    calls = [
        lambda: en_de.translate(["A dog."], ablate=[("cross", 0, 0)]),
        lambda: en_de.trace("A dog."),
        lambda: writer.generate("To be", 3),
        lambda: gpt.generate("the", 3),
        lambda: feasibility.estimated_seconds(load_recipe("reverse").changed({"model.d_ff": 19}), CPU),
    ]
    watching = torch.nn.modules.module.register_module_forward_pre_hook(lambda *_: passes.append(lock._is_owned()))
    with watching, ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda call: call(), calls))
    assert passes
    assert all(passes)


def test_apples_cache_is_emptied_only_when_it_has_grown(monkeypatch):
    held = [200]
    monkeypatch.setattr(torch.mps, "driver_allocated_memory", lambda: held[-1])
    monkeypatch.setattr(torch.mps, "current_allocated_memory", lambda: 100)
    monkeypatch.setattr(torch.mps, "recommended_max_memory", lambda: 1000)
    monkeypatch.setattr(torch.mps, "empty_cache", lambda: held.append(100))
    monkeypatch.setattr("attnlab.training.learner.trim_cache", lambda _device: devices.trim_cache(MPS))
    learner = Learner(load_recipe("reverse"), CPU)
    for step in (1, 2):
        learner.update(learner.rank_batch([([5], [5])]), step)
        held.append(400)
    assert held == [200, 400, 100, 400]


def test_decoding_is_float32_even_where_training_is_not(en_de, monkeypatch):
    monkeypatch.setattr(devices, "compute_dtype", lambda *_: torch.bfloat16)
    seen = []

    def spy(model, *arguments, **options):
        seen.append((type(model), torch.is_autocast_enabled("cpu")))
        return beam_search(model, *arguments, **options)

    monkeypatch.setattr("attnlab.subjects.translator.beam_search", spy)
    monkeypatch.setattr(en_de, "shortcut", None)  # as on a GPU
    in_the_tree = en_de.watched("A dog.", 4, en_de.length_penalty, FREE, lambda _turn: None)
    assert en_de.translate(["A dog."]) == [en_de.decode(in_the_tree.tokens)]
    assert seen[0] == seen[1]
    assert not seen[0][1]


def test_the_measured_lstm_stays_within_cudnns_limit_and_computes_the_same(monkeypatch):
    x, lengths = torch.randn(1, 64, layer_costs.WIDTH), []
    torch.manual_seed(0)
    whole = RecurrentLayer("lstm", layer_costs.WIDTH, layer_costs.WIDTH)(x)[0]
    torch.manual_seed(0)
    forward = layer_costs.layer("recurrent", CPU)
    torch.testing.assert_close(forward(x), whole)
    monkeypatch.setattr(
        RecurrentLayer, "forward", lambda _self, part, _memory: (lengths.append(part.size(1)) or part, 0)
    )
    forward(torch.empty(1, 2**17, 1))
    assert max(lengths) <= 65_535
    assert sum(lengths) == 2**17


@pytest.mark.parametrize(
    ("card", "host", "disk", "refusal"),
    [(7.5, 12, 60, None), (5, 12, 60, "memory to train"), (7.5, 4, 60, "main memory"), (7.5, 12, 50, "the disk")],
)
def test_big_fits_an_8_gb_card_if_the_host_and_the_disk_have_room(monkeypatch, card, host, disk, refusal):
    for name, free in (("free_bytes", card), ("free_host_bytes", host), ("free_disk_bytes", disk)):
        monkeypatch.setattr(feasibility, name, lambda *_, free=free: free * 1e9)
    if not refusal:
        return feasibility.refuse_impossible(load_recipe("big"), CUDA)
    with pytest.raises(attnlab.LabError, match=refusal):
        feasibility.refuse_impossible(load_recipe("big"), CUDA)


def test_the_disk_estimate_is_what_a_run_keeps_and_one_checkpoint_more(tmp_path):
    cli("train", *SMALL_RUN, *sets(train_optimizer="adam", model_d_model=64, train_average=3), "--out", tmp_path / "a")
    config = Run(tmp_path / "a").config.changed({"model.vocab_size": 15})
    assert cost.disk_bytes(config) == pytest.approx(resources.bytes_in(tmp_path / "a/checkpoints") * 4 / 3, rel=0.05)


@pytest.mark.parametrize(
    ("line", "folder", "names"),
    [
        ("0::/job/step", "job", ("memory.max", "memory.current", "inactive_file")),
        ("4:memory:/docker/a", "memory", ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file")),
    ],
)
def test_a_containers_limit_counts_and_its_cached_files_do_not(tmp_path, monkeypatch, line, folder, names):
    (tmp_path / folder / "step").mkdir(parents=True)
    (tmp_path / folder / "step" / names[0]).write_text("max\n")
    for name, text in {names[0]: "2000\n", names[1]: "1500\n", "memory.stat": f"anon 9\n{names[2]} 300\n"}.items():
        (tmp_path / folder / name).write_text(text)
    (tmp_path / "own").write_text(f"5:cpu:/\n{line}\n")
    monkeypatch.setattr(resources, "CGROUPS", tmp_path)
    monkeypatch.setattr(resources, "OWN_CGROUPS", tmp_path / "own")
    assert resources.free_host_bytes() == 800


def test_the_memory_estimate_counts_the_corpus_and_bfloat16_on_a_cpu(tmp_path, monkeypatch):
    with (tmp_path / "a.txt").open("wb") as file:
        file.truncate(10**8)
    small = load_recipe("shakespeare")
    monkeypatch.setattr(feasibility, "free_host_bytes", lambda: 2 * 10**9)
    feasibility.refuse_impossible(small, CPU)
    for change in ({"data.files": [str(tmp_path / "a.txt")]}, {"train.precision": "bfloat16"}):
        with pytest.raises(attnlab.LabError, match="GB of memory to train"):
            feasibility.refuse_impossible(small.changed(change), CPU)
