"""From marked notebooks to one mark for each student, in the files that Canvas and Moodle take back."""

import io
import zipfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from attnlab.course.grading.answers import QUESTIONS
from attnlab.course.grading.authors import Author, author_of
from attnlab.course.grading.gradebook import Gradebook
from attnlab.course.grading.marking import Marked
from attnlab.course.grading.report import feedback
from attnlab.errors import LabError
from attnlab.i18n import _


@dataclass(frozen=True)
class Standing:
    author: Author
    share: float
    feedback: str
    notebooks: Sequence[str]  # their paths. The first is the one that counts


def standings(everyone: Sequence[Marked], seeded_only: bool = False) -> dict[str, Standing]:
    """By id. The exercises are those that most of the class did, and a student's best notebook counts."""
    sets = Counter(frozenset(each.results) for each in everyone if each.results)
    exercises = max(sets, key=lambda each: (sets[each], len(each)), default=frozenset())
    if seeded_only:
        exercises = frozenset(QUESTIONS)

    def right(marked: Marked) -> int:
        return sum(bool(marked.results.get(name)) for name in exercises)

    by_id: dict[str, list[tuple[Author, Marked]]] = {}
    for marked in sorted(everyone, key=lambda each: (-right(each), not each.results)):
        if author := author_of(marked.path):
            by_id.setdefault(author.id, []).append((author, marked))
    found = {}
    for student, ((author, best), *others) in by_id.items():
        text = _("Your mark: {right} of {count}.").format(right=right(best), count=len(exercises))
        text += (" " + _("You handed in several notebooks, and the best one counts.")) * bool(others)
        paths = [best.path, *(each.path for _author, each in others)]
        found[student] = Standing(author, right(best) / max(1, len(exercises)), f"{text}\n\n{feedback(best)}", paths)
    return found


def feedback_zip(students: dict[str, Standing]) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for each in students.values():
            archive.writestr(each.author.feedback_path, each.feedback.encode("utf-8-sig", "replace"))
    return content.getvalue()


def _is_in(gradebook: Gradebook, author: Author | None) -> bool:
    return author is not None and author.system == gradebook.system and author.id in gradebook.students


def require_a_match(gradebook: Gradebook, paths: Sequence[str]) -> None:
    """Before the marking, which takes minutes."""
    if not any(_is_in(gradebook, author_of(each)) for each in paths):
        message = _(
            "No notebook's name holds the id of a student in this {system} gradebook. Give the zip as {system} made "
            "it, for the same assignment."
        )
        raise LabError(message.format(system=gradebook.system))


def fill_in(gradebook: Gradebook, students: dict[str, Standing], paths: Sequence[str]) -> list[str]:
    """`paths` are those of all files that were handed in. It returns what the teacher should look at."""
    lines, authors = [], {path: author_of(path) for path in paths}
    for student, name in gradebook.students.items():
        if (standing := students.get(student)) and _is_in(gradebook, standing.author):
            gradebook.fill(student, standing.share, standing.feedback)
            if len(standing.notebooks) > 1:
                message = _("{name} handed in {count} notebooks. The best counts: {path}")
                lines.append(message.format(name=name, count=len(standing.notebooks), path=standing.notebooks[0]))
        elif any(author and author.id == student for author in authors.values()):
            lines.append(_("{name} handed in files but no notebook, and gets no mark.").format(name=name))
        else:
            lines.append(_("{name} handed in nothing, and gets no mark.").format(name=name))
    stray = _("{path} belongs to no one in the gradebook.")
    return lines + [stray.format(path=path) for path, author in authors.items() if not _is_in(gradebook, author)]
