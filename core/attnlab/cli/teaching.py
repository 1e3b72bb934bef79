"""Commands that prepare a class."""

import json
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from attnlab.cli.options import tell
from attnlab.course.lessons import SHIPPED, Lesson, shipped_path
from attnlab.course.lessons.reading import read_lesson, shipped_lessons
from attnlab.errors import LabError, suggestion
from attnlab.i18n import _
from attnlab.outputs import output_format, require_writable, save_output
from attnlab.storage import home


def _shipped_name(file: Path) -> str | None:
    return name if (name := str(file).lower()) in SHIPPED and not file.is_file() else None


def _checked_lesson(file: Path) -> Lesson:
    """From a file, or by a shipped lesson's name."""
    from attnlab.topics import check_lesson

    if name := _shipped_name(file):
        return read_lesson(shipped_path(name))
    if not (file.suffix or file.exists()):
        raise LabError(_("There is no lesson '{name}'.").format(name=file), suggestion(str(file), SHIPPED))
    check_lesson(read := read_lesson(file), file.name)
    for remark in read.remarks:
        tell(remark)
    return read


class QuizFormat(StrEnum):
    GIFT = "gift"
    QTI = "qti"


def quiz(
    form: Annotated[
        QuizFormat, typer.Option("--format", help="gift for Moodle, qti for Canvas.", case_sensitive=False)
    ],
    output: Annotated[Path, typer.Option(help="A text file for gift, and a .zip for qti.")],
    lesson: Annotated[
        list[Path] | None,
        typer.Option(help="A file, or a shipped lesson's name. May be repeated. By default all shipped ones."),
    ] = None,
    variants: Annotated[int, typer.Option(help="Of each numerical question.", min=0, max=500)] = 10,
    seed: Annotated[int | None, typer.Option(help="For the numerical questions. By default a new, secret one.")] = None,
) -> None:
    """Write the lessons' questions, and numerical ones from By hand, as a quiz to import."""
    from attnlab.courseware.gift import gift
    from attnlab.courseware.qti import qti
    from attnlab.courseware.questions import lesson_group, numerical_groups

    output_format(output, ["zip"] if form == QuizFormat.QTI else ["txt", "gift"])
    seed = secrets.randbelow(10**12) if seed is None else seed
    lessons = [*map(_checked_lesson, lesson)] if lesson else shipped_lessons().values()
    if not (
        groups := [each for each in (*map(lesson_group, lessons), *numerical_groups(variants, seed)) if each.questions]
    ):
        raise LabError(_("There is no question to write."))
    save_output(output, gift(groups) if form == QuizFormat.GIFT else qti(groups, _("Attention by hand")))
    print(output)
    if variants:
        tell(_("The numerical questions have the seed {seed}. Keep it from the students.").format(seed=seed))


def slides(
    lesson: Annotated[Path, typer.Argument(help="A lesson's file, or a shipped lesson's name.")],
    output: Annotated[Path, typer.Option(help="The .pptx file.")],
    site: Annotated[
        str | None, typer.Option(help="Your site, for the links. By default they open the app.", metavar="URL")
    ] = None,
) -> None:
    """Write a lesson as an editable deck, with its real figures, and print its path."""
    from attnlab.courseware.slides import deck_of, live_views
    from attnlab.site.recording import Workshop
    from attnlab.views.addresses import USUAL_APP, site_root

    output_format(output, ["pptx"])
    require_writable(output)
    address = live_views(USUAL_APP, None if site is None else site_root(site), _shipped_name(lesson))
    save_output(output, deck_of(_checked_lesson(lesson), address, Workshop(), tell))
    print(output)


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
