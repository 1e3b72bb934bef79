"""Server startup: allow this machine's host names, print the owner's link, and open a browser."""

import socket
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from streamlit import config

from attnlab.classroom.addresses import local_addresses
from attnlab.classroom.keys import classroom_key
from attnlab.i18n import _
from attnlab.ui.server.gate import OWNERS_KEY
from attnlab.ui.server.streamlit_server import allow_hosts, url_of
from attnlab.ui.state.starting import prepare_behind

_ANY_ADDRESS = None, "0.0.0.0", "::"
_SECONDS_TO_LISTEN = 0.3


@asynccontextmanager
async def welcome(_app: object) -> AsyncIterator[None]:
    named = config.get_option("browser.serverAddress") if config.is_manually_set("browser.serverAddress") else None
    hosts = [each for each in (named, config.get_option("server.address")) if each not in _ANY_ADDRESS]
    allow_hosts(["localhost", "127.0.0.1", "::1", *hosts])
    if config.get_option("server.address") in _ANY_ADDRESS:
        name = socket.gethostname()
        allow_hosts([*local_addresses(), name, f"{name.removesuffix('.local')}.local"])
    url = url_of(hosts[0] if hosts else "localhost")
    if not classroom_key():
        note = _("If a browser of yours is turned away, as in a container or under WSL, open: {link}")
        print("  " + note.format(link=f"{url}/?key={OWNERS_KEY}"), flush=True)
    if not config.get_option("server.headless"):  # Streamlit opens no browser for an app with middleware
        (opening := threading.Timer(_SECONDS_TO_LISTEN, webbrowser.open, [url])).daemon = True
        opening.start()
    prepare_behind()
    yield
