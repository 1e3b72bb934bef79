"""Hub downloads, against a stand-in for a mirror."""

import json
import shutil
import signal
import socket
import ssl
import sys
import threading

import huggingface_hub
import pytest
import transformers as hf
from huggingface_hub import constants

import attnlab
from attnlab.download_faults import explain_failure
from attnlab.subjects.hub import downloading, files
from hub_support import mock_hub
from support import process, wait_for


@pytest.fixture(autouse=True)
def as_a_user_has_it(monkeypatch, tmp_path):
    monkeypatch.delenv("HF_HUB_DISABLE_XET", raising=False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", False)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    huggingface_hub.close_session()  # it reads the proxy's variables once
    yield
    huggingface_hub.close_session()


@pytest.fixture
def served(tiny_hub, tmp_path):
    return shutil.copytree(tiny_hub("gpt2"), tmp_path / "served")


@pytest.fixture
def mirror(served, monkeypatch):
    """The repositories of this process's hub, and the files that were fetched."""
    with mock_hub(repositories := {"lab/tiny": served}) as (address, fetched):
        monkeypatch.setattr(constants, "ENDPOINT", address)
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        yield repositories, fetched


def closed_port():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return free.getsockname()[1]


def test_a_download_states_its_size_avoids_xet_takes_no_code_and_then_works_offline(served, mirror, capsys):
    for unwanted in ("own.py", "pytorch_model.bin"):
        (served / unwanted).touch()
    repositories, fetched = mirror
    output = attnlab.load("hf:lab/tiny").generate("the", 2)
    assert output.startswith("the")
    assert "Downloading lab/tiny: 0 MB" in capsys.readouterr().err
    assert "model.safetensors" in fetched
    assert not {"own.py", "pytorch_model.bin"} & set(fetched)
    repositories.clear()
    assert attnlab.load("hf:lab/tiny").generate("the", 2) == output


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"model_type": "bloom"}, "cannot record"),
        ({"model_type": "resnet"}, "does not read plain text"),
        ({"model_type": "mine", "auto_map": {"AutoConfig": "own.Config"}}, "code of its own"),
        (None, "no tokenizer files"),
    ],
)
def test_a_model_that_would_be_refused_is_refused_before_its_weights(served, mirror, config, cause):
    (served / "config.json").write_text(json.dumps(config)) if config else (served / "tokenizer.json").unlink()
    with pytest.raises(attnlab.LabError, match=cause):
        attnlab.load("hf:lab/tiny")
    assert mirror[1] == ["config.json"]


@pytest.mark.parametrize(("room", "cause"), [("free_host_bytes", "memory is free"), ("free_disk_bytes", "the disk")])
def test_a_model_that_cannot_fit_is_not_downloaded(mirror, monkeypatch, room, cause):
    monkeypatch.setattr(downloading, room, lambda *_: 1000)
    with pytest.raises(attnlab.LabError, match=cause):
        attnlab.load("hf:lab/tiny")
    assert mirror[1] == ["config.json"]


@pytest.mark.parametrize(
    ("obstacle", "advice"),
    [
        (404, "no open model"),
        (429, "too many requests"),
        (503, "HTTP 503"),
        ("offline", "HF_HUB_OFFLINE"),
        ("socks5", "through the proxy"),
        ("socks", "must start with"),
        ("down", "Go online"),
    ],
)
def test_each_failure_has_its_own_advice(mirror, monkeypatch, obstacle, advice):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    if obstacle == "offline":
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    elif obstacle == "down":
        monkeypatch.setattr(constants, "ENDPOINT", f"http://127.0.0.1:{closed_port()}")
    elif isinstance(obstacle, str):
        monkeypatch.setenv("ALL_PROXY", f"{obstacle}://me:secret@127.0.0.1:{closed_port()}")
    else:
        mirror[0]["lab/tiny"] = obstacle
    with pytest.raises(attnlab.LabError, match=advice) as refusal:
        attnlab.load("hf:lab/tiny")
    assert "secret" not in str(refusal.value)
    assert ("Go online" in str(refusal.value)) == (obstacle == "down")


def test_an_untrusted_certificate_is_named():
    (error := ConnectionError()).__cause__ = ssl.SSLCertVerificationError()
    assert "certificate of example.org" in explain_failure(error, "https://example.org/file")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_does_not_wait_for_the_file_and_the_next_try_finishes(served, monkeypatch, home):
    arguments, gate = ("generate", "the", "--tokens", 2, "--model", "hf:lab/tiny"), threading.Event()
    with mock_hub({"lab/tiny": served}, gate) as (address, fetched):
        monkeypatch.setenv("HF_ENDPOINT", address)
        first = process(*arguments, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler))
        wait_for(lambda: "model.safetensors" in fetched)
        first.send_signal(signal.SIGINT)
        assert "Traceback" not in first.communicate(timeout=30)[1]
        assert not files.local_copy("lab/tiny")
        gate.set()
        assert process(*arguments).communicate()[0].startswith("the")
    assert not list(home.rglob("*.incomplete"))


@pytest.mark.parametrize("damage", ["", "a shard", "the end", "tokenizer_config.json"])
def test_a_half_filled_cache_is_not_a_copy(served, tmp_path, damage):
    repository = tmp_path / "cache/models--lab--tiny"
    snapshot = shutil.copytree(served, repository / "snapshots" / ("0" * 40), ignore=shutil.ignore_patterns("model.*"))
    hf.GPT2LMHeadModel.from_pretrained(served).save_pretrained(snapshot, max_shard_size="20kB")
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text("0" * 40)
    shard = sorted(snapshot.glob("*.safetensors"))[-1]
    if damage == "the end":
        shard.write_bytes(shard.read_bytes()[:-9])
    elif damage:
        (shard if damage == "a shard" else snapshot / damage).unlink()
    assert files.local_copy("lab/tiny") == (None if damage else snapshot)


def test_a_copy_that_was_cut_short_is_downloaded_again(served, mirror, home):
    folder = shutil.copytree(served, files.folder_in(home / "data", "lab/tiny"))
    (folder / "model.safetensors").write_bytes((served / "model.safetensors").read_bytes()[:-9])
    assert attnlab.load("hf:lab/tiny").generate("the", 0) == "the"
    assert files.is_whole(folder)
