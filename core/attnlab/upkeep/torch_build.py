"""Which build of PyTorch suits this machine. `app/launch.py` runs this file alone, so it imports nothing installed."""

import os
import shutil
import subprocess
from contextlib import suppress
from typing import NamedTuple

_INDEX = "https://download.pytorch.org/whl"
_OLDEST_CARD, _OLDEST_DRIVER = 7.5, 580  # the compute capability and the driver that CUDA 13 needs
_ONLY_CUDA_13 = 10  # the build for CUDA 12.6 has no kernels from this capability on


class Card(NamedTuple):
    name: str
    capability: float
    driver: int


def nvidia_card() -> Card | None:
    """The first one, from its driver: a CPU build of PyTorch sees none."""
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        if program := shutil.which("nvidia-smi"):
            query = [program, "--query-gpu=name,compute_cap,driver_version", "--format=csv,noheader"]
            answer = subprocess.run(query, capture_output=True, text=True, timeout=20, check=True).stdout
            name, capability, driver = answer.partition("\n")[0].rsplit(",", 2)
            return Card(name, float(capability), int(driver.partition(".")[0]))
    return None


def torch_build(card: Card | None) -> tuple[str, str]:
    """The requirement and the index to give pip, on Linux or Windows."""
    if card is None:
        wanted, build = "torch", "cpu"
    elif card.capability < _OLDEST_CARD or (card.driver < _OLDEST_DRIVER and card.capability < _ONLY_CUDA_13):
        wanted, build = "torch<2.15", "cu126"  # the last release with that build
    else:
        wanted, build = "torch", "cu130"
    return wanted, f"{os.environ.get('ATTNLAB_TORCH_INDEX', _INDEX).rstrip('/')}/{build}"
