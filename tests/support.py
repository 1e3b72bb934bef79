"""Helpers that several test files share."""

import io
import os
import subprocess
import sys
import time
from pathlib import Path

import openpyxl
import psutil
import torch
from typer.testing import CliRunner

from attnlab.cli.main import app
from attnlab.config import ModelConfig, choices_of
from attnlab.model.building import build_network
from attnlab.saved.checkpoints import Checkpoints

ROOT = Path(__file__).parent.parent
HUB_HOME = Path.home() / ".cache" / "attention-lab-tests"
FIXTURES = ROOT / "tests" / "fixtures"


def sets(**settings):
    """`sets(train_steps=5)` is `--set train.steps=5`."""
    return [part for key, value in settings.items() for part in ("--set", f"{key.replace('_', '.', 1)}={value}")]


SMALL_RUN = [
    "reverse",
    *sets(model_layers=1, model_d_model=16, model_d_ff=16, model_dropout=0.1),
    *sets(
        train_steps=20,
        train_warmup=5,
        train_log_every=5,
        train_checkpoint_every=5,
        train_validate_every=10,
        train_validation_pairs=8,
    ),
    *("--device", "cpu"),
]


def cli(*arguments, stdin=None, code=0):
    """A command in this process. A user's mistake arrives as a LabError."""
    result = CliRunner().invoke(app, [str(each) for each in arguments], input=stdin, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def environment():
    return {**os.environ, "PYTHONPATH": str(ROOT / "core"), "OMP_NUM_THREADS": "1"}


def process(*arguments, **options):
    """A command in a process of its own."""
    command = [sys.executable, "-m", "attnlab", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.Popen(command, env=environment(), **pipes, **options)


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return result


def workers(home):
    """The workers of runs under `home`, which only a test can have started."""
    commands = ((each, each.info["cmdline"] or [""]) for each in psutil.process_iter(["cmdline"]))
    return [each for each, command in commands if "--queue" in command and Path(command[-1]).is_relative_to(home)]


def random_model(seed=0, **changes):
    """Biases and norms are random too, so that a test notices when one is left out."""
    settings = {"vocab_size": 13, "layers": 2, "d_model": 16, "d_ff": 24, "heads": 2, "dropout": 0.1, **changes}
    model = build_network(ModelConfig(**settings), seed).eval()
    generator = torch.Generator().manual_seed(seed)
    with torch.no_grad():
        for parameter in model.parameters():
            if parameter.dim() == 1:
                parameter += 0.2 * torch.randn(parameter.shape, generator=generator)
    return model


# Every choice of every part, one at a time, and some together.
VARIANTS = [
    {},
    *(
        {part: choice}
        for part in ("architecture", "scoring", "positions", "connection", "norm", "feed_forward", "pattern")
        for choice in choices_of(part)[1:]
    ),
    {"heads": 4, "kv_heads": 2},
    {"kv_heads": 1},
    {"architecture": "convolutional", "positions": "learned"},
    {"scoring": "additive", "positions": "alibi", "kv_heads": 1, "pattern": "strided"},
    {"connection": "pre-norm", "norm": "rms", "positions": "rope", "feed_forward": "swiglu", "kv_heads": 1},
    *({"architecture": "decoder-only", "positions": each} for each in ("learned", "rope", "alibi")),
    *({"architecture": "decoder-only", "pattern": each} for each in ("window", "strided", "linear")),
]


def named(variant):
    return "-".join(map(str, variant.values())) or "paper"


def last_weights(folder):
    return Checkpoints(Path(folder) / "checkpoints").newest(print).weights


def assert_same_run(first, second):
    torch.testing.assert_close(last_weights(first), last_weights(second), rtol=0, atol=0)
    assert (first / "model/model.safetensors").read_bytes() == (second / "model/model.safetensors").read_bytes()


def workbook(*sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for number, rows in enumerate(sheets, 1):
        sheet = book.create_sheet(f"Week {number}")
        for row in rows:
            sheet.append(list(row))
    book.save(content)
    return content.getvalue()


def executed(path):
    """Each output of a notebook: its text, or its data by type."""
    import nbclient
    import nbformat

    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    nbclient.execute(notebook, timeout=300)
    return [output.get("text") or output["data"] for cell in notebook.cells for output in cell.get("outputs", [])]
