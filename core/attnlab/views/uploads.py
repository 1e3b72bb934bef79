"""The link keys of an uploaded corpus."""

from typing import NamedTuple

from attnlab.errors import LabError
from attnlab.i18n import _


class ReadingKeys(NamedTuple):
    upload: str
    encoding: str
    sheet: str
    header: str
    source: str
    target: str


def missing_upload() -> LabError:
    return LabError(_("This link names an upload that is not here. Upload the file again."))
