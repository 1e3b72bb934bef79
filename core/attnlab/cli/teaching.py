"""Commands that prepare a class."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from attnlab.cli.options import tell
from attnlab.course.exercises.notebook import write_notebook
from attnlab.course.lessons import Lesson
from attnlab.course.lessons.reading import read_lesson
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.outputs import require_writable
from attnlab.storage import home


def exercises(
    folder: Annotated[Path, typer.Argument(help="Where the notebook goes. Nothing there is overwritten.")],
    solutions: Annotated[bool, typer.Option("--solutions", help="Write the teacher's copy.")] = False,
    assignment: Annotated[bool, typer.Option("--assignment", help="The homework that follows the lab.")] = False,
) -> None:
    """Write a notebook in which a student implements the paper's parts, and print its path."""
    print(write_notebook(folder, solutions, assignment))
    tell(_("Open it in Jupyter (pip install notebook), with the Python that has Attention Lab."))


def grade(
    submissions: Annotated[Path, typer.Argument(help="A folder or a zip file of notebooks.", metavar="FOLDER_OR_ZIP")],
    output: Annotated[Path, typer.Option(help="The CSV of marks. Feedback goes in a folder beside it.")] = Path(
        "marks.csv"
    ),
    timeout: Annotated[float, typer.Option(help="Processor seconds for each cell and each exercise.", min=1)] = 20,
    no_sandbox: Annotated[bool, typer.Option("--no-sandbox", help="Run students' code with your own rights.")] = False,
) -> None:
    """Mark the lab's or the assignment's notebooks, each isolated from your files and from the network."""
    from attnlab.course.grading import report
    from attnlab.course.grading.sandbox import require_sandbox
    from attnlab.course.grading.submissions import read_submissions

    if output.suffix.lower() != ".csv" or output.is_dir():
        raise LabError(_("The output's name must end in one of: {choices}.").format(choices=".csv"))
    if no_sandbox:
        tell(_("With --no-sandbox, students' code can do whatever you can."))
    else:
        require_sandbox(submissions, output)
    notebooks, others = read_submissions(submissions)
    require_writable(output)
    columns, everyone = report.columns_for(notebooks), []
    for number, marked in enumerate(report.mark_all(notebooks, timeout, not no_sandbox), 1):
        everyone.append(marked)
        tell(f"{number}/{len(notebooks)} {marked.path}: {marked.total}")
    print(summary := report.summary(everyone, others))
    table = report.marks_csv(everyone, columns)
    folder = report.save(output, table, everyone, summary)
    tell(_("The marks are in {path}, and each student's feedback in {folder}.").format(path=output, folder=folder))


def _checked_lesson(file: Path) -> Lesson:
    from attnlab.topics import check_lesson

    check_lesson(read := read_lesson(file), file.name)
    for remark in read.remarks:
        tell(remark)
    return read


def site(
    folder: Annotated[Path, typer.Argument(help="Where the site goes. An earlier site there is replaced.")],
    lesson: Annotated[list[Path] | None, typer.Option(help="A lesson of your own, to add. May be repeated.")] = None,
    model: Annotated[
        list[Path] | None, typer.Option(help="A run or model folder of your own, to add. May be repeated.")
    ] = None,
    serve: Annotated[
        bool, typer.Option("--serve", help="Then serve it to this machine, and print its address.")
    ] = False,
    port: Annotated[
        int | None, typer.Option(help="For --serve. By default 8000, or else any free one.", min=0, max=65535)
    ] = None,
) -> None:
    """Write the lab as a static site that runs in a browser, and print the path of its first page."""
    from attnlab.site.building import write_site
    from attnlab.site.serving import site_server

    lessons = list(map(_checked_lesson, lesson or ()))
    if not serve:
        print(write_site(folder, lessons, model or (), tell))
        return
    with site_server(folder, port) as server:  # first, so that a port that is taken is named at once
        write_site(folder, lessons, model or (), tell)
        print(f"http://127.0.0.1:{server.server_port}/", flush=True)
        tell(_("Press Ctrl+C to stop."))
        with suppress(KeyboardInterrupt):
            server.serve_forever()


def lesson(file: Annotated[Path, typer.Argument(help="A lesson's text file.")]) -> None:
    """Check a lesson, and print it as it was read, in JSON."""
    read = asdict(_checked_lesson(file))
    del read["remarks"]
    for step in read["steps"]:
        unused = (key for key in ("choices", "right", "items", "notes") if not step[key])
        for key in ("line", "line_of_changes", *unused):
            del step[key]
    print(json.dumps(read, ensure_ascii=False, indent=2))


def fetch(
    folder: Annotated[Path | None, typer.Argument(help="By default, the one where this machine's app looks.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every model in the menu, and every data set.")] = False,
) -> None:
    """Download all that the lessons and the site use into one folder, and print it. It honours HF_ENDPOINT."""
    from attnlab.data import downloads
    from attnlab.site import runtime
    from attnlab.subjects.hub import catalogue

    root, failures = (folder or home() / "data").absolute(), []
    jobs: dict[str, Callable[[], object]] = {
        name: partial(_fetch_model, name, root) for name in (catalogue.OFFERED if everything else catalogue.IN_LESSONS)
    }
    jobs |= {
        name: partial(downloads.copy_into, name, root)
        for name in (downloads.public_files() if everything else downloads.IN_LESSONS)
    }
    jobs[runtime.FOLDER] = partial(runtime.runtime_files, root)
    for name, job in jobs.items():
        try:
            job()
            tell(f"✓ {name}")
        except LabError as error:  # the others may still work
            failures.append(name)
            tell(f"✗ {error}")
    print(root)
    if failures:
        raise LabError(
            _("Still missing: {names}. Run this again to fetch only those.").format(names=", ".join(failures))
        )
    tell(_("On another machine, copy that folder and set ATTNLAB_DATA to it."))


def _fetch_model(model: str, root: Path) -> None:
    from attnlab.subjects.hub import downloading, files

    name = model.removeprefix(files.PREFIX)
    if files.is_whole(files.folder_in(root, name)):
        return
    if copy := files.local_copy(name):
        files.copy_into(copy, name, root)
        return
    sizes = downloading.download_sizes(name)
    tell(_("Downloading {name}: {size:,.0f} MB.").format(name=name, size=sum(sizes.values()) / 1e6))
    downloading.download(name, sizes, root=root)
