"""Record the results that the race pages open on: `python benchmarks/record_races.py [EXPERIMENT…]`."""

import dataclasses
import json
import platform
import sys

import torch

from attnlab.experiments.races import EXPERIMENTS
from attnlab.experiments.results import FORMAT, VERSION, summary
from attnlab.experiments.runner import run_race
from attnlab.storage import bundled, write_atomically
from attnlab.training.fast.tuning import tune_process

SEEDS = range(1, 6)

tune_process()
for name in sys.argv[1:] or EXPERIMENTS:
    experiment, seeds = EXPERIMENTS[name], {}
    for seed in SEEDS:
        race = run_race(experiment, seed, device="cpu")
        seeds[seed] = {arm: dataclasses.asdict(result) for arm, result in race.items()}
        print(summary(experiment, seed, race), flush=True)
    record = {
        "format": FORMAT,
        "version": VERSION,
        "command": f"attnlab experiment {name} --seed SEED",
        "machine": f"{platform.system()} {platform.machine()}, CPU, torch {torch.__version__}",
        "settings": {arm: config.settings() for arm, config in experiment.configs(SEEDS[0]).items()},
        "seeds": seeds,
    }
    write_atomically(bundled("pretrained") / "experiments" / f"{name}.json", json.dumps(record).encode() + b"\n")
