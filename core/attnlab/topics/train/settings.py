"""The settings of a new run, and what it will cost."""

from typing import Any

from attnlab.classroom.access import Access
from attnlab.config import TRANSFORMERS, RunConfig
from attnlab.devices import available_devices, pick_device
from attnlab.i18n import _
from attnlab.model.counting import parameter_count
from attnlab.recipes import load_recipe
from attnlab.saved.run import Run
from attnlab.training.feasibility import refuse_impossible
from attnlab.training.starting import refuse_contradictions
from attnlab.views.blocks import Block, Button, Caption, Columns, Folded, Row, Values, Widget
from attnlab.views.controls import captioned
from attnlab.views.link import Link
from attnlab.views.parts import choose_parts, part_labels
from attnlab.views.run_words import duration, setting_labels


def setting_keys() -> list[str]:
    return [*setting_labels(), *(f"model.{name}" for name in part_labels())]


def _as_typed(config: RunConfig) -> dict[str, str]:
    settings = config.settings()
    return {key: "" if settings[key] is None else str(settings[key]) for key in setting_keys()}


def settings_of(run: Run) -> dict[str, str]:
    """As they stand in the boxes, so that the next run can vary one of them."""
    return _as_typed(run.config) | {"train.steps": str(min([run.config.train.steps, *run.config.train.earlier_ends]))}


def without_proposal(link: Link) -> Values:
    """Another corpus gets another proposal. The settings that the user has changed stay."""
    return {key: None for key, value in link.work.kept.get("proposed", {}).items() if link.now(key) == value}


def _modern_parts(heads: int) -> Values:
    modern = load_recipe("modern").model
    parts = {f"model.{name}": getattr(modern, name) for name in part_labels() if name != "architecture"}
    return parts | {"model.kv_heads": str(heads // 2 if heads % 2 == 0 else 1)}


def choose_settings(link: Link, preset: RunConfig) -> tuple[Block, dict[str, Any], str]:
    """The boxes, what they change of the preset, and the device."""
    link.work.kept["proposed"], defaults = _as_typed(preset), preset.settings()
    values = {key: link.get(key, default=defaults[key]) for key in setting_labels()}
    values |= choose_parts(link, preset.model, "model.")
    device = link.get("device", captioned(available_devices(), str))
    note = _(
        "An empty d_k means d_model ÷ heads; d_v changes with d_k. Fewer K/V heads give grouped-query attention. In a "
        "non-Transformer, d_ff is the layer width. The optimizer is {name}, with linear learning-rate decay."
    )
    heads = values["model.heads"] if type(values["model.heads"]) is int else preset.model.heads
    parts = [Widget(f"model.{name}") for name in part_labels()]
    footer = [
        Caption(note.format(name=preset.train.optimizer.capitalize())),
        Widget("device"),
        Button(_("Modern parts"), _modern_parts(heads)),
        Button(_("Back to the preset"), dict.fromkeys(setting_keys())),
    ]
    boxes = [
        Columns([[Widget(key)] for key in setting_labels()], gap="xsmall"),
        Columns([parts[column::4] for column in range(4)], gap="xsmall"),
        Row(footer),
    ]
    if values["model.architecture"] not in TRANSFORMERS:
        values["model.kv_heads"] = None
    values["model.d_v"] = preset.model.d_v if values["model.d_k"] == preset.model.d_k else values["model.d_k"]
    return Folded(_("Settings for a new run"), "settings", boxes), values, device


def cost_of(link: Link, visitor: Access, config: RunConfig, device: str) -> str:
    """Raises if the run is impossible here."""
    visitor.require_size(config)
    if config.train.start:
        refuse_contradictions(config, link.models.open(config.train.start).own)
    refuse_impossible(config, pick_device(device))
    with link.work.computing():
        seconds = visitor.training_seconds(config, device)
    return _("{count:,} parameters · about {time} here").format(
        count=parameter_count(config.model), time=duration(seconds)
    )
