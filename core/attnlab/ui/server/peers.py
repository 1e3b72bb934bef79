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
    """From a browser or a proxy on this machine."""
    client, server = connection.client, connection.scope.get("server")
    return bool(client and (_is_loopback(client.host) or (server and client.host == server[0])))


def is_private(connection: HTTPConnection) -> bool:
    """Whether it is encrypted, or never leaves this machine."""
    if connection.url.scheme in ("https", "wss"):  # Uvicorn believes a proxy about that only on loopback
        return True
    if not comes_from_here(connection):
        return False
    host, own = connection.url.hostname, connection.scope["server"][0]
    direct = (_is_loopback(host) or host == own) and not any(map(connection.headers.get, _FORWARDED))
    return direct or urlsplit(connection.headers.get("origin", "")).scheme == "https"


def _end(address: Any) -> tuple[str, int] | None:
    """A port alone would not do: another account can use the same one from another loopback address."""
    return (address[0].removeprefix("::ffff:"), address[1]) if address else None


def _clients(client: Any, server: Any) -> Iterator[psutil.Process]:
    """The processes that hold the other end. The system hides those of other users, except from an administrator."""

    def matches(each: Any) -> bool:
        return (_end(each.laddr), _end(each.raddr)) == (_end(client), _end(server))

    if psutil.MACOS:  # which lists connections only process by process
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
