"""Access control for every request: only the owner is served or, in a classroom, students are rate-limited."""

import asyncio
import re
from collections.abc import Callable
from html import escape
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit import config

from attnlab.classroom import keys
from attnlab.i18n import LANGUAGES, _, speaking
from attnlab.ui.server.peers import comes_from_here, is_own_account, is_private
from attnlab.ui.server.rates import Rate
from attnlab.ui.server.streamlit_server import UPLOAD_PATH, allows_host, needs_no_owner

OWNERS_KEY, OWNERS_COOKIE = keys.new_key(), "attnlab_owner"  # for a browser whose OS account cannot be verified
_FORM_BYTES = 10_000  # allowance for the multipart form around an uploaded file
# Limits per visitor, and looser limits per IP address: a class may share an address, and cookies can be cleared.
_CLICKS, _CLICKS_OF_AN_ADDRESS = Rate(4, 40), Rate(60, 600)
_BYTES, _BYTES_OF_AN_ADDRESS = Rate(2e5, 3e7), Rate(2e6, 3e8)


def _wrong_host(host: str) -> str:
    return _(
        "The lab does not answer to the name {host}. To allow it, start it with --server.allowedHosts {host}."
    ).format(host=host)


def _not_the_owner(_host: str) -> str:
    return _(
        "This lab serves only whoever started it. If that is you, open the link with ?key= that its terminal shows."
    )


def _refusal(status: int, *paragraphs: str) -> Response:
    text = "".join(f"<p>{escape(each)}</p>" for each in paragraphs)
    look = "font: 1.2rem system-ui; max-width: 40em; margin: 3em auto; padding: 0 1em"
    head = '<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">'
    return HTMLResponse(f'<!doctype html>{head}<title>Attention Lab</title><body style="{look}">{text}', status)


def _is_cross_site(connection: HTTPConnection) -> bool:
    """Streamlit trusts every port of localhost, where another account may serve a page."""
    origin = connection.headers.get("origin")
    allowed = not origin or origin in config.get_option("server.corsAllowedOrigins")
    return not allowed and urlsplit(origin or "").netloc != connection.headers.get("host")


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        connection, key = HTTPConnection(scope), keys.classroom_key()
        private = is_private(connection)
        others = [each for each in scope["headers"] if each[0] != keys.PRIVATE_HEADER.encode()]
        scope["headers"] = [*others, (keys.PRIVATE_HEADER.encode(), b"1")] if private else others
        answer = self._wrong_site(connection)
        if not answer and not key:
            answer = await self._unless_the_owner(connection)
        elif not answer and key and not (private and keys.proves(connection.cookies.get(keys.KEY_COOKIE, ""), key)):
            answer, receive = await self._limited(connection, receive)
        if not answer:
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await answer(scope, receive, send)

    def _wrong_site(self, connection: HTTPConnection) -> Response | None:
        """Blocks DNS rebinding (a site that points its host name at 127.0.0.1) and cross-site WebSockets."""
        if not allows_host(connection.headers.get("host")):
            return self._forbidden(_wrong_host, connection)
        return _refusal(403) if connection.scope["type"] == "websocket" and _is_cross_site(connection) else None

    def _forbidden(self, reason: Callable[[str], str], connection: HTTPConnection) -> Response:
        host = re.sub(r":\d+$", "", connection.headers.get("host", ""))
        return _refusal(403, *(speaking(code)(reason)(host) for code in LANGUAGES))

    async def _unless_the_owner(self, connection: HTTPConnection) -> Response | None:
        if keys.proves(keys.digest(connection.query_params.get("key", "")), OWNERS_KEY):
            answer = RedirectResponse("?" + connection.url.remove_query_params("key").query, 303)
            answer.set_cookie(OWNERS_COOKIE, keys.digest(OWNERS_KEY), httponly=True, samesite="lax")
            return answer
        public = connection.scope["type"] == "http" and needs_no_owner(connection.url.path)
        if public or keys.proves(connection.cookies.get(OWNERS_COOKIE, ""), OWNERS_KEY):
            return None
        return (
            None if await asyncio.to_thread(is_own_account, connection) else self._forbidden(_not_the_owner, connection)
        )

    async def _limited(self, connection: HTTPConnection, receive: Receive) -> tuple[Response | None, Receive]:
        """Rejects an oversized upload by its Content-Length, before reading it. Delays clicks that exceed the rate."""
        visitor = connection.cookies.get(keys.VISITOR_COOKIE, "")[:64] or connection.client
        address = visitor if comes_from_here(connection) or not connection.client else connection.client.host

        async def paced() -> Message:
            message = await receive()
            await asyncio.sleep(max(_CLICKS.wait(visitor), _CLICKS_OF_AN_ADDRESS.wait(address)))
            return message

        if connection.scope["type"] == "websocket":
            return None, paced
        if UPLOAD_PATH in connection.url.path and connection.scope["method"] == "PUT":
            stated = connection.headers.get("content-length", "")
            if not stated.isdecimal() or int(stated) > keys.STUDENT_UPLOAD_BYTES + _FORM_BYTES:
                return _refusal(413), receive
            await asyncio.sleep(max(_BYTES.wait(visitor, int(stated)), _BYTES_OF_AN_ADDRESS.wait(address, int(stated))))
        return None, receive
