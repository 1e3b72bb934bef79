"""The menus that say how an uploaded corpus is read."""

from collections.abc import Callable, Generator
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from attnlab.config import DataConfig
from attnlab.data.reading.formats.workbook import sheet_names
from attnlab.data.reading.layout import choose_columns, lone_text_column
from attnlab.data.reading.reader import PairReader
from attnlab.data.reading.sentences import plain_rows
from attnlab.data.text import WORKBOOKS
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.views.blocks import Block, Button, Columns, Values, Widget
from attnlab.views.controls import Clicked, Controls, Menu
from attnlab.views.link import Link
from attnlab.views.markdown import plain
from attnlab.views.spelling import distinct


class ReadingKeys(NamedTuple):
    upload: str
    encoding: str
    sheet: str
    header: str
    source: str
    target: str


def missing_upload() -> LabError:
    return LabError(_("This link names an upload that is not here. Upload the file again."))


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


@lru_cache(maxsize=8)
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


_sheet_names = lru_cache(maxsize=8)(sheet_names)


def reading_controls(keys: ReadingKeys) -> Controls:
    menu = partial(Menu, place="inline", of=(keys.upload,))
    headers = {"auto": _("Automatic"), "yes": _("Has a header"), "no": _("Has none")}
    flags, of_a_sheet = {"--header": _("Header"), "--no-header": _("Has none")}, (keys.upload, keys.sheet)
    return {
        keys.upload: Clicked(),
        keys.encoding: menu(_("Encoding"), _encodings(), options={"--encoding": _("Encoding")}),
        keys.sheet: menu(_("Sheet"), always=False, options={"--sheet": _("Sheet")}),
        keys.header: menu(_("Header"), headers, always=False, options=flags),
        keys.source: menu(_("Source"), of=of_a_sheet, options={"--columns": _("Source and Target")}),
        keys.target: menu(_("Target"), of=of_a_sheet),
    }


def choose_reading(
    link: Link,
    files: tuple[str, ...],
    keys: ReadingKeys,
    then: Callable[[], Values] = dict,
    may_lack_target: bool = False,
) -> Generator[Block, None, DataConfig]:
    """The encoding or the sheet, the header, and the direction."""
    data = DataConfig(files=files, header=link.get(keys.header, then=then))
    if is_workbook := len(files) == 1 and Path(files[0]).suffix.lower() in WORKBOOKS:
        sheets = {"": _("The first table")} | {name: name for name in _sheet_names(Path(files[0]))}
        data = replace(data, sheet=link.get(keys.sheet, distinct(sheets), then=then))
    else:
        data = replace(data, encoding=link.get(keys.encoding, then=then))
    listed, swap = plain(", ".join(Path(each).name for each in files)), []
    try:
        names, default = _sides(data, may_lack_target)
        options = names if default else {0: _("Choose…")} | names
        targets = names | {0: _("None")} if may_lack_target and len(files) == 1 else options
        source = link.get(keys.source, options, (default or (0, 0))[0], then=then)
        target = link.get(keys.target, targets, (default or (0, 0))[1], then=then)
        swapped = {keys.source: target, keys.target: source}
        swap.append(Button(_("⇄ Swap"), swapped, then=then, wide=True, disabled=not target))
    finally:  # also before a refusal, so that the mistake can be mended
        menus = ([Widget(key)] for key in (keys.target, keys.header, keys.sheet if is_workbook else keys.encoding))
        other = Button(_("Other files"), {keys.upload: None}, then=then, help=listed, wide=True)
        yield Columns([[Widget(keys.source)], swap, *menus, [other]], [5, 3, 5, 4, 4, 3], align="bottom")
    if not source or not (target or may_lack_target):
        raise LabError(_("It is not clear which two columns hold the pairs. Choose the source and the target."))
    if source == target:
        raise LabError(_("The source and the target are the same. Choose two different ones."))
    return replace(data, columns=f"{source},{target}" if target else str(source))
