"""The address of a view, in the app and on a site."""

import re
from collections.abc import Mapping
from urllib.parse import urlsplit

from attnlab.course.lessons import HOME_PAGE
from attnlab.course.lessons.writing import query_of
from attnlab.errors import LabError
from attnlab.i18n import _, language

USUAL_APP = "http://localhost:8501"


def _with_query(path: str, settings: Mapping[str, str]) -> str:
    return path + "?" * bool(settings) + query_of(settings)


def in_the_app(root: str, page: str, settings: Mapping[str, str]) -> str:
    spoken = {} if language() == "en" else {"lang": language()}
    return _with_query(f"{root.rstrip('/')}/{'' if page == HOME_PAGE else page}", {**settings, **spoken})


def site_root(typed: str) -> str:
    """The folder of a site, from the address of any of its pages."""
    if not re.match(r"https?://[^\s/\[\]]+\S*$", typed := typed.strip(), re.IGNORECASE):
        raise LabError(_("Give the site's whole address, such as https://example.org/lab/."))
    parts = urlsplit(typed)
    folder = re.sub(r"(/zh)?/[^/]*\.html$", "", parts.path)
    return f"{parts.scheme}://{parts.netloc}{folder.rstrip('/')}/"


def on_a_site(root: str, page: str, settings: Mapping[str, str]) -> str:
    folder = "" if language() == "en" else f"{language()}/"
    return _with_query(f"{root}{folder}{'index' if page == HOME_PAGE else page}.html", settings)
