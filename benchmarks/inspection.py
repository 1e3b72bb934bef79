"""How soon a click on a head shows its result, and what BERT on 512 tokens costs. It downloads three hub models."""

import os
import statistics
import time

import psutil
from harness import open_lab
from report import print_table

from attnlab.storage import home
from attnlab.subjects.finding import model_folder
from attnlab.subjects.hub.catalogue import BERT, DISTIL_GPT_2, T5

TILES = (0, 1, 2, 5, 6, 7, 10, 11, 15)
LONG_TEXT = "The dog runs home. " * 102  # with BERT's two marks, 512 tokens


def main() -> None:
    for model in (BERT, DISTIL_GPT_2, T5):
        model_folder(model)
    os.environ["ATTNLAB_DATA"] = str(home() / "data")
    waits, views, memory, received = [], {}, [], [0]
    with open_lab() as (lab, server):
        lab.page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: received.append(len(frame))))
        page = lab.open("matters")
        for count, tile in enumerate(TILES, 1):
            place = lab.point_at(page.locator(".st-key-switches .barlayer .point").nth(tile))
            started = time.perf_counter()
            page.mouse.click(*place)
            page.wait_for_function(
                "n => document.querySelector('.answer')?.textContent.includes(`off: ${n}.`)", arg=count
            )
            page.wait_for_selector("[data-test-script-state=notRunning]")
            waits.append(time.perf_counter() - started)
        lab.open("heads", model=BERT)
        actions = {
            "All heads": lambda: lab.type("Sentence", LONG_TEXT),
            "Another layer": lambda: lab.choose("Layer", "5"),
            "Inside a head": lambda: lab.click("Inside a head", "tab"),
        }
        for name, action in actions.items():
            received.clear()
            started = time.perf_counter()
            action()
            views[name] = f"{sum(received) / 1e6:.1f} MB, {time.perf_counter() - started:.1f} s"
        for model in (DISTIL_GPT_2, T5, BERT, DISTIL_GPT_2, T5):
            lab.open("heads", model=model)
            memory.append(psutil.Process(server.process.pid).memory_info().rss / 1e6)
    print_table(
        ["Measure", "Result", "Target"],
        [
            [
                "A click on a head of en-de: median, slowest",
                f"{statistics.median(waits):.2f} s, {max(waits):.2f} s",
                "1 s",
            ],
            *([f"BERT on 512 tokens, sent and waited: {name}", result, "5 MB"] for name, result in views.items()),
            ["Memory after each of five more hub models", ", ".join(f"{each:,.0f}" for each in memory) + " MB", "flat"],
        ],
    )


if __name__ == "__main__":
    main()
