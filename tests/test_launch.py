"""The set-up's choice of PyTorch, against an index on loopback that holds empty wheels."""

import os
import runpy
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from attnlab.upkeep.torch_build import Card, torch_build
from support import ROOT

install_torch = runpy.run_path(ROOT / "app/launch.py")["install_torch"]


@pytest.mark.parametrize(
    ("card", "build"),
    [
        (None, "cpu"),
        (Card("RTX 4060", 8.9, 581), "cu130"),
        (Card("RTX 4060", 8.9, 560), "cu126"),
        (Card("GTX 1060", 6.1, 581), "cu126"),
        (Card("RTX 5070", 12.0, 572), "cu130"),
    ],
)
def test_the_build_suits_the_card_and_its_driver(card, build):
    assert torch_build(card)[1] == f"https://download.pytorch.org/whl/{build}"


@pytest.fixture
def index(tmp_path, monkeypatch):
    for build in ("cpu", "cu126", "cu130"):
        (folder := tmp_path / "whl" / build / "torch").mkdir(parents=True)
        with zipfile.ZipFile(folder / f"torch-2.13.0+{build}-py3-none-any.whl", "w") as wheel:
            about = f"torch-2.13.0+{build}.dist-info"
            wheel.writestr(f"{about}/METADATA", f"Metadata-Version: 2.1\nName: torch\nVersion: 2.13.0+{build}\n")
            wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            wheel.writestr(f"{about}/RECORD", "")
    for name in (each for each in list(os.environ) if each.startswith("PIP_") or each.lower().endswith("_proxy")):
        monkeypatch.delenv(name)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings = {"PIP_CONFIG_FILE": os.devnull, "PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_NO_CACHE_DIR": "1"}
        for name, value in {**settings, "ATTNLAB_TORCH_INDEX": f"http://127.0.0.1:{server.server_port}/whl/"}.items():
            monkeypatch.setenv(name, value)
        yield server
        server.shutdown()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="its nvidia-smi is a shell script")
def test_pip_gets_that_build_and_keeps_it_and_an_index_that_is_down_stops_nothing(index, tmp_path, monkeypatch, capfd):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    python = tmp_path / "env/bin/python"
    monkeypatch.setenv("PATH", str(tmp_path))

    def installed(card, afresh=True):
        if afresh:
            subprocess.run([python, "-m", "pip", "uninstall", "-qy", "torch"], check=True)
        (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\necho '{card}'" if card else "#!/bin/sh\nexit 9")
        (tmp_path / "nvidia-smi").chmod(0o755)
        install_torch(python)
        return [each.stem for each in tmp_path.glob("env/lib/*/site-packages/torch-*")]

    assert installed(None) == installed("RTX 4060, 8.9, 581.15", afresh=False) == ["torch-2.13.0+cpu"]
    assert installed("RTX 4060, 8.9, 581.15") == ["torch-2.13.0+cu130"]
    assert installed("GTX 1060, 6.1, 560.35.03") == ["torch-2.13.0+cu126"]
    index.shutdown()
    index.server_close()
    assert installed(None) == []
    assert "pip's default build is used" in capfd.readouterr().err
