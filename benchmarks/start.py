"""From a command to its result, beside another checkout of the lab: `python benchmarks/start.py [CHECKOUT…]`."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import driving
from playwright.sync_api import Browser, sync_playwright
from report import print_table

ROUNDS = 5


def to_a_live_page(checkout: Path, browser: Browser | None) -> float:
    """Until Play is drawn, under the box that takes a sentence. Without a `browser`, the time includes starting one."""
    with tempfile.TemporaryDirectory() as home:
        started = time.perf_counter()
        server = driving.start_app(Path(home), PYTHONPATH=str(checkout / "core"))
        used = browser or driving.find_browser(playwright)
        try:
            page = used.new_page(viewport={"width": 1280, "height": 720})
            page.goto(server.url, wait_until="commit")
            page.wait_for_function("document.querySelector('.st-key-page .ribbons path')?.checkVisibility()")
            return time.perf_counter() - started
        finally:
            driving.stop_app(server)
            (page if browser else used).close()


def to_a_translation(checkout: Path) -> float:
    command, started = [sys.executable, "-m", "attnlab", "translate", "A dog runs."], time.perf_counter()
    variables = driving.environment() | {"PYTHONPATH": str(checkout / "core")}
    subprocess.run(command, env=variables, check=True, capture_output=True)
    return time.perf_counter() - started


checkouts = [Path(__file__).parent.parent, *map(Path, sys.argv[1:])]
with sync_playwright() as playwright:
    running = driving.find_browser(playwright)
    rounds = [
        [(to_a_live_page(each, None), to_a_live_page(each, running), to_a_translation(each)) for each in checkouts]
        for _round in range(ROUNDS)
    ]
rows = [
    [str(checkout), *(f"{statistics.median(each):.2f} s" for each in zip(*times, strict=True))]
    for checkout, times in zip(checkouts, zip(*rounds, strict=True), strict=True)
]
print_table(["Checkout", "A live page", "In a browser that is open", "attnlab translate"], rows)
