import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from attnlab.saved.registry import list_runs
from driving import Lab, find_browser, start_app, stop_app
from support import HUB_HOME, workers

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def driver():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="session")
def browser(driver):
    if not (launched := find_browser(driver)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium or Chrome on PATH")
    yield launched
    launched.close()


@pytest.fixture(scope="session")
def profile(driver, browser, tmp_path_factory):
    with find_browser(driver, tmp_path_factory.mktemp("profile"), viewport={"width": 1280, "height": 720}) as context:
        yield context


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    home = tmp_path_factory.mktemp("app")
    started = start_app(home)
    (home / "data").mkdir()
    (HUB_HOME / "data/hub").mkdir(parents=True, exist_ok=True)
    (home / "data/hub").symlink_to(HUB_HOME / "data/hub")
    yield started
    stop_app(started)


@pytest.fixture
def lab(profile, server):
    """Every test also proves that the page needs no network and raises no error."""
    opened = Lab(profile, server.url)
    yield opened
    exceptions = opened.page.get_by_test_id("stException").all_inner_texts()
    stored = {"origin": server.url, "storageTypes": "cookies,local_storage"}
    profile.new_cdp_session(opened.page).send("Storage.clearDataForOrigin", stored)
    for page in profile.pages[1:]:  # the browser ends with its first
        page.close()
    assert (opened.blocked, opened.errors, exceptions) == ([], [], [])


@pytest.fixture(autouse=True)
def runs(server, monkeypatch, home):
    """The app's runs, emptied after each test."""
    monkeypatch.setenv("ATTNLAB_HOME", str(server.home))
    yield lambda: list(list_runs()[0].values())
    for worker in workers(server.home):
        worker.kill()
        worker.wait()
    shutil.rmtree(server.home / "runs", ignore_errors=True)
