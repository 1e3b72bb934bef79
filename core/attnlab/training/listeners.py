"""Who hears what a run does, beside its own folder."""

from pathlib import Path
from typing import Any, Self

from attnlab.saved.metrics import Row


class Listener:
    """This one ignores it all. A listener is entered for as long as its run trains."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        pass

    def note(self, message: str) -> None:
        pass

    def row(self, row: Row) -> None:
        pass


class TensorBoardListener(Listener):
    """Writes each row as TensorBoard events, and passes everything on."""

    def __init__(self, folder: Path, following: Listener) -> None:
        self._folder = folder
        self._following = following
        self._writer: Any = None

    def note(self, message: str) -> None:
        self._following.note(message)

    def row(self, row: Row) -> None:
        from torch.utils.tensorboard import SummaryWriter

        if self._writer is None:
            # Steps that a resume repeats replace their earlier events.
            self._writer = SummaryWriter(str(self._folder), purge_step=row["step"])
        for name, value in row.items():
            if name not in ("kind", "step", "seconds"):
                self._writer.add_scalar(f"{row['kind']}/{name}", value, row["step"])
        self._writer.flush()
        self._following.row(row)

    def __exit__(self, *_error: object) -> None:
        if self._writer is not None:
            self._writer.close()
