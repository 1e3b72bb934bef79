"""Finding a model's folder: by shipped name, model folder, run folder or hub name."""

import sys
from functools import cache
from os import PathLike
from pathlib import Path

from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.saved.model_files import TOKENIZER
from attnlab.storage import bundled, require_path
from attnlab.subjects.hub import downloading, files


def shipped_names() -> list[str]:
    return sorted(path.parent.name for path in bundled("pretrained").glob("*/config.json"))


@cache
def bundled_names() -> tuple[str, ...]:
    return *shipped_names(), *(f"recorded/{path.name}" for path in bundled("pretrained").glob("recorded/*"))


def model_folder(model: str | PathLike[str]) -> Path:
    """Downloads a Hugging Face model if there is no local copy."""
    require_path(model)
    if isinstance(model, str) and (name := files.hub_name(model)) is not None:
        if files.is_path(name):
            return model_folder(name)
        return files.local_copy(name) or _download(name)
    if isinstance(model, str) and model in bundled_names():
        return bundled("pretrained") / model
    try:
        if str(model) and (folder := Path(model).expanduser()).is_dir():
            # Unzipping into a new folder leaves the model one level down.
            inner = [] if any(folder.glob("*.json")) else list(folder.glob(f"*/{TOKENIZER}"))
            return (inner[0].parent if len(inner) == 1 else folder).absolute()
    except (OSError, RuntimeError):  # an invalid path: too long, or under an unknown user's ~
        pass
    if str(model).lower().endswith(".zip"):
        raise LabError(_("Unzip {model} first, and give the folder that comes out.").format(model=model))
    raise LabError(
        _("There is no model '{model}'. Give a model folder, a run folder, hf:NAME, or one of: {choices}.").format(
            model=model, choices=", ".join(shipped_names())
        )
    )


def _download(name: str) -> Path:
    sizes = downloading.vetted_sizes(name)
    print(_("Downloading {name}: {size:,.0f} MB.").format(name=name, size=sum(sizes.values()) / 1e6), file=sys.stderr)
    return downloading.download(name, sizes)
