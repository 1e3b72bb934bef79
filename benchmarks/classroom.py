"""A full room on loopback, while one run trains: thirty send a sentence at once, and then 120 arrive."""

import asyncio
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from harness import driving
from report import print_table

import attnlab

crowd = import_module("crowd")
AT_ONCE, ROUNDS, ARRIVING, ARRIVAL_SECONDS = 30, 10, 120, 10


def _waits(answers: list[Any]) -> str:
    seconds = [each.seconds for each in answers]
    return f"{np.median(seconds):.2f} s, {np.percentile(seconds, 95):.2f} s"


async def lesson(port: int, processes: list[psutil.Process]) -> list[list[str]]:
    model = attnlab.load("en-de", "cpu")
    asked = iter([(text, model.translate([text])[0]) for text in crowd.SENTENCES])  # each alone, and no two alike

    def memory() -> str:
        return f"{sum(each.memory_info().rss for each in processes) / 1e6:,.0f} MB"

    seated, rounds, sizes = [crowd.Visitor(port) for _visitor in range(AT_ONCE)], [], []
    for _round in range(ROUNDS + 1):  # the first only opens the page
        rounds.append(await asyncio.gather(*(each.ask(*next(asked)) for each in seated)))
        sizes.append(memory())
        await asyncio.sleep(5 if len(rounds) == 1 else 0)  # they read it, and PyTorch loads
    await asyncio.gather(*(each.leave() for each in seated))
    late = [crowd.Visitor(port) for _visitor in range(ARRIVING)]
    moments = np.random.default_rng(0).uniform(0, ARRIVAL_SECONDS, ARRIVING)
    arrivals = await asyncio.gather(*(each.ask(*next(asked), at) for each, at in zip(late, moments, strict=True)))
    everything = [answer for each in (*rounds, arrivals) for answer in each]
    faults = [each.fault for each in everything if each.fault]
    print(*faults, sep="\n", file=sys.stderr)
    return [
        ["Errors, or someone else's result", f"{len(faults)} of {len(everything)}", "0"],
        ["Thirty at once: median, 95th percentile", _waits([answer for each in rounds[1:] for answer in each]), "1 s"],
        ["Server and run: after round 1, round 10", f"{sizes[1]}, {sizes[-1]}", "flat"],
        ["120 over ten seconds: median, 95th percentile", _waits(arrivals), "3 s"],
        ["Server and run, with those 120", memory(), "2,000 MB"],
    ]


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        server = driving.start_app(Path(home), options=["--classroom", "--server.address", "127.0.0.1"])
        command = [
            sys.executable,
            "-m",
            "attnlab",
            "train",
            "reverse",
            "--set",
            "train.steps=100000",
            "--device",
            "cpu",
        ]
        run = subprocess.Popen(command, env={**driving.environment(), "ATTNLAB_HOME": home}, stderr=subprocess.DEVNULL)
        psutil.Process(run.pid).nice(5)  # as the app's own runs do
        try:
            rows = asyncio.run(lesson(server.port, [psutil.Process(each.pid) for each in (server.process, run)]))
            assert run.poll() is None, "the run ended early"
        finally:
            run.kill()
            run.wait()
            driving.stop_app(server)
    print_table(["Measure", "Result", "Target"], rows)


if __name__ == "__main__":
    main()
