"""Which device runs a model, and in which precision."""

import torch

from attnlab.errors import LabError
from attnlab.i18n import _


def available_devices() -> list[str]:
    """Best first."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    return [name for name, found in present.items() if found]


def pick_device(name: str | None = None) -> torch.device:
    kinds = available_devices()
    if name is None or name.lower() == "auto":
        return torch.device(kinds[0])
    choices = kinds + [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    if name.lower() not in choices:
        raise LabError(
            _("This machine has no device '{name}'. Choose from: {choices}.").format(
                name=name, choices=", ".join(choices)
            )
        )
    return torch.device(name.lower())


def compute_dtype(device: torch.device, precision: str = "auto") -> torch.dtype:
    """`auto` is bfloat16 on a CUDA card that has it in hardware, and float32 elsewhere."""
    native = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if precision == "bfloat16" or (precision == "auto" and native) else torch.float32


def autocast(device: torch.device, precision: str = "auto") -> torch.autocast:
    enabled = compute_dtype(device, precision) == torch.bfloat16
    return torch.autocast(device.type if enabled else "cpu", torch.bfloat16, enabled=enabled)
