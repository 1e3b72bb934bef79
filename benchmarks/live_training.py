"""How fast each toy preset learns, what recording costs beside bare updates, and how soon the first point shows."""

import re
import statistics
import tempfile
import time
from pathlib import Path

from harness import open_lab
from report import print_table

from attnlab.analysis.progress import Progress
from attnlab.data.tasks import TASKS
from attnlab.recipes import load_recipe
from attnlab.saved.run import Run
from attnlab.training.listeners import Listener
from attnlab.training.preparation import prepare
from attnlab.training.session import train
from attnlab.views.run_words import task_names

SEEDS = (101, 102, 103)  # the recipes were tuned on seed 1


def trained(task: str, seed: int) -> tuple[Progress, float]:
    """Also the time spent on anything but updates, as a share of the updates' time."""
    config = load_recipe(task).changed({"train.seed": seed})
    prepared = prepare(config)
    with tempfile.TemporaryDirectory() as folder:
        run = Run.create(Path(folder), config, task, "cpu")
        with run.owned():
            train(run, Listener(), prepared=prepared)
        progress = Progress.of(run)
    batches, updating, step = prepared.batches.starting_at((0, 0)), 0.0, 0
    for row in progress.train:
        tokens = sum(len(target) + 1 for _ in range(row["step"] - step) for _source, target in next(batches)[0])
        updating, step = updating + tokens / row["tokens_per_second"], row["step"]
    return progress, progress.validation[-1]["seconds"] / updating - 1


def task_row(task: str) -> list[str]:
    goal = 0.95 if task == "reverse" else 0.9
    runs, shares = zip(*(trained(task, seed) for seed in SEEDS), strict=True)
    reached = [
        next((f"{row['seconds']:.0f}" for row in run.validation if row["exact_match"] >= goal), "never") for run in runs
    ]
    return [
        f"`{task}`",
        f"{goal:.0%} after {', '.join(reached)} s",
        ", ".join(f"{run.score():.0%}" for run in runs),
        f"{statistics.median(run.validation[-1]['seconds'] for run in runs):.0f} s",
        f"{statistics.median(shares):.1%}",
    ]


def first_point_seconds() -> float:
    with open_lab() as (lab, _server):
        page = lab.open("train")
        started = time.perf_counter()
        page.get_by_role("button", name=re.compile("Start$")).click()
        page.wait_for_function(
            "document.querySelector('.st-key-run_header')?.innerText.includes('Running')"
            " && document.querySelector('.st-key-curves .lab-plot')?.data?.[0].x.length"
        )
        waited = time.perf_counter() - started
        page.get_by_role("button", name="Train longer").first.wait_for(timeout=120_000)
        print(f"From Start to the end of the run, watched in a browser: {time.perf_counter() - started:.0f} s")
    return waited


if __name__ == "__main__":
    rows = [task_row(task) for task in task_names() if task in TASKS]  # the Train page's
    print_table(["Recipe", "Exact match", "At the end", "Whole run", "Recording"], rows)
    print(f"\nFrom Start to the first point on screen: {first_point_seconds():.1f} s (target: 5 s)")
