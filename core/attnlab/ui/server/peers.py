"""Who is at the other end of a connection, as far as this machine can tell."""

import ipaddress
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import psutil
from starlette.requests import HTTPConnection

_FORWARDED = "forwarded", "x-forwarded-for", "x-real-ip"


def _is_loopback(host: str | None) -> bool:
    try:
        return ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return host == "localhost"


def comes_from_here(connection: HTTPConnection) -> bool:
    """Whether the client is a browser or a proxy on this machine."""
    client, server = connection.client, connection.scope.get("server")
    return bool(client and (_is_loopback(client.host) or (server and client.host == server[0])))


def is_private(connection: HTTPConnection) -> bool:
    """Whether the connection is encrypted or never leaves this machine."""
    if connection.url.scheme in ("https", "wss"):  # Uvicorn trusts X-Forwarded-Proto only from loopback
        return True
    if not comes_from_here(connection):
        return False
    host, own = connection.url.hostname, connection.scope["server"][0]
    direct = (_is_loopback(host) or host == own) and not any(map(connection.headers.get, _FORWARDED))
    return direct or urlsplit(connection.headers.get("origin", "")).scheme == "https"


def _end(address: Any) -> tuple[str, int] | None:
    """(host, port). The port alone is ambiguous: another account can use it on another loopback address."""
    return (address[0].removeprefix("::ffff:"), address[1]) if address else None


def _clients(client: Any, server: Any) -> Iterator[psutil.Process]:
    """The processes that own the client's socket. Only an administrator can see other users' processes."""

    def matches(each: Any) -> bool:
        return (_end(each.laddr), _end(each.raddr)) == (_end(client), _end(server))

    if psutil.MACOS:  # macOS lists connections only per process
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                yield from (process for each in process.net_connections("tcp") if matches(each))
    else:
        yield from (psutil.Process(each.pid) for each in psutil.net_connections("tcp") if each.pid and matches(each))


def is_own_account(connection: HTTPConnection) -> bool:
    """Whether the program that connected belongs to the account that started the app."""
    if not (connection.client and comes_from_here(connection)):
        return False
    with suppress(psutil.Error, OSError):
        clients, own = _clients(connection.client, connection.scope["server"]), psutil.Process().username()
        return any(each.username() == own for each in clients)
    return False
