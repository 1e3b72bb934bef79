"""Recipes: a run's settings as a TOML file, changed by `KEY=VALUE` overrides."""

import json
import re
import shlex
import subprocess
import sys
import tomllib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from attnlab.config import RunConfig
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.recipes import proposal

FOLDER = Path(__file__).parent
_TYPED_NUMBER = re.compile(r"[-+]?([1-9]\d{0,2}(,\d{3})+|(\d+\.\d*|\.\d+)([eE][-+]?\d+)?|\d+[eE][-+]?\d+)", re.ASCII)
_BARE_WORDS = {"true": True, "false": False}


def recipe_names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.toml"))


def load_recipe(recipe: str) -> RunConfig:
    """`recipe` is a shipped name or a TOML file, whose `data.files` are relative to that file."""
    path = FOLDER / f"{recipe}.toml" if recipe in recipe_names() else Path(recipe)
    if not path.is_file():
        raise LabError(
            _("There is no recipe '{recipe}'. Give a TOML file or one of: {choices}.").format(
                recipe=recipe, choices=", ".join(recipe_names())
            )
        )
    try:
        config = RunConfig.from_dict(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (UnicodeError, tomllib.TOMLDecodeError, RecursionError) as error:
        raise LabError(_("{path} is not UTF-8 TOML: {cause}.").format(path=path, cause=error)) from error
    return config.changed({"data.files": [str((path.parent / name).resolve()) for name in config.data.files]})


def parse_overrides(assignments: Iterable[str]) -> dict[str, Any]:
    """Values are TOML. A bare word is text."""
    settings = {}
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise LabError(_("'{text}' is not KEY=VALUE, such as train.steps=500.").format(text=assignment))
        settings[key] = text if key == "data.columns" and "," in text and text[0] not in "\"'" else parse_value(text)
    return settings


def parse_value(text: str) -> Any:
    """TOML, or a number as people type it: .1, 1e3 or 1,000. Anything else is text."""
    if _TYPED_NUMBER.fullmatch(text := text.strip()) and abs(value := float(text.replace(",", ""))) < 1e15:
        whole = "." not in text and value.is_integer()
        return int(value) if whole else value
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return _BARE_WORDS.get(text.lower(), text)


def quoted(arguments: Sequence[str]) -> str:
    """A command line for this system's shell."""
    return subprocess.list2cmdline(arguments) if sys.platform == "win32" else shlex.join(arguments)


def train_command(recipe: str, config: RunConfig, device: str | None = None) -> str:
    """The `attnlab train` line that gives `config`. It starts from a shipped recipe, since a file can change."""
    recipe = recipe if recipe in recipe_names() else "base"
    shipped = load_recipe(recipe).settings()
    arguments, sized = ["attnlab", "train", recipe], recipe in proposal.SIZED
    for key, value in config.settings().items():
        if key == "data.files":
            arguments += [part for file in value for part in ("--data", file)]
        elif key == "train.start":
            arguments += ["--from", value] if value else []
        elif sized and config.decided_by_start(key):
            continue  # the starting model decides
        elif value != shipped[key] or (sized and key in proposal.proposed(bool(config.train.start))):
            text = "none" if value is None else value if isinstance(value, str) else json.dumps(value)
            arguments += ["--set", f"{key}={text}"]
    return quoted(arguments + (["--device", device] if device else []))
