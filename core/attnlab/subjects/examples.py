"""A model folder's example sentences, in examples.json."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from attnlab.saved.metrics import read_rows
from attnlab.saved.run import SNAPSHOTS_FILE
from attnlab.storage import damaged, read_versioned, write_json

FORMAT, VERSION = "attnlab-examples", 1


@dataclass(frozen=True)
class Example:
    source: str
    reference: str
    glosses: dict[str, str] = field(default_factory=dict)  # maps a lower-case output word to its meaning


def write_examples(folder: Path, examples: Iterable[Example]) -> None:
    write_json(
        folder / "examples.json", {"format": FORMAT, "version": VERSION, "examples": list(map(asdict, examples))}
    )


def read_examples(folder: Path) -> list[Example]:
    """A run folder has no examples.json, so its recorded validation samples are used."""
    path = folder / "examples.json"
    if not path.is_file():
        snapshots = read_rows(folder / SNAPSHOTS_FILE, "snapshot")
        return [Example(each["source"], each["reference"]) for row in snapshots[:1] for each in row["samples"]]
    try:
        return [Example(**each) for each in read_versioned(path, FORMAT, VERSION)["examples"]]
    except (KeyError, TypeError) as error:
        raise damaged(path, error) from error
