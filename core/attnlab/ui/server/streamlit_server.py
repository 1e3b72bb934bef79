"""The Streamlit server internals that the gate uses. Any Streamlit release may change them."""

from streamlit import config
from streamlit.web.server.server_util import get_url as url_of
from streamlit.web.server.starlette.starlette_websocket import is_host_allowed as allows_host

__all__ = ["UPLOAD_PATH", "allow_hosts", "allows_host", "needs_no_owner", "url_of"]

UPLOAD_PATH = "/_stcore/upload_file/"
_PUBLIC = "static/", "_stcore/health", "_stcore/host-config"  # Streamlit's assets and health checks


def allow_hosts(hosts: list[str]) -> None:
    config.set_option("server.allowedHosts", [*config.get_option("server.allowedHosts"), *hosts])


def needs_no_owner(path: str) -> bool:
    base = config.get_option("server.baseUrlPath").strip("/")
    return path.lstrip("/").removeprefix(base).lstrip("/").startswith(_PUBLIC)
