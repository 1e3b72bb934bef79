"""The commands that measure a model's heads over a corpus."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress

from attnlab.cli.options import Columns, Device, Encoding, Header, Model, Sheet, reading, tell
from attnlab.config import DataConfig
from attnlab.data.reading.sentences import read_corpus
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.outputs import output_format, require_writable


def importance(
    model: Model = "en-de",
    data: Annotated[
        list[Path] | None, typer.Option(help="Held-out pairs. By default, the model's validation set.")
    ] = None,
    columns: Columns = None,
    header: Header = None,
    sheet: Sheet = None,
    encoding: Encoding = "utf-8-sig",
    sentences: Annotated[
        int, typer.Option(min=1, help="This many rank the heads, and as many test the ranking.")
    ] = 200,
    seed: Annotated[int, typer.Option(help="Chooses the sentences and the random orders.")] = 0,
    output: Annotated[
        Path | None, typer.Option(help="A JSON file. The app shows a model folder's importance.json.")
    ] = None,
    device: Device = None,
) -> None:
    """Print each head's rise in loss when it is off, the most important first."""
    from attnlab.data.reading.reader import PairReader
    from attnlab.subjects.finding import model_folder
    from attnlab.subjects.loading import load_model
    from attnlab.subjects.searcher import Searcher
    from attnlab.topics.matters.importance import Importance, held_out_pairs

    if output:
        require_writable(output)
    if not isinstance(translator := load_model(model, device), Searcher):
        raise LabError(_("{name} does not translate, so it has no BLEU to rank its heads by.").format(name=model))
    own = DataConfig(files=tuple(map(str, data or ())), **reading(encoding, columns, header, sheet))
    found = Importance.of(
        translator, list(PairReader(own)) if data else held_out_pairs(translator, model_folder(model)), sentences, seed
    )
    for rise, head in sorted(zip(found.loss_rises, found.heads, strict=True), reverse=True):
        print(*head, f"{rise:.4f}", sep="\t")
    if output:
        found.write(output)


def heads(
    data: Annotated[list[Path], typer.Option(help="Sentences, one a line; a table of pairs; or two aligned files.")],
    output: Annotated[Path, typer.Option(help="A .csv file, or a figure: .svg, .pdf or .png.")],
    model: Model = "en-de",
    alignments: Annotated[Path | None, typer.Option(help="For each pair, a line of links such as 0-0 1-2.")] = None,
    columns: Columns = None,
    header: Header = None,
    sheet: Sheet = None,
    encoding: Encoding = "utf-8-sig",
    device: Device = None,
) -> None:
    """Save each head's traits over a corpus, with 95% intervals. With alignments, add its alignment error rate."""
    from attnlab.subjects.loading import load_model
    from attnlab.topics.heads.corpus import FORMATS, HeadSurvey

    output_format(output, FORMATS)
    require_writable(output)
    corpus = read_corpus(DataConfig(files=tuple(map(str, data)), **reading(encoding, columns, header, sheet)))
    subject = load_model(model, device)
    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(_("Running the model on many sentences…"), total=1)
        found = HeadSurvey.of(subject, corpus, alignments, lambda share: bar.update(task, completed=share))
    found.save(output)
    for note in found.notes:
        tell(note)
    print(*found.summary(), output, sep="\n")
