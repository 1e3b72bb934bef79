"""What the gate needs of Streamlit's server, which any release may change."""

from streamlit import config
from streamlit.web.server.server_util import get_url as url_of
from streamlit.web.server.starlette.starlette_websocket import is_host_allowed as allows_host

__all__ = ["UPLOAD_PATH", "allow_hosts", "allows_host", "needs_no_owner", "url_of"]

UPLOAD_PATH = "/_stcore/upload_file/"
_PUBLIC = "static/", "_stcore/health", "_stcore/host-config"  # Streamlit's own files, and whether it is up


def allow_hosts(hosts: list[str]) -> None:
    """Beside those that are allowed already."""
    config.set_option("server.allowedHosts", [*config.get_option("server.allowedHosts"), *hosts])


def needs_no_owner(path: str) -> bool:
    base = config.get_option("server.baseUrlPath").strip("/")
    return path.lstrip("/").removeprefix(base).lstrip("/").startswith(_PUBLIC)
