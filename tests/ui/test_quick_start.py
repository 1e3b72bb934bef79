import inspect
import pkgutil
import re
import subprocess
import sys
import textwrap

import numpy as np
import pytest

from attnlab.subjects.loading import in_pytorch
from attnlab.subjects.quick_loading import in_numpy
from attnlab.topics.play.journey import Journey
from attnlab.topics.play.learning import RECORD, Learning
from attnlab.views.formula import _source
from attnlab.views.models import DEFAULT_MODELS, opened_folder
from support import ROOT, environment


@pytest.mark.parametrize("name", DEFAULT_MODELS.values())
def test_the_recorded_training_step_is_todays(name):
    """If not, run benchmarks/record_tour.py."""
    model = in_numpy(name)
    examples = opened_folder(model.folder, lambda: model).examples
    live = Learning.of(model, Journey.of(model, examples[0].source), examples)
    recorded = Learning.read(model, model.folder / RECORD)
    assert (recorded.taught.row, recorded.column) == (live.taught.row, live.column)
    np.testing.assert_allclose(recorded.step.after, live.step.after, atol=1e-3)


def test_only_a_small_model_on_the_cpu_opens_in_numpy(monkeypatch, finished_run):
    assert in_pytorch(in_numpy("shakespeare", "CPU")).name == "shakespeare"
    assert in_numpy("en-de", "cuda") is in_numpy(finished_run) is None
    monkeypatch.setenv("ATTNLAB_DEVICE", "mps")
    assert in_numpy("en-de") is None


def test_the_start_imports_only_what_it_needs():
    code = "import sys; from attnlab.ui.state.starting import _prepare; _prepare(); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], env=environment(), capture_output=True, text=True, check=True)
    assert not {"torch", "transformers", "captum", "matplotlib"} & set(done.stdout.split())


def test_no_module_reaches_into_pytorch_before_waiting_for_it():
    """`import torch` waits for the thread that is loading it, and `from torch.nn import …` does not."""
    for path in (ROOT / "core").rglob("*.py"):
        first = re.search(r"^(?:import|from) torch\b(\.?)", path.read_text(encoding="utf-8"), re.MULTILINE)
        assert not (first and first[1]), path


@pytest.mark.parametrize("name", ["model.masks:causal_mask", "topics.descendants.compute:Induction.of"])
def test_a_formulas_code_is_what_python_runs(name):
    assert _source(name) == textwrap.dedent(inspect.getsource(pkgutil.resolve_name(f"attnlab.{name}")))
