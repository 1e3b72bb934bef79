import errno
import functools
import os
import socket
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = "1"  # first: threads that wait for a core spin, here and in every kernel and run

import pytest
import torch
from hypothesis import settings
from threadpoolctl import threadpool_limits

import attnlab
from attnlab import devices
from attnlab.subjects.hub import downloading, files
from support import HUB_HOME, SMALL_RUN, cli

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")
torch.set_num_threads(1)
threadpool_limits(1)  # a plugin may have imported NumPy already


def pytest_collection_modifyitems(items):
    """Whatever needs a browser, a download or a whole data set is slow without being marked."""
    for item in items:
        if {"browser", "real_hub", "real_data"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own runs."""
    monkeypatch.setenv("ATTNLAB_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("ATTNLAB_DEVICE", raising=False)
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
def old_card(monkeypatch):
    """A card that PyTorch reports, but has no kernels for."""

    def ones(*shape, device=None, real=torch.ones, **options):
        if str(device).startswith("cuda"):
            raise RuntimeError("CUDA error: no kernel image is available for execution on the device\nand more")
        return real(*shape, device=device, **options)

    monkeypatch.setattr(devices, "present_devices", lambda: ["cuda", "cpu"])
    monkeypatch.setattr(torch, "ones", ones)
    devices.fault_of.cache_clear()
    devices._warn_once.cache_clear()
    yield
    devices.fault_of.cache_clear()


@pytest.fixture
def real_data():
    if not Path(os.environ.get("ATTNLAB_DATA", ""), "multi30k").is_dir():
        pytest.skip("ATTNLAB_DATA names no folder with Multi30k and Tatoeba")


@pytest.fixture(scope="session")
def tiny_hub(tmp_path_factory):
    """Gives a folder with a small, random model of a family, as `transformers` saves one."""
    from hub_support import save_tiny

    return functools.cache(lambda family: save_tiny(family, tmp_path_factory.mktemp(family)))


def is_offline(error):
    """Only a failed connection. A refusal by the hub, or a fault of the downloader, must fail the test."""
    return error is not None and (
        isinstance(error, socket.gaierror | ConnectionError | TimeoutError)
        or getattr(error, "errno", None) == errno.ENETUNREACH
        or is_offline(error.__cause__ or error.__context__)
    )


@pytest.fixture(scope="session")
def real_hub():
    """Gives the folder of a real model, downloaded once into the user's cache. Offline, the test is skipped."""

    def fetched(model):
        name = files.hub_name(model)
        try:
            if not (folder := files.folder_in(HUB_HOME / "data", name)).exists():
                downloading.download(name, downloading.download_sizes(name), root=HUB_HOME / "data")
        except attnlab.LabError as error:
            if not is_offline(error):
                raise
            pytest.skip(str(error))
        return folder

    return fetched
