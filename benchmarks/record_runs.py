"""Record the runs that pages open on: `python benchmarks/record_runs.py [NAME…]`, on an idle machine."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from attnlab.saved.run import LOCK_FILE
from attnlab.storage import bundled
from attnlab.views.run_words import task_names

RUNS = {recipe: [recipe] for recipe in task_names()}
RUNS["reverse-equation-3"] = [
    "reverse",
    "--set=train.schedule=paper",
    "--set=train.rate=none",
    "--set=train.warmup=400",
    "--set=train.steps=2000",
    "--set=train.log_every=40",
    "--set=train.validate_every=200",
]
RUNS["parse"] = ["parse"]
RUNS["mamba"] = ["mamba"]
RUNS["experts"] = ["experts", "--set=train.balance=0"]
RUNS["experts-balanced"] = ["experts"]

for name in sys.argv[1:] or RUNS:
    with tempfile.TemporaryDirectory() as home:
        run, recorded = Path(home, name), bundled("pretrained") / "recorded" / name
        command = [sys.executable, "-m", "attnlab", "train", *RUNS[name], "--device", "cpu", "--out", str(run)]
        subprocess.run(command, env={**os.environ, "ATTNLAB_HOME": home}, check=True)
        shutil.rmtree(recorded, ignore_errors=True)
        shutil.copytree(run, recorded, ignore=shutil.ignore_patterns("checkpoints", LOCK_FILE))
