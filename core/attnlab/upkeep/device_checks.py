"""Each device really translates, traces and trains, and must agree with the CPU."""

import math
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from attnlab import devices
from attnlab.devices import free_bytes
from attnlab.errors import LabError, first_line
from attnlab.i18n import _
from attnlab.recipes import load_recipe
from attnlab.resources import asked_device
from attnlab.subjects.loading import load_model
from attnlab.training.learner import Learner
from attnlab.upkeep.report import Report, size_text
from attnlab.upkeep.torch_build import Card, nvidia_card, torch_build

SENTENCE, STEPS = "The man is reading a book.", 8
WEIGHT_TOLERANCE, LOSS_TOLERANCE = 1e-3, 0.05  # the loss's is relative, and allows for bfloat16
_PAIRS = [([5, 6, 7], [7, 6, 5]), ([8, 9], [9, 8])] * 8


@dataclass(frozen=True)
class Trial:
    translation: str
    attention: np.ndarray
    losses: list[float]
    seconds: float

    @classmethod
    def on(cls, name: str) -> "Trial":
        started, model = time.perf_counter(), load_model("en-de", name)
        (translation,), attention = model.translate([SENTENCE]), model.trace(SENTENCE).attention("cross")
        learner = Learner(load_recipe("reverse").changed({"train.warmup": STEPS}), model.device)
        losses = [learner.update(learner.rank_batch(_PAIRS), step).loss.item() for step in range(1, STEPS + 1)]
        return cls(translation, attention, losses, time.perf_counter() - started)

    def fault(self, on_cpu: "Trial") -> str | None:
        if self.translation != on_cpu.translation:
            return _("it writes “{ours}”, and the CPU “{theirs}”").format(
                ours=self.translation, theirs=on_cpu.translation
            )
        if not (gap := float(np.abs(self.attention - on_cpu.attention).max())) <= WEIGHT_TOLERANCE:
            return _("its attention weights are up to {gap:.3f} from the CPU's").format(gap=gap)
        if not math.isclose(self.losses[0], on_cpu.losses[0], rel_tol=LOSS_TOLERANCE):
            return _("its loss is {ours:.2f}, and the CPU's {theirs:.2f}").format(
                ours=self.losses[0], theirs=on_cpu.losses[0]
            )
        return None if self.losses[-1] < self.losses[0] else _("its loss does not fall in training")


def _install_torch(card: Card) -> str:
    wanted, index = torch_build(card)
    return (
        _("Install the build of PyTorch for this card:")
        + "\npython -m pip uninstall -y torch"
        + f'\npython -m pip install "{wanted}" --index-url {index}'
    )


def _check_unseen_card(report: Report, card: Card) -> None:
    if torch.version.cuda is None:
        finding = _("This machine has an {card}, but this PyTorch is built for the CPU only.")
        report.add("nvidia", finding.format(card=card.name), _install_torch(card))
    else:
        finding = _("This machine has an {card}, but PyTorch cannot see it.")
        remedy = _("Update NVIDIA's driver to one for CUDA {version}, and check CUDA_VISIBLE_DEVICES.")
        report.add("nvidia", finding.format(card=card.name), remedy.format(version=torch.version.cuda))


def _remedy(name: str, card: Card | None) -> str:
    if name == "cpu":
        return _("Install the lab again in a new virtual environment.")
    remedy = _("Set ATTNLAB_DEVICE=cpu to do without it. Every page works on the CPU.")
    return remedy + ("\n" + _install_torch(card) if card and name == "cuda" else "")


def _check_choice(report: Report) -> None:
    report.facts["device"] = None
    try:
        used = {"commands": str(devices.pick_device()), "app": str(devices.serving_device())}
    except LabError as error:
        report.add("device", str(error), _("Unset ATTNLAB_DEVICE, or set it to cpu."), failed=True)
        return
    report.facts["device"] = used
    report.add(
        "device", _("Device in use: {commands} for commands, and {app} for the app's large models.").format(**used)
    )


def check_devices(report: Report) -> None:
    trials: dict[str, Trial] = {}
    card, present, report.facts["devices"] = nvidia_card(), devices.present_devices(), {}
    # A device that the user has chosen to do without fails no check.
    asked = asked_device()
    for name in reversed(present):  # the CPU first
        try:
            if not (fault := devices.fault_of(name)):
                trials[name] = trial = Trial.on(name)
                fault = trial.fault(trials.get("cpu", trial))
        except Exception as error:  # whatever a driver raises is the finding
            fault = first_line(error)
        facts: dict[str, Any] = {"works": not fault}
        report.facts["devices"][name] = facts
        if fault:
            finding = _("Device {name} does not work: {cause}").format(name=name, cause=fault)
            report.add(name, finding, _remedy(name, card), failed=name == "cpu" or (asked or name).startswith(name))
            continue
        facts |= {"translation": trial.translation, "losses": trial.losses, "seconds": trial.seconds}
        finding = _(
            "Device {name} works. In {seconds:.1f} s it wrote “{text}”, recorded its attention, and trained a small "
            "model from loss {first:.2f} to {last:.2f}."
        )
        label = name
        if name == "cuda":
            facts |= {"name": torch.cuda.get_device_name(), "free_bytes": free_bytes(torch.device(name))}
            label = f"cuda ({facts['name']}, {size_text(facts['free_bytes'])})"
        values = {"text": trial.translation, "first": trial.losses[0], "last": trial.losses[-1]}
        report.add(name, finding.format(name=label, seconds=trial.seconds, **values))
    if card and "cuda" not in present:
        _check_unseen_card(report, card)
    _check_choice(report)
