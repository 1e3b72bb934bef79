"""A user's corpus before training: the upload, how it is read, and a preview."""

from collections.abc import Generator

from attnlab.classroom.access import RUN, Access
from attnlab.config import DataConfig, RunConfig
from attnlab.data.uploads import upload_of
from attnlab.i18n import _, joined
from attnlab.recipes import load_recipe
from attnlab.recipes.proposal import RECIPE
from attnlab.subjects.finding import shipped_names
from attnlab.topics.train.controls import KEYS, RECORDED
from attnlab.topics.train.corpus_figures import lengths_figure, pairs_html, pieces_html
from attnlab.topics.train.settings import without_proposal
from attnlab.training.custom import Preview
from attnlab.views.blocks import Block, Caption, Chart, Columns, Finding, Html, Notice, Upload, Values, View, Widget
from attnlab.views.corpus_reading import choose_reading, missing_upload
from attnlab.views.link import Link
from attnlab.views.spelling import distinct

_RANDOM = "random"


def corpus_of(visitor: Access, config: RunConfig) -> dict[str, str]:
    """The link keys of a run's corpus."""
    data, (source, _comma, target) = config.data, config.data.columns.partition(",")
    values = upload_of(data.files), data.encoding, data.sheet, data.header, source, target
    return dict(zip(KEYS, values, strict=True)) | {"start_from": visitor.model_name(config.train.start) or _RANDOM}


def _starts(visitor: Access) -> dict[str, str]:
    shipped = {name: name for name in shipped_names() if load_recipe(name).model.task == "translate"}
    runs = {run_id: run for run_id, run in visitor.runs().items() if run.status().state == "finished"}
    own = {RUN + run_id: run.name for run_id, run in runs.items() if run.config.model.task == "translate"}
    return distinct({_RANDOM: _("Random weights"), **shipped, **own})


def _preview(link: Link, data: DataConfig, start: str) -> Preview:
    read = {f"data.{name}": getattr(data, name) for name in ("files", "encoding", "columns", "header", "sheet")}
    config = load_recipe(RECIPE).changed({**read, "train.start": "" if start == _RANDOM else start})
    return link.work.cached(
        "preview", config, lambda: Preview.of(config), _("Reading the corpus and learning its vocabulary…")
    )


def choose_corpus(link: Link, visitor: Access) -> Generator[Block, None, Preview | None]:
    """None until something is uploaded. Raises if it cannot be read."""
    if not (files := link.models.uploaded(upload := link.get("corpus"))):
        if upload:
            yield Notice(missing_upload().message, "warning")
        label = _(
            "One table of sentence pairs (TSV, CSV, XLSX, JSON or TMX), or two text files that match line by line"
        )
        yield Upload(label, "corpus_files", lambda stored: {"corpus": stored}, "files")
        yield Caption(
            _(
                "A table may have a title, a header, and columns for numbers or credits. Text files may be gzipped. "
                "Choose two files together. A few thousand pairs are a start, and 20,000 are better."
            )
        )
        return None

    def then() -> Values:
        return {**without_proposal(link), "run": RECORDED}

    data = yield from choose_reading(link, files, KEYS, then)
    if (asked := link.asked("start_from") or _RANDOM) not in (starts := _starts(visitor)):
        yield Notice(
            _("The model “{name}” is not here, so the run starts from random weights.").format(name=asked), "warning"
        )
    start, about = (
        link.get("start_from", starts, then=then),
        _(
            "A few hundred pairs are too few to train a translator from random weights, but they can teach a trained "
            "model the vocabulary of a new field. That is fine-tuning."
        ),
    )
    yield Columns([[Widget("start_from")], [Caption(about)]], [1, 3], align="bottom")
    return _preview(link, data, visitor.model_place(start))


def linked_corpus(link: Link, visitor: Access) -> Preview | None:
    """The corpus of the run on screen, without its menus. None if that came from the command line."""
    upload, encoding, sheet, header, source, target = map(link.get, KEYS)
    if not ((files := link.models.uploaded(upload)) and source and target):
        return None
    data = DataConfig("", files, encoding, f"{source},{target}", header, sheet)
    return _preview(link, data, visitor.model_place(link.get("start_from", _starts(visitor))))


def previewed(preview: Preview) -> View:
    finding = _(
        "{count:,} pairs, with {held_out:,} held out for testing. Proposed: {layers} + {layers} layers, "
        "d_model {d_model}, {steps:,} steps."
    )
    if preview.config.train.start:
        finding = _(
            "{count:,} pairs, with {held_out:,} held out for testing. Proposed: {steps:,} steps of fine-tuning."
        )
    model, steps = preview.config.model, preview.config.train.steps
    yield Finding(finding.format(count=preview.count, held_out=preview.held_out, steps=steps, **vars(model)))
    if preview.warning:
        yield Notice(preview.warning, "warning")
    if preview.notes:
        yield Notice(joined(*preview.notes))
    tables = pairs_html(preview.names, preview.first_pairs), pieces_html(preview.vocabulary_size, preview.cut_pairs)
    yield Columns([list(map(Html, tables)), [Chart(lengths_figure(preview.lengths), "lengths")]], [3, 2], "medium")
