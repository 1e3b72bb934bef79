"""Training one arm of an experiment. It is an ordinary run, so it has the one trainer and can be resumed."""

import hashlib
import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from attnlab.config import RunConfig
from attnlab.devices import pick_device
from attnlab.experiments.records import own_settings
from attnlab.saved.run import SETTINGS_FILE, Run
from attnlab.training.feasibility import refuse_impossible
from attnlab.training.listeners import Listener
from attnlab.training.session import train


def arm_folder(config: RunConfig, within: Path) -> Path:
    return within / hashlib.sha256(json.dumps(own_settings(config), sort_keys=True).encode()).hexdigest()[:12]


@contextmanager
def trained_arm(
    config: RunConfig, recipe: str, device: str | None, listener: Listener, keep: Path | None = None
) -> Iterator[Run]:
    """In this process. It leaves no files, unless in `keep`, where an arm with these settings is taken up again."""
    with tempfile.TemporaryDirectory() as passing:
        folder = arm_folder(config, keep or Path(passing))
        refuse_impossible(config, pick_device(device), folder)
        run = Run(folder) if (folder / SETTINGS_FILE).exists() else Run.create(folder, config, recipe, device)
        if run.status().state not in ("finished", "diverged"):
            with run.owned(), listener:
                train(run, listener)
        yield run
