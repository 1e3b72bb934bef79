"""Marking a class, and what the teacher and each student get from it."""

import hashlib
import re
import secrets
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch

from attnlab.course.exercises.checking import EXERCISES, Examination
from attnlab.course.exercises.exercise import other_inputs
from attnlab.course.grading.answers import QUESTIONS, has_questions
from attnlab.course.grading.authors import author_of
from attnlab.course.grading.kernel import MOST_BYTES
from attnlab.course.grading.marking import Marked, exercises_of, mark
from attnlab.course.grading.submissions import Submission
from attnlab.i18n import _
from attnlab.outputs import as_csv, set_aside
from attnlab.resources import free_host_bytes, usable_cores
from attnlab.storage import write_atomically

MISTAKES_LISTED = 20
_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def columns_for(submissions: Sequence[Submission]) -> list[str]:
    readable = [each for each in submissions if not each.damage] or submissions
    present = {name for each in readable for name in exercises_of(each)}
    return [*(name for name in EXERCISES if name in present), *QUESTIONS * any(map(has_questions, readable))]


def mark_all(submissions: Sequence[Submission], timeout: float, sandboxed: bool) -> Iterator[Marked]:
    """The whole class gets the same inputs, which are new at each marking."""
    torch.set_num_threads(1)
    with other_inputs(1 + secrets.randbelow(2**30)):
        examinations = {name: Examination(EXERCISES[name]) for name in columns_for(submissions) if name in EXERCISES}
    with ThreadPoolExecutor(max(1, min(usable_cores(), int(free_host_bytes() / MOST_BYTES)))) as pool:
        yield from pool.map(lambda each: mark(each, examinations, timeout, sandboxed), submissions)


def marks_csv(everyone: Sequence[Marked], columns: Sequence[str]) -> bytes:
    """With the seeds, so that the teacher can compare them with the students' numbers."""
    seeded = QUESTIONS[0] in columns
    rows = (
        [each.path, *(int(bool(each.results.get(name))) for name in columns), each.total, *[each.seed] * seeded]
        for each in everyone
    )
    return as_csv(["submission", *columns, "total", *["seed"] * seeded], rows)


def feedback_name(marked: Marked) -> str:
    """The digest keeps two long or odd paths apart. A student's id is never cut off."""
    digest = hashlib.sha256(marked.path.encode(errors="replace")).hexdigest()[:6]
    name, author = re.sub(r"[^\w -]+", "_", marked.path)[:70], author_of(marked.path)
    return name + (f"_{author.id[:20]}_" if author and f"_{author.id}_" not in name else "") + f"-{digest}.txt"


def feedback(marked: Marked) -> str:
    total = _("Total: {right} of {count}").format(right=marked.total, count=len(marked.results))
    results = [f"{name}\n{result}" for name, result in marked.results.items()]
    return "\n\n".join([marked.path, *([total] if marked.results else []), *marked.notes, *results]) + "\n"


def commonest_mistakes(everyone: Sequence[Marked]) -> list[str]:
    found = Counter(
        (name, result.message.partition("\n")[0][:200])
        for marked in everyone
        for name, result in marked.results.items()
        if not result and name in EXERCISES
    )
    return [f"{count} × {name}: {message}" for (name, message), count in found.most_common(MISTAKES_LISTED)]


def summary(everyone: Sequence[Marked], other_files: Sequence[str], remarks: Sequence[str] = ()) -> str:
    mistakes = commonest_mistakes(everyone)
    lines = [_("The commonest mistakes:"), *mistakes] if mistakes else [_("No mistakes were found.")]
    for seed in dict.fromkeys(each.seed for each in everyone if each.seed is not None):
        paths = [each.path for each in everyone if each.seed == seed]
        if len({author.id if (author := author_of(each)) else each for each in paths}) > 1:
            lines.append(_("These share the seed {seed}: {names}").format(seed=seed, names=", ".join(paths)))
    lines += [f"{each.path}: {each.notes[0]}" for each in everyone if not each.results]
    if other_files:
        lines.append(_("Not notebooks, and so not marked: {names}").format(names=", ".join(other_files)))
    return _CONTROLS.sub(
        "?", "\n".join([*lines, *remarks])
    )  # a student's message must not steer the teacher's terminal


def beside(output: Path) -> tuple[Path, Path]:
    """The folder of feedback, and its zip."""
    return output.with_name(f"{output.stem}-feedback"), output.with_name(f"{output.stem}-feedback.zip")


def save(output: Path, files: Mapping[Path, bytes], everyone: Sequence[Marked], summary: str) -> None:
    """Writes `files` and each student's feedback. All of an earlier marking is kept, under one number."""
    folder, archive = beside(output)
    set_aside(output, folder, archive)
    texts = {**{feedback_name(each): feedback(each) for each in everyone}, "summary.txt": f"{summary}\n"}
    for path, content in {
        **files,
        **{folder / name: each.encode(errors="replace") for name, each in texts.items()},
    }.items():
        write_atomically(path, content)
