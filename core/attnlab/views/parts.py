"""Choosing a model's parts."""

from collections.abc import Iterable
from typing import Any

from attnlab.config import ONE_STACK, TRANSFORMERS, ModelConfig, choices_of
from attnlab.figures.style import part_names
from attnlab.i18n import _
from attnlab.views.controls import Controls, Menu
from attnlab.views.link import Link


def part_labels() -> dict[str, str]:
    return {
        "architecture": _("Shape"),
        "scoring": _("Scoring"),
        "positions": _("Positions"),
        "connection": _("Wiring"),
        "norm": _("Norm"),
        "feed_forward": _("Feed-forward"),
        "pattern": _("Pattern"),
    }


def part_controls(prefix: str, **looks: Any) -> Controls:
    return {
        prefix + name: Menu(label, _named(choices_of(name)), always=False, options={f"model.{name}": label}, **looks)
        for name, label in part_labels().items()
    }


def _named(parts: Iterable[str]) -> dict[str, str]:
    return {each: part_names()[each] for each in parts}


def choose_parts(link: Link, preset: ModelConfig, prefix: str) -> dict[str, Any]:
    """By `--set` key. A rival has none of a Transformer's parts, so those keys are then not read."""
    chosen: dict[str, Any] = {}
    for name in part_labels():
        rival, choices = chosen.get("model.architecture", "encoder-decoder") not in TRANSFORMERS, choices_of(name)
        if name == "architecture" and preset.task == "continue":
            choices = ONE_STACK
        if rival and (name, chosen["model.architecture"]) == ("positions", "convolutional"):
            choices = ("sinusoidal", "learned", "none")
        elif rival:
            chosen[f"model.{name}"] = choices[0]
            continue
        default = getattr(preset, name) if getattr(preset, name) in choices else choices[0]
        chosen[f"model.{name}"] = link.get(prefix + name, _named(choices), default)
    return chosen
