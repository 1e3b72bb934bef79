"""Serving a site to this machine, as a static host would."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from os import PathLike
from pathlib import Path
from typing import Any

from attnlab.errors import LabError
from attnlab.i18n import _

USUAL_PORT = 8000


class _Files(SimpleHTTPRequestHandler):
    def guess_type(self, path: str | PathLike[str]) -> str:
        return "text/javascript" if Path(path).suffix == ".js" else super().guess_type(path)  # Windows may say text

    def log_message(self, format: str, *args: Any) -> None:
        pass


def site_server(folder: Path, port: int | None) -> ThreadingHTTPServer:
    """By default on the usual port, where a browser finds the copy that it has stored, or else on any that is free."""
    try:
        return ThreadingHTTPServer(
            ("127.0.0.1", USUAL_PORT if port is None else port), partial(_Files, directory=folder)
        )
    except OSError as error:
        if port is None:
            return site_server(folder, 0)
        raise LabError(
            _("Cannot serve on port {port}: {cause}. Choose another.").format(port=port, cause=error.strerror)
        ) from error
