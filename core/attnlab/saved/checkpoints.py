"""Each checkpoint is one safetensors file, so that a single rename writes it atomically."""

import json
import zlib
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
from torch import Tensor

from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.storage import damaged, write_atomically


@dataclass(frozen=True)
class Checkpoint:
    step: int
    weights: Mapping[str, Tensor]
    optimizer: Mapping[str, Tensor]
    progress: dict[str, Any]  # the position in the data, and the seconds trained


def copy_into(live: Mapping[str, Tensor], stored: Mapping[str, Tensor]) -> None:
    if {name: each.shape for name, each in live.items()} != {name: each.shape for name, each in stored.items()}:
        raise LabError(
            _("The checkpoints do not fit the run's run.json and tokenizer.model. Undo any change to those.")
        )
    for name, tensor in live.items():
        tensor.copy_(stored[name])


def _checksum(tensors: Mapping[str, Tensor], progress: str) -> str:
    value = zlib.crc32(progress.encode())
    for name in sorted(tensors):
        value = zlib.crc32(tensors[name].numpy().tobytes(), zlib.crc32(name.encode(), value))
    return str(value)


class Checkpoints:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, step: int) -> Path:
        return self.folder / f"step-{step:08d}.safetensors"

    def steps(self) -> list[int]:
        numbers = (path.stem.removeprefix("step-") for path in self.folder.glob("step-*.safetensors"))
        return sorted(int(number) for number in numbers if number.isdecimal())

    def save(self, checkpoint: Checkpoint) -> None:
        parts = {"weights": checkpoint.weights, "optimizer": checkpoint.optimizer}
        tensors = {
            f"{part}/{name}": tensor.detach().cpu().contiguous()
            for part, named in parts.items()
            for name, tensor in named.items()
        }
        progress = json.dumps(checkpoint.progress)
        metadata = {"progress": progress, "crc32": _checksum(tensors, progress)}
        write_atomically(self.path(checkpoint.step), safetensors.torch.save(tensors, metadata))

    def load(self, step: int) -> Checkpoint:
        path = self.path(step)
        try:
            with safetensors.safe_open(path, "pt") as file:
                metadata = file.metadata() or {}
                tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
        except (OSError, safetensors.SafetensorError) as error:
            raise damaged(path, error) from error
        if metadata.get("crc32") != _checksum(tensors, metadata.get("progress", "")):
            raise damaged(path, _("it does not match its checksum"))
        weights, optimizer = (
            {name.removeprefix(part): tensor for name, tensor in tensors.items() if name.startswith(part)}
            for part in ("weights/", "optimizer/")
        )
        return Checkpoint(step, weights, optimizer, json.loads(metadata["progress"]))

    def newest(self, note: Callable[[str], None]) -> Checkpoint | None:
        """The newest intact checkpoint. Calls `note` for each damaged checkpoint that it skips."""
        for step in reversed(self.steps()):
            if checkpoint := self._load_or_note(step, note):
                return checkpoint
        return None

    def average(
        self, last: Mapping[str, Tensor], earlier: Sequence[int], note: Callable[[str], None]
    ) -> dict[str, Tensor]:
        """Section 6.1: the mean of the `last` weights and those of the `earlier` steps."""
        total, count = {name: tensor.detach().cpu().clone() for name, tensor in last.items()}, 1
        for step in earlier:
            if checkpoint := self._load_or_note(step, note):
                count += 1
                for name, tensor in checkpoint.weights.items():
                    total[name] += tensor
        return {name: tensor / count for name, tensor in total.items()}

    def keep_only(self, steps: Collection[int]) -> None:
        """Also removes the partial files that a killed trainer left."""
        for path in (*map(self.path, set(self.steps()).difference(steps)), *self.folder.glob(".*.partial")):
            with suppress(OSError):  # Windows cannot delete an open file; the next call retries
                path.unlink()

    def _load_or_note(self, step: int, note: Callable[[str], None]) -> Checkpoint | None:
        try:
            return self.load(step)
        except LabError:
            note(_("The checkpoint {path} is missing or damaged, so it was passed over.").format(path=self.path(step)))
            return None
