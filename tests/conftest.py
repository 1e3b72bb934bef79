import os
from pathlib import Path

import pytest
import torch
from hypothesis import settings

import attnlab
from support import SMALL_RUN, cli

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")
torch.set_num_threads(1)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own runs."""
    monkeypatch.setenv("ATTNLAB_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def en_de():
    return attnlab.load("en-de", device="cpu")


@pytest.fixture(scope="session")
def finished_run(tmp_path_factory):
    """A folder to read or copy, never to change."""
    root = tmp_path_factory.mktemp("finished")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ATTNLAB_HOME", str(root / "home"))
        cli("train", *SMALL_RUN, "--out", root / "run")
    return root / "run"


@pytest.fixture
def real_data():
    if not Path(os.environ.get("ATTNLAB_DATA", ""), "multi30k").is_dir():
        pytest.skip("ATTNLAB_DATA names no folder with Multi30k and Tatoeba")
