"""The homework, in a new environment that has Colab's packages and not the lab."""

import importlib.metadata
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from support import ROOT, cli

# From googlecolab/backend-info, December 2026. PyTorch is linked in, since a second copy would take minutes.
COLAB = (
    "ipykernel==6.17.1 ipython==7.34.0 jupyter_client==7.4.9 nbclient==0.10.4 traitlets==5.7.1 numpy==2.1.3 "
    "matplotlib==3.10.0 pillow==11.3.0 protobuf==6.33.6 psutil==5.9.5 sentencepiece==0.2.2 safetensors==0.8.0 "
    "babel==2.18.0 filelock sympy networkx jinja2 fsspec"
)
RUN = """
import json, sys, nbclient, nbformat
for path in sys.argv[1:]:
    book = nbformat.read(path, 4)
    for cell in book.cells:
        cell.source = cell.source.replace("STEPS = 1000", "STEPS = 20")
    print(json.dumps([cell.get("outputs") for cell in nbclient.execute(book).cells]))
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Colab is Linux")
def test_the_first_cell_installs_the_lab_and_replaces_nothing(tmp_path):
    def run(*command, cwd=tmp_path):
        clean = {key: each for key, each in os.environ.items() if key != "PYTHONPATH"}
        path = f"{tmp_path}/env/bin:{os.environ['PATH']}"
        done = subprocess.run(command, cwd=cwd, env=clean | {"PATH": path}, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-3000:]
        return done.stdout

    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    run(sys.executable, "-m", "venv", "env")
    run("pip", "install", "--no-compile", *COLAB.split())
    packages, theirs = next(tmp_path.glob("env/lib/*/site-packages")), Path(torch.__file__).parents[1]
    for name in {each.parts[0] for each in importlib.metadata.files("torch")} - {".."}:
        (packages / name).symlink_to(theirs / name)
    before, options = (
        set(run("pip", "freeze").split("\n")),
        ("--solutions", "--install-from", next(tmp_path.glob("*.whl"))),
    )
    books = [cli("exercises", tmp_path, *options, *more).stdout.strip() for more in ([], ["--assignment"])]
    lab, assignment = (str(json.loads(each)) for each in run("python", "-c", RUN, *books).splitlines())
    assert (lab.count("passed=True"), assignment.count("passed=True")) == (6, 10)
    assert "Die alte Frau" in assignment
    assert before < set(run("pip", "freeze").split("\n"))
