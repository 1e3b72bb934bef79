"""Which device runs a model, and in which precision."""

import logging
import platform
import re
import threading
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache
from pathlib import Path

import torch

from attnlab.errors import LabError, first_line
from attnlab.i18n import _
from attnlab.resources import DEVICE_VARIABLE, asked_device, free_host_bytes

_LOCKS = {"mps": threading.RLock()}  # two threads on Apple's GPU abort the process (pytorch#197805)
_MOST_CACHED_SHARE = 0.25  # of the memory that Apple's GPU may use


def alone_on(device: torch.device) -> AbstractContextManager[object]:
    """Whatever may run in one of several threads does its work on `device` inside this."""
    return _LOCKS.get(device.type) or nullcontext()


def present_devices() -> list[str]:
    """Those that PyTorch reports, best first. They may not work."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    return [name for name, found in present.items() if found]


@cache
def fault_of(name: str) -> str | None:
    """Why a device cannot run a kernel. A card that is too old for this PyTorch still reports as available."""
    device = torch.device(name)
    try:
        with alone_on(device):
            ones = torch.ones(2, 2, device=device)
            (ones @ ones).softmax(0).sum().item()
    except Exception as error:  # each driver has errors of its own
        return first_line(error)
    return None


def available_devices() -> list[str]:
    """Those that work, best first."""
    return [name for name in present_devices() if not fault_of(name)]


def fallback_note() -> str | None:
    """A note, if `auto` passes over the best device because it does not work."""
    if asked_device() or (best := present_devices()[0]) == (used := available_devices()[0]):
        return None
    note = _("The device '{name}' does not work ({cause}), so models run on '{used}'. `attnlab doctor` has the remedy.")
    return note.format(name=best, cause=fault_of(best), used=used)


@cache
def _warn_once(note: str) -> None:
    logging.getLogger("attnlab").warning(note)


def pick_device(device: str | torch.device | None = None) -> torch.device:
    name, origin = "auto" if device is None else str(device), ""
    if name.lower() == "auto":
        name, origin = asked_device() or available_devices()[0], f"{DEVICE_VARIABLE}: "
        if note := fallback_note():
            _warn_once(note)
    choices = present_devices() + [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    if (chosen := re.sub("^(cpu|mps):0$", r"\1", name.lower())) not in choices:
        problem = _("This machine has no device '{name}'. Choose from: {choices}.")
        raise LabError(origin + problem.format(name=name, choices=", ".join(choices)))
    if fault := fault_of(chosen):
        problem = _("The device '{name}' does not work ({cause}). Choose cpu. `attnlab doctor` has the remedy.")
        raise LabError(origin + problem.format(name=name, cause=fault))
    if chosen.startswith("cuda"):
        # cuDNN's attention builds a plan for each new shape, and nearly every batch and decoding step has one.
        torch.backends.cuda.enable_cudnn_sdp(False)
        torch.backends.cudnn.allow_tf32 = False  # convolutions and recurrent layers would round float32 to 10 bits
    return torch.device(chosen)


def serving_device() -> torch.device:
    """For the app's models. Every click is a new thread, and models this small gain nothing from Apple's GPU."""
    device = pick_device()
    return torch.device("cpu") if device.type == "mps" else device


def trim_cache(device: torch.device) -> None:
    """Apple's allocator keeps a buffer for each size that it has seen, so batches add up (pytorch#188045)."""
    if device.type == "mps":
        cached = torch.mps.driver_allocated_memory() - torch.mps.current_allocated_memory()
        if cached > _MOST_CACHED_SHARE * torch.mps.recommended_max_memory():
            torch.mps.empty_cache()


def compute_dtype(device: torch.device, precision: str = "auto") -> torch.dtype:
    """For training. `auto` is bfloat16 on a CUDA card that has it in hardware, and float32 elsewhere."""
    native = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if precision == "bfloat16" or (precision == "auto" and native) else torch.float32


def autocast(device: torch.device, dtype: torch.dtype | None = None) -> torch.autocast:
    enabled = (dtype or compute_dtype(device)) == torch.bfloat16
    return torch.autocast(device.type if enabled else "cpu", torch.bfloat16, enabled=enabled)


def free_bytes(device: torch.device) -> int:
    """Apple's GPU shares the host's memory."""
    return torch.cuda.mem_get_info(device)[0] if device.type == "cuda" else free_host_bytes()


def hardware(device: torch.device) -> str:
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else platform.processor() or platform.machine()
    with suppress(OSError, StopIteration):  # Linux gives the name only here
        lines = Path("/proc/cpuinfo").read_text(encoding="utf-8").splitlines() if device.type == "cpu" else []
        name = next(line for line in lines if line.startswith("model name")).partition(":")[2].strip()
    return f"{name} ({device.type}, {torch.backends.cpu.get_cpu_capability()}), torch {torch.__version__}"
