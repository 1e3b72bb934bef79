"""The user's own corpus on the Train page: the upload, how it is read, and a preview."""

from collections.abc import Callable

import streamlit as st

from attnlab.classroom.access import RUN
from attnlab.config import DataConfig, RunConfig
from attnlab.data.uploads import upload_of
from attnlab.i18n import _, language
from attnlab.recipes import load_recipe
from attnlab.recipes.proposal import RECIPE
from attnlab.subjects.loading import shipped_names
from attnlab.training.custom import Preview
from attnlab.ui.shell.frame import worded
from attnlab.ui.state.links import forget, linked, rerun_with, set_linked
from attnlab.ui.state.visitors import visitor
from attnlab.ui.widgets.corpus_reading import pick_reading
from attnlab.ui.widgets.inputs import menu
from attnlab.views.markdown import plain
from attnlab.views.spelling import distinct
from attnlab.views.uploads import ReadingKeys, missing_upload

_KEYS = ReadingKeys("corpus", "encoding", "sheet_name", "header", "source_column", "target_column")
_RANDOM = "random"


def adopt_corpus(config: RunConfig) -> None:
    """That of a run, so that the next run can vary one setting."""
    data = config.data
    forget("start_from", *_KEYS)
    set_linked(start_from=visitor().model_name(config.train.start) or _RANDOM)
    source, _comma, target = data.columns.partition(",")
    set_linked(corpus=upload_of(data.files), encoding=data.encoding, source_column=source, target_column=target)
    set_linked(header=data.header, sheet_name=data.sheet)


def _take_upload() -> None:
    files = st.file_uploader(
        _("One table of sentence pairs (TSV, CSV, XLSX, JSON or TMX), or two text files that match line by line"),
        accept_multiple_files=True,
        max_upload_size=visitor().most_upload_bytes // 10**6,
    )
    st.caption(
        _(
            "A table may have a title, a header, and columns for numbers or credits. Text files may be gzipped. "
            "Choose two files together. A few thousand pairs are a start, and 20,000 are better."
        )
    )
    if files:
        upload = visitor().store_upload([(each.name, each.getvalue()) for each in files])
        forget(*_KEYS[1:])
        rerun_with(corpus=upload)


def _starts() -> dict[str, str]:
    shipped = {name: name for name in shipped_names() if load_recipe(name).model.task == "translate"}
    runs = {run_id: run for run_id, run in visitor().runs().items() if run.status().state == "finished"}
    own = {RUN + run_id: run.name for run_id, run in runs.items() if run.config.model.task == "translate"}
    return distinct({_RANDOM: _("Random weights"), **shipped, **own})


def _pick_start(on_change: Callable[[], None]) -> str:
    if (asked := st.query_params.get("start_from", _RANDOM)) not in (starts := _starts()):
        st.warning(
            plain(_("The model “{name}” is not here, so the run starts from random weights.").format(name=asked))
        )
    left, right = st.columns([1, 3], vertical_alignment="bottom")
    with left:
        start = menu(_("Start from"), "start_from", starts, _RANDOM, on_change, always=False)
    right.caption(
        _(
            "A few hundred pairs cannot train a translator from random weights, but they can teach a trained one a "
            "subject's words. That is fine-tuning."
        )
    )
    return visitor().model_place(start)


@st.cache_data(max_entries=8, show_spinner=False)
def _preview(data: DataConfig, start: str, language: str) -> Preview:
    """`language` is there for the cache, since the notes are in it."""
    read = {f"data.{name}": getattr(data, name) for name in ("files", "encoding", "columns", "header", "sheet")}
    return Preview.of(load_recipe(RECIPE).changed({**read, "train.start": "" if start == _RANDOM else start}))


def pick_corpus(on_change: Callable[[], None]) -> Preview | None:
    """None until something is uploaded. Raises if it cannot be read."""
    if not (files := visitor().uploaded_files(upload := linked("corpus", ""))):
        if upload:
            st.warning(worded(missing_upload()))
        _take_upload()
        return None
    data, start = pick_reading(files, _KEYS, on_change), _pick_start(on_change)
    with st.spinner(_("Reading the corpus and learning its vocabulary…")):
        return _preview(data, start, language())


def linked_corpus() -> Preview | None:
    """The corpus of the run on screen, without its menus. None if that came from the command line."""
    files, (source, target) = (
        visitor().uploaded_files(linked("corpus", "")),
        (linked(key, "") for key in (_KEYS.source, _KEYS.target)),
    )
    if not (files and source and target):
        return None
    header, sheet = linked("header", "auto"), linked("sheet_name", "")
    data = DataConfig("", files, linked("encoding", "utf-8-sig"), f"{source},{target}", header, sheet)
    return _preview(data, visitor().model_place(linked("start_from", _RANDOM, list(_starts()))), language())
