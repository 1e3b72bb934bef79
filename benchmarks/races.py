"""How long `attnlab experiment` takes for each race, on a seed that was neither tuned on nor recorded."""

import json
import subprocess
import sys
import time

from report import print_table

from attnlab.experiments.races import EXPERIMENTS

SEED = 101


def timed(name: str) -> list[str]:
    command = [sys.executable, "-m", "attnlab", "experiment", name, "--seed", str(SEED), "--json"]
    started = time.perf_counter()
    result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return [f"`{name}`", f"{time.perf_counter() - started:.0f} s", f"{result['gap']:.2f}"]


if __name__ == "__main__":
    print_table(["Race", "Time", "Gap"], [timed(name) for name in EXPERIMENTS])
