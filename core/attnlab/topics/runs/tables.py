"""The settings in which runs differ."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

from attnlab.figures.style import SERIES_COLOURS
from attnlab.figures.tables import coloured_name, table_html
from attnlab.i18n import _


def differences_html(names: Sequence[str], differences: Mapping[str, Sequence[Any]]) -> str:
    def spelled(value: Any) -> str:
        return ", ".join(map(str, value)) or "–" if isinstance(value, tuple) else "–" if value is None else str(value)

    headings = [_("Setting"), *(coloured_name(name, series % len(SERIES_COLOURS)) for series, name in enumerate(names))]
    rows = ([key, *(escape(spelled(value)) for value in values)] for key, values in differences.items())
    return table_html("differences", headings, rows)
