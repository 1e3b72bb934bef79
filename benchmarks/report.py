"""How the benchmarks measure and report. This needs only what a bare GPU server has."""

import json
import os
import platform
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil
import torch

Rows = list[list[str]]


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text(encoding="utf-8").splitlines() if cpuinfo.exists() else []
    name = next((line.split(": ")[1] for line in lines if line.startswith("model name")), platform.processor())
    parts = [f"{name} ({torch.backends.cpu.get_cpu_capability()})", f"{psutil.cpu_count()} cores", platform.system()]
    if torch.cuda.is_available():
        parts.append(torch.cuda.get_device_name())
    return ", ".join([*parts, f"Python {platform.python_version()}", f"torch {torch.__version__}"])


def table(headings: list[str], rows: Rows) -> str:
    lines = ("| " + " | ".join(row) + " |" for row in (headings, ["---"] * len(headings), *rows))
    return "\n".join([hardware(), "", *lines, ""])


def print_table(headings: list[str], rows: Rows) -> None:
    print("\n" + table(headings, rows))


def peak_megabytes() -> float:
    """The most memory that this process has held."""
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset / 1e6
    if sys.platform == "linux":  # getrusage there would count the parent's memory too
        status = Path("/proc/self/status").read_text(encoding="utf-8")
        return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def apart(function: Callable[..., dict[str, Any]], *arguments: object) -> dict[str, Any]:
    """Call `function` in a new process, so that no contestant inherits another's tuning or memory."""
    script = (
        f"import json, sys, report, {function.__module__} as module;"
        f"result = module.{function.__name__}(*json.loads(sys.argv[1]));"
        "print(json.dumps({'megabytes': report.peak_megabytes(), **result}))"
    )
    folders = [str(Path(__file__).parent), *filter(None, [os.environ.get("PYTHONPATH")])]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(folders)}
    command = [sys.executable, "-c", script, json.dumps(arguments)]
    output = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout
    return json.loads(output.splitlines()[-1])
