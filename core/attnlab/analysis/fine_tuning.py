"""What a run that started from a trained model has learned, and what it has forgotten."""

from dataclasses import dataclass
from typing import Self

from attnlab import counts
from attnlab.analysis.progress import Progress
from attnlab.i18n import _
from attnlab.saved.metrics import read_rows
from attnlab.subjects.examples import read_examples


@dataclass(frozen=True)
class BeforeAndAfter:
    """Greedy BLEU, before the first step and at a later one."""

    new: tuple[float, float]  # on the corpus's held-out pairs
    old: tuple[float, float] | None  # on the starting model's own examples, if it has any
    outputs: list[tuple[str, str, str]]  # each of those examples, and its translation before and after

    @classmethod
    def of(cls, progress: Progress, step: int | None = None) -> Self | None:
        """None for a run from random weights, or one that has been scored only once."""
        run, rows = progress.run, [row for row in progress.validation if step is None or row["step"] <= step]
        if len(rows) < 2 or rows[0]["step"] != 0 or "bleu" not in rows[0]:
            return None
        first, last = rows[0], rows[-1]
        if "earlier_bleu" not in first:
            return cls((first["bleu"], last["bleu"]), None, [])
        written = {row["step"]: row.get("earlier", []) for row in read_rows(run.snapshots_path, "snapshot")}
        sources = [each.source for each in read_examples(run.start_folder) if each.reference]
        outputs = list(zip(sources, written.get(0, []), written.get(last["step"], []), strict=False))
        return cls((first["bleu"], last["bleu"]), (first["earlier_bleu"], last["earlier_bleu"]), outputs)

    def finding(self) -> str:
        text = _("BLEU on the new held-out pairs: {before:.1f} before, {after:.1f} after.")
        parts = [text.format(before=self.new[0], after=self.new[1])]
        if self.old:
            text = _("On the starting model's own {count}: {before:.1f} before, {after:.1f} after.")
            parts.append(text.format(count=counts.examples(len(self.outputs)), before=self.old[0], after=self.old[1]))
        return " ".join(parts)
