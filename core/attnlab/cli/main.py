"""The list of commands, and the one place where a user's mistake becomes a message."""

import errno
import io
import os
import sys
from typing import Annotated

import typer

from attnlab import __version__
from attnlab.cli import corpora, experiments, homework, launching, ranking, teaching, training, upkeep, using
from attnlab.errors import LabError
from attnlab.i18n import _

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(launching.app)
for command in (
    using.translate,
    using.generate,
    using.inspect,
    using.tour,
    using.evaluate,
    using.export,
    ranking.importance,
    ranking.heads,
    corpora.corpus,
    corpora.distil,
    training.train,
    training.resume,
    experiments.experiment,
    homework.exercises,
    homework.grade,
    teaching.lesson,
    teaching.quiz,
    teaching.slides,
    teaching.site,
    teaching.fetch,
    upkeep.doctor,
    upkeep.clean,
):
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Train, run and look inside the Transformer of "Attention Is All You Need"."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows would write a pipe or a file in its local code page
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        try:
            app(prog_name="attnlab")
        finally:
            sys.stdout.flush()
    except LabError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        if error.filename or error.errno not in (errno.ENOSPC, errno.EFBIG, errno.EPIPE):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python's own last flush fails too
        message = _("Cannot write the output: {cause}.").format(cause=error.strerror)
        sys.exit(1 if error.errno == errno.EPIPE else f"Error: {message}")
