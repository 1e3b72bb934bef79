"""The live site in Chromium, over loopback, beside PyTorch: `python benchmarks/in_a_browser.py`."""

import base64
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from harness import driving
from playwright.sync_api import sync_playwright
from report import print_table

import attnlab
from attnlab.data.datasets import tatoeba_german
from attnlab.site.serving import site_server

SENTENCES, ROUNDS = 200, 3
TWELVE_WORDS = [
    f"The {who} quickly walked {what} through the small park yesterday."
    for who, what in (("old man", "his dogs"), ("young woman", "her horse"), ("tall boy", "two goats"))
]
FILE_OF = """text => engineLink.ask(
    {view: "test", start: {page: "heads", settings: {text}, whole: false}, event: ["press", "NPZ"]})"""


def timed(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def live(page: Any) -> None:
    page.wait_for_selector("[data-view=page][data-state=live]", timeout=120_000)


def until_live(page: Any, address: str) -> None:
    page.goto(address, wait_until="commit")
    live(page)


def type_sentence(page: Any, text: str) -> None:
    page.get_by_label("Sentence", exact=True).fill(text)
    page.keyboard.press("Enter")
    live(page)


def click_head(page: Any, tile: int) -> float:
    box, before = page.locator(".barlayer .point").nth(tile).bounding_box(), page.url
    started = time.perf_counter()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.wait_for_function("before => location.href !== before", arg=before)
    page.evaluate("new Promise(requestAnimationFrame)")
    return time.perf_counter() - started


def tab_megabytes() -> float:
    """The largest renderer process, which holds the page and its worker, less the pages that it shares."""
    tabs = (each for each in psutil.Process().children(recursive=True) if "--type=renderer" in " ".join(each.cmdline()))
    return max(each.memory_full_info().uss for each in tabs) / 1e6


def agreement(page: Any, model: Any) -> str:
    same, gap = 0, 0.0
    for text, _reference in tatoeba_german()["validation"][:SENTENCES]:
        (path := site.parent / "trace.npz").write_bytes(base64.b64decode(page.evaluate(FILE_OF, text)["content"]))
        there, here = attnlab.load_trace(path), model.trace(text)
        if there.target_tokens == here.target_tokens:
            same += 1
            gap = max(gap, *(np.abs(there.attention(kind) - here.attention(kind)).max() for kind in here.kinds))
    return f"{same} of {SENTENCES} the same, with weights within {gap:.0e}"


def megabytes(*patterns: str) -> str:
    return f"{sum(each.stat().st_size for pattern in patterns for each in site.glob(pattern)) / 1e6:.2f} MB"


with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    site, model = Path(folder, "site"), attnlab.load("en-de", "cpu")
    building = timed(
        lambda: subprocess.run([sys.executable, "-m", "attnlab", "site", site], check=True, capture_output=True)
    )
    server = site_server(site, 0)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address, visits = f"http://127.0.0.1:{server.server_port}/", []
    browser = driving.find_browser(playwright) or sys.exit("This needs Chromium or Chrome on PATH.")
    for _round in range(ROUNDS):
        for context in browser.contexts:
            context.close()
        page = browser.new_context(viewport={"width": 1280, "height": 720}).new_page()
        first = timed(until_live, page, address)
        page.wait_for_timeout(3000)
        page.goto("about:blank")
        visits.append((first, timed(until_live, page, address)))
    page.evaluate("follow('heads.html')")
    live(page)
    sentence = statistics.median(timed(type_sentence, page, each) for each in TWELVE_WORDS)
    in_pytorch = statistics.median(timed(model.trace, each) for each in TWELVE_WORDS)
    page.wait_for_timeout(500)
    click, memory = statistics.median(click_head(page, tile) for tile in range(5)), tab_megabytes()
    engine = (f"engine/{name}-*" for name in ("python", "library", "numpy", "lab", "en-de"))
    rows = [
        ["Sent before the first picture: Play", megabytes("index.html", "assets/lab.js")],
        ["The same for Heads", megabytes("heads.html", "assets/lab.js", "engine/plotly-*")],
        ["Sent until a sentence is live", megabytes("index.html", "assets/lab.js", "assets/worker.js", *engine)],
        [
            "To live: first visit, second",
            ", ".join(f"{statistics.median(each):.1f} s" for each in zip(*visits, strict=True)),
        ],
        ["A new sentence of 12 words", f"{sentence:.2f} s, or {sentence / in_pytorch:.0f}× PyTorch's trace"],
        ["A click on a head", f"{click:.2f} s"],
        ["The tab's memory", f"{memory:.0f} MB"],
        ["Translations, beside PyTorch's", agreement(page, model)],
        ["Building the site", f"{building:.0f} s"],
    ]
print_table(["Measure", "Result"], rows)
