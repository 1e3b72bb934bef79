"""The real app in a real browser, for the benchmarks that need one."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright

sys.path.append(str(Path(__file__).parent.parent / "tests"))
driving = import_module("driving")


@contextmanager
def open_lab() -> Iterator[tuple[Any, Any]]:
    """A tab and its server, with no runs yet."""
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        browser = driving.find_browser(playwright) or sys.exit("This needs Chromium or Chrome on PATH.")
        server = driving.start_app(Path(home))
        try:
            yield driving.Lab(browser.new_context(viewport={"width": 1280, "height": 720}), server.url), server
        finally:
            driving.stop_app(server)
