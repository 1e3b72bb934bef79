"""`attnlab doctor` and `attnlab clean`."""

import dataclasses
import json
import shutil
import subprocess
import sys
from types import SimpleNamespace

import filelock
import pytest
import torch

from attnlab.data.uploads import store_upload, uploaded_files
from attnlab.recipes import load_recipe
from attnlab.saved.registry import register
from attnlab.saved.run import Run
from attnlab.upkeep import device_checks, doctor, torch_build
from support import cli, environment


def examined(code=0):
    report = json.loads(cli("doctor", "--json", code=code).stdout)
    assert report["ok"] == (code == 0)
    return report, {each["name"]: each for each in report["checks"]}


def with_nvidia_smi(monkeypatch, answer):
    monkeypatch.setattr(torch_build, "shutil", SimpleNamespace(which=lambda name: name))
    runner = SimpleNamespace(run=lambda *_a, **_o: SimpleNamespace(stdout=answer), SubprocessError=OSError)
    monkeypatch.setattr(torch_build, "subprocess", runner)


def test_the_doctor_reports_real_work_and_what_is_stored(en_de, home, monkeypatch):
    monkeypatch.delenv("ATTNLAB_DATA", raising=False)
    store_upload([("a.tsv", bytes(1500))])
    report, checks = examined()
    assert report["versions"]["torch"].startswith(torch.__version__.partition("+")[0])
    assert [report["devices"]["cpu"]["translation"]] == en_de.translate([device_checks.SENTENCE])
    assert report["home"] == {"folder": str(home), "bytes": 1500, "parts": {"uploads": 1500}}
    assert not report["fetched"]["tinyshakespeare/input.txt"]
    assert "attnlab fetch" in checks["lessons"]["remedy"]
    assert "uploads 1.5 kB" in cli("doctor").stdout


def test_an_old_card_fails_with_its_remedy_until_the_user_does_without_it(old_card, monkeypatch):
    with_nvidia_smi(monkeypatch, "NVIDIA GeForce GTX 1060, 6.1, 560.94\n")
    report, checks = examined(code=1)
    assert "no kernel image" in checks["cuda"]["finding"]
    assert report["device"]["app"] == "cpu"
    assert "ATTNLAB_DEVICE=cpu" in checks["cuda"]["remedy"]
    assert "whl/cu126" in checks["cuda"]["remedy"]
    monkeypatch.setenv("ATTNLAB_DEVICE", "cpu")
    assert examined()[1]["cuda"]["state"] == "advice"


def test_a_card_beside_a_cpu_build_gets_the_command_that_installs_the_right_one(monkeypatch):
    with_nvidia_smi(monkeypatch, "NVIDIA GeForce RTX 4060, 8.9, 581.15\n")
    monkeypatch.setattr(device_checks.devices, "present_devices", lambda: ["cpu"])
    monkeypatch.setattr(torch.version, "cuda", None)
    check = examined()[1]["nvidia"]
    assert "RTX 4060" in check["finding"]
    assert check["remedy"].endswith("whl/cu130")


def test_a_device_must_agree_with_the_cpu_in_every_result():
    on_cpu = device_checks.Trial.on("cpu")
    wrong = [
        {"translation": "Nein."},
        {"attention": on_cpu.attention + 0.01},
        {"attention": on_cpu.attention * float("nan")},
        {"losses": [on_cpu.losses[0] * 2, 0]},
        {"losses": [on_cpu.losses[0], float("nan")]},
    ]
    assert on_cpu.fault(on_cpu) is None
    assert all(dataclasses.replace(on_cpu, **each).fault(on_cpu) for each in wrong)


def test_another_streamlit_and_a_home_that_is_a_file_fail(monkeypatch, home):
    real = doctor._installed
    monkeypatch.setattr(doctor, "_installed", lambda name: "1.99.0" if name == "streamlit" else real(name))
    home.touch()
    checks = examined(code=1)[1]
    assert "pip install" in checks["package streamlit"]["remedy"]
    assert checks["home"]["state"] == "failed"


def test_the_doctor_still_reports_when_torch_cannot_be_imported():
    script = "import sys; sys.modules['torch'] = None; from attnlab.cli.main import main; main()"
    result = subprocess.run([sys.executable, "-c", script, "doctor"], capture_output=True, env=environment())
    assert result.returncode == 1
    assert b"Free memory" in result.stdout
    assert b"Traceback" not in result.stderr


@pytest.fixture
def cluttered(home, tmp_path):
    """A run made elsewhere, and the three folders that nothing needs."""
    used, in_a_lesson, unused = (store_upload([("a.tsv", bytes([each]))]) for each in range(3))
    config = load_recipe("custom").changed({"data.files": uploaded_files(used)})
    register(run := Run.create(tmp_path / "elsewhere", config, "custom", "cpu"))
    run.set_status("stopped")
    spare = [home / "cache" / ("a" * 24), home / "uploads" / unused, home / "data/hub/.a--b.partial"]
    for folder in (*spare, home / "data/hub/a--c", home / "cache/my notes", home / "lessons"):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "file.md").write_text(f"Open: train?upload={in_a_lesson}")
    return run, spare


def test_clean_removes_what_it_lists_and_nothing_else(cluttered, home):
    before = set(home.rglob("*"))
    listed = cli("clean", "--dry-run").stdout
    assert set(home.rglob("*")) == before
    assert cli("clean").stdout == listed
    assert "upload (a.tsv)" in listed
    assert [line.split(": ", 1)[1] for line in listed.splitlines()] == list(map(str, cluttered[1]))
    assert set(home.rglob("*")) == {each for each in before if not any(map(each.is_relative_to, cluttered[1]))}


def test_clean_keeps_what_is_in_use_or_may_be(cluttered):
    run, (cache, upload, download) = cluttered
    with run.owned(), filelock.FileLock(download.with_suffix(".lock")):
        run.set_status("running")
        assert cli("clean", "--dry-run").stdout.splitlines()[0].endswith(str(upload))
        assert cli("clean", "--dry-run").stdout.count("\n") == 1
    shutil.move(run.folder, run.folder.with_name("unplugged"))
    assert "Uploads stay" in cli("clean").stderr
    assert upload.exists()
    assert not cache.exists()
