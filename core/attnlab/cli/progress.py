"""Progress bars, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from attnlab.config import RunConfig
from attnlab.i18n import _
from attnlab.saved.metrics import Row
from attnlab.training.listeners import Listener


def _bar() -> Progress:
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    columns = BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}"), TimeRemainingColumn()
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)


@contextmanager
def counting(total: int, done: int) -> Iterator[Callable[[int], None]]:
    """Call the result with the count so far. A log gets a line each time, since it cannot show a bar."""
    with _bar() as bar:
        task = bar.add_task("", total=total, completed=done)
        yield lambda count: bar.console.print(f"{count}/{total}") if bar.disable else bar.update(task, completed=count)


class ProgressBar(Listener):
    def __init__(self, config: RunConfig) -> None:
        self._bar = _bar()
        self._task = self._bar.add_task(_("preparing"), total=config.train.steps)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_error: object) -> None:
        self._bar.stop()

    def note(self, message: str) -> None:
        self._bar.console.print(message)

    def row(self, row: Row) -> None:
        if row["kind"] == "train":
            text = _("loss {loss:.3f}, {tokens_per_second:,.0f} tokens/s").format(**row)
            self._bar.update(self._task, completed=row["step"], description=text)
        elif "repeats" in row:
            self.note(_("step {step}: validation loss {loss:.3f}, repeated letters right {repeats:.1%}").format(**row))
        elif "accuracy" in row:
            self.note(_("step {step}: validation loss {loss:.3f}, next token right {accuracy:.1%}").format(**row))
        else:
            text = _("step {step}: validation loss {loss:.3f}, BLEU {bleu:.1f}, exact match {exact_match:.1%}")
            self.note(text.format(**row))
