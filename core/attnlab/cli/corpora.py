"""Commands that read a corpus, or make one."""

import json
from pathlib import Path
from typing import Annotated

import typer

from attnlab import counts
from attnlab.cli.options import Beam, Columns, Device, Encoding, Header, Sheet, reading, tell
from attnlab.config import DataConfig
from attnlab.data.reading.reader import PairReader
from attnlab.errors import LabError
from attnlab.i18n import _


def corpus(
    files: Annotated[list[Path], typer.Argument(help="A TSV, CSV, XLSX, JSON or TMX file, or two aligned files.")],
    columns: Columns = None,
    header: Header = None,
    sheet: Sheet = None,
    encoding: Encoding = "utf-8-sig",
) -> None:
    """Print a corpus's pairs as training would read them, as JSON Lines."""
    if len(files) > 2:
        raise LabError(
            _("Give one table of pairs, or two aligned files, and not {count} files.").format(count=len(files))
        )
    reader = PairReader(DataConfig(files=tuple(map(str, files)), **reading(encoding, columns, header, sheet)))
    count, encode = 0, json.JSONEncoder(ensure_ascii=False).encode
    for source, target in reader:
        count += 1
        print(f'{{"source": {encode(source)}, "target": {encode(target)}}}')
    source, target = reader.names
    tell(_("Pairs read: {count:,}, from {source} to {target}.").format(count=count, source=source, target=target))
    for note in reader.notes:
        tell(note)


def distil(
    teacher: Annotated[str, typer.Option(help="A translator: a shipped name, a model or run folder, or hf:NAME.")],
    file: Annotated[Path, typer.Option("--input", help="A file with one sentence a line.")],
    output: Annotated[Path, typer.Option(help="A .tsv file of pairs. The same command resumes it.")],
    prefix: Annotated[str, typer.Option(help="An instruction, such as 'translate English to French:'.")] = "",
    beam: Beam = 1,
    keep_all: Annotated[bool, typer.Option("--keep-all", help="Keep the pairs that the filters would drop.")] = False,
    encoding: Encoding = "utf-8-sig",
    device: Device = None,
) -> None:
    """Make a corpus: a teacher translates your sentences, and faulty pairs are dropped."""
    from attnlab.cli.progress import counting
    from attnlab.subjects.loading import load_model
    from attnlab.training.distilling import Distillation, Settings

    job = Distillation(file, output, Settings(teacher, prefix.strip(), beam, keep_all), encoding)
    if job.done == job.total:
        tell(_("{path} is already complete.").format(path=output))
    else:
        if job.done:
            tell(_("Resuming after sentence {done:,} of {total:,}.").format(done=job.done, total=job.total))
        try:
            with counting(job.total, job.done) as show:
                job.run(load_model(teacher, device), show)
        except KeyboardInterrupt:
            tell(_("Stopped after {done}. Run the same command to continue.").format(done=counts.sentences(job.done)))
            raise typer.Exit(130) from None
    for line in job.summary():
        tell(line)
    print(output)
