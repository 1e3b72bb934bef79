"""Commands that set homework, and mark it."""

from pathlib import Path
from typing import Annotated

import typer

from attnlab.cli.options import tell
from attnlab.course.exercises.notebook import write_notebook
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.outputs import output_format, require_writable


def exercises(
    folder: Annotated[Path, typer.Argument(help="Where the notebook goes. Nothing there is overwritten.")],
    solutions: Annotated[bool, typer.Option("--solutions", help="Write the teacher's copy.")] = False,
    assignment: Annotated[bool, typer.Option("--assignment", help="The week's homework, in place of the lab.")] = False,
    install_from: Annotated[
        str,
        typer.Option(
            help="Where the notebook gets the lab if it is missing: a wheel's or a git URL.", metavar="ADDRESS"
        ),
    ] = "",
) -> None:
    """Write a notebook in which a student implements the paper's parts, and print its path."""
    print(write_notebook(folder, solutions, assignment, install_from))
    if not install_from:
        tell(_("Open it in Jupyter (pip install notebook), with the Python that has Attention Lab."))


def grade(
    submissions: Annotated[Path, typer.Argument(help="A folder or a zip file of notebooks.", metavar="FOLDER_OR_ZIP")],
    output: Annotated[Path, typer.Option(help="The CSV of marks. Feedback goes beside it.")] = Path("marks.csv"),
    gradebook: Annotated[
        Path | None, typer.Option(help="Canvas's export or Moodle's worksheet. The output is this file, filled in.")
    ] = None,
    column: Annotated[str | None, typer.Option(help="The assignment's title, in a Canvas export.")] = None,
    seeded_only: Annotated[
        bool, typer.Option("--seeded-only", help="Count only the assignment's seeded questions, for the gradebook.")
    ] = False,
    timeout: Annotated[float, typer.Option(help="Processor seconds for each cell and each exercise.", min=1)] = 20,
    no_sandbox: Annotated[bool, typer.Option("--no-sandbox", help="Run students' code with your own rights.")] = False,
) -> None:
    """Mark the lab's or the assignment's notebooks, each isolated from your files and from the network."""
    from attnlab.course.grading.gradebook import read_gradebook

    output_format(output, ["csv"])
    if column is not None and not gradebook:
        raise LabError(_("--column chooses a column of the file that --gradebook names."))
    book = read_gradebook(gradebook, column) if gradebook else None

    from attnlab.course.grading import report, returning
    from attnlab.course.grading.answers import has_questions
    from attnlab.course.grading.sandbox import require_sandbox
    from attnlab.course.grading.submissions import read_submissions

    if no_sandbox:
        tell(_("With --no-sandbox, students' code can do whatever you can."))
    else:
        require_sandbox(submissions, output, gradebook or output)
    notebooks, others = read_submissions(submissions)
    paths, everyone, (folder, archive) = [each.path for each in notebooks], [], report.beside(output)
    require_writable(output)
    if seeded_only and not (book and any(map(has_questions, notebooks))):
        raise LabError(_("--seeded-only needs --gradebook, and the assignment's notebooks."))
    if book:
        returning.require_a_match(book, paths)
    for number, marked in enumerate(report.mark_all(notebooks, timeout, not no_sandbox), 1):
        everyone.append(marked)
        tell(f"{number}/{len(notebooks)} {marked.path}: {marked.total}")
    students, table = (
        returning.standings(everyone, seeded_only),
        report.marks_csv(everyone, report.columns_for(notebooks)),
    )
    print(
        summary := report.summary(everyone, others, returning.fill_in(book, students, paths + others) if book else ())
    )
    files = {output: book.content(), folder / "marks.csv": table} if book else {output: table}
    if students := {name: each for name, each in students.items() if not book or name in book.students}:
        files[archive] = returning.feedback_zip(students)
    report.save(output, files, everyone, summary)
    tell(_("The marks are in {path}, and each student's feedback in {folder}.").format(path=output, folder=folder))
    if students:
        tell(_("Upload {path} to give the feedback back.").format(path=archive))
