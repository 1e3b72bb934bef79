"""The menus that say how an uploaded corpus is read."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import streamlit as st

from attnlab.config import DataConfig
from attnlab.data.reading.formats.workbook import sheet_names
from attnlab.data.reading.layout import choose_columns, lone_text_column
from attnlab.data.reading.reader import PairReader
from attnlab.data.reading.sentences import plain_rows
from attnlab.data.text import WORKBOOKS
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.ui.state.links import forget, set_linked
from attnlab.ui.state.wording import name_box
from attnlab.ui.widgets.inputs import menu
from attnlab.views.markdown import plain
from attnlab.views.spelling import distinct
from attnlab.views.uploads import ReadingKeys


def _encodings() -> dict[str, str]:
    return {
        "utf-8-sig": "UTF-8",
        "utf-16": _("UTF-16 (Excel's Unicode text)"),
        "cp1252": _("Windows-1252 (Western)"),
        "cp1250": _("Windows-1250 (Central European)"),
        "cp1251": _("Windows-1251 (Cyrillic)"),
        "cp1253": _("Windows-1253 (Greek)"),
        "cp1254": _("Windows-1254 (Turkish)"),
        "cp1255": _("Windows-1255 (Hebrew)"),
        "cp1256": _("Windows-1256 (Arabic)"),
        "gb18030": _("GBK or GB18030 (Chinese)"),
        "cp950": _("Big5 (Chinese)"),
        "cp932": _("Shift JIS (Japanese)"),
        "cp949": _("Windows-949 (Korean)"),
        "mac-roman": "Mac Roman",
    }


@st.cache_data(max_entries=8, show_spinner=False)
def _sides(data: DataConfig, may_lack_target: bool) -> tuple[dict[int, str], tuple[int, int] | None]:
    """What could be a side, by number, and the two that the reader would take. A target of 0 is none."""
    if len(files := data.files) == 2:
        return {number: Path(each).name for number, each in enumerate(files, 1)}, (1, 2)
    if may_lack_target and (rows := plain_rows(data)):
        return {number: f"{number}: {each[:40]}" for number, each in enumerate(rows[0], 1)}, (
            1,
            2 if rows[0][1:] else 0,
        )
    layout = PairReader(data).layout()
    names = {each.index + 1: f"{each.index + 1}: {(each.heading or each.cells[0])[:40]}" for each in layout.columns}
    if may_lack_target and (column := lone_text_column(layout)):
        return names, (column.index + 1, 0)
    try:
        source, target = choose_columns(layout, (), files[0])
    except LabError:
        if len(names) < 2:
            raise
        return names, None
    return names, (source.index + 1, target.index + 1)


_sheet_names = st.cache_data(max_entries=8, show_spinner=False)(sheet_names)


def pick_reading(
    files: tuple[str, ...], keys: ReadingKeys, on_change: Callable[[], None], may_lack_target: bool = False
) -> DataConfig:
    """The encoding or the sheet, the header, and the direction."""

    def change(*stale: str, **values: object) -> None:
        forget(*stale)
        set_linked(**values)
        on_change()

    left, middle, right, header_area, file_area, last = st.columns([5, 3, 5, 4, 4, 3], vertical_alignment="bottom")
    last.button(
        _("Other files"),
        help=plain(", ".join(Path(each).name for each in files)),
        on_click=lambda: change(*keys),
        width="stretch",
    )
    for flag, label in {
        "--columns": _("Source and Target"),
        "--header": _("Header"),
        "--no-header": _("Has none"),
        "--sheet": _("Sheet"),
        "--encoding": _("Encoding"),
    }.items():
        name_box(flag, label)
    data, anew = DataConfig(files=files), partial(change, keys.source, keys.target)  # another sheet has other columns
    with header_area:
        headers = {"auto": _("Automatic"), "yes": _("Has a header"), "no": _("Has none")}
        data = replace(data, header=menu(_("Header"), keys.header, headers, "auto", on_change, always=False))
    with file_area:
        if len(files) == 1 and Path(files[0]).suffix.lower() in WORKBOOKS:
            sheets = {"": _("The first table")} | {name: name for name in _sheet_names(Path(files[0]))}
            data = replace(data, sheet=menu(_("Sheet"), keys.sheet, distinct(sheets), "", anew, always=False))
        else:
            data = replace(data, encoding=menu(_("Encoding"), keys.encoding, _encodings(), "utf-8-sig", on_change))
    names, default = _sides(data, may_lack_target)
    options = names if default else {0: _("Choose…")} | names
    with left:
        source = menu(_("Source"), keys.source, options, (default or (0, 0))[0], on_change)
    with right:
        targets = names | {0: _("None")} if may_lack_target and len(files) == 1 else options
        target = menu(_("Target"), keys.target, targets, (default or (0, 0))[1], on_change)
    swapped = partial(change, **{keys.source: target, keys.target: source})
    middle.button(_("⇄ Swap"), on_click=swapped, width="stretch", disabled=not target)
    if not source or not (target or may_lack_target):
        raise LabError(_("It is not clear which two columns hold the pairs. Choose the source and the target."))
    if source == target:
        raise LabError(_("The source and the target are the same. Choose two different ones."))
    return replace(data, columns=f"{source},{target}" if target else str(source))
