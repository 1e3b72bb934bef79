"""Who may reach the app. The server is the test's own. Other machines are only described to the gate."""

import asyncio
import os
import re
import socket
import subprocess
import sys

import httpx2
import pytest
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from attnlab.classroom import keys
from attnlab.ui.server import gate
from attnlab.ui.server.peers import is_own_account
from attnlab.ui.server.rates import Rate
from driving import start_app, stop_app
from rendering import opened
from support import wait_for

HERE, LAPTOP, PHONE = "127.0.0.1", "192.0.2.7", "192.0.2.99"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    started = start_app(tmp_path_factory.mktemp("gate"))
    yield started
    stop_app(started)


def get(server, path="/", **headers):
    return httpx2.get(server.url + path, headers=headers, trust_env=False, timeout=60)


def test_the_owner_is_served_but_not_under_a_strangers_host_name_or_from_another_page(server):
    stream = f"ws://127.0.0.1:{server.port}/_stcore/stream"
    assert get(server).status_code == get(server, host=f"localhost:{server.port}").status_code == 200
    connect(stream, origin=server.url, proxy=None, open_timeout=60).close()
    refused = get(server, host="<b>.example.org")
    assert refused.status_code == 403
    assert "--server.allowedHosts &lt;b&gt;.example.org" in refused.text
    with pytest.raises(InvalidStatus):
        connect(stream, origin="http://localhost:1", proxy=None, open_timeout=60)


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid(), reason="only root can start a process as another user")
def test_another_account_needs_the_printed_key(server):
    script = """import http.client, encodings.idna, os, sys
os.setuid(65534)
def status(path, **headers):
    (link := http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]))).request("GET", path, headers=headers)
    print((answer := link.getresponse()).status)
    return answer
upgrade = {"Connection": "Upgrade", "Upgrade": "websocket"}
upgrade |= {"Sec-WebSocket-Key": "A" * 22 + "==", "Sec-WebSocket-Version": "13"}
status("/"), status("/_stcore/stream", **upgrade), status("/?key=wrong")
cookie = status("/?key=" + sys.argv[2]).getheader("set-cookie").split(";")[0]
status("/", Cookie=cookie), status("/_stcore/stream", Cookie=cookie, **upgrade)"""
    key = wait_for(lambda: re.search(r"key=(\S+)", (server.home / "printed.txt").read_text(encoding="utf-8")))[1]
    answers = subprocess.check_output([sys.executable, "-c", script, str(server.port), key], text=True)
    assert answers.split() == ["403", "403", "403", "303", "200", "101"]


def through_gate(client, host, scheme="http", method="GET", path="/", **headers):
    """The status, and whether the app behind was told that the connection is private."""
    sent, private = [], []

    async def app(scope, receive, send):
        private.append(keys.PRIVATE_HEADER in HTTPConnection(scope).headers)
        await PlainTextResponse("")(scope, receive, send)

    async def send(message):
        sent.append(message)

    listed = [(name.replace("_", "-").encode(), value.encode()) for name, value in {"host": host, **headers}.items()]
    ends = {"client": (client, 5000), "server": (HERE if client == HERE else LAPTOP, 8501)}
    scope = {"type": "http", "scheme": scheme, "method": method, "path": path, "query_string": b"", "headers": listed}
    asyncio.run(gate.Gate(app)(scope | ends, None, send))  # with no way to receive, so no body can be read
    return sent[0]["status"], any(private)


@pytest.fixture
def classroom(monkeypatch):
    monkeypatch.setenv(keys.CLASSROOM_KEY, "the-key")
    monkeypatch.setattr(gate, "allows_host", bool)


@pytest.mark.parametrize(
    ("client", "host", "more", "private"),
    [
        (HERE, "localhost:8501", {}, True),
        (LAPTOP, LAPTOP, {}, True),
        (PHONE, "lab.example.org", {"scheme": "https"}, True),
        (HERE, "lab.example.org", {"origin": "https://lab.example.org"}, True),
        (PHONE, LAPTOP, {}, False),
        (PHONE, "localhost", {"origin": "https://localhost", "x_attnlab_private": "1"}, False),
        (HERE, "lab.example.org", {"origin": "http://lab.example.org"}, False),
        (HERE, "localhost", {"x_forwarded_for": PHONE}, False),
    ],
)
def test_a_connection_is_private_on_this_machine_or_under_https(classroom, client, host, more, private):
    assert through_gate(client, host, **more) == (200, private)


def test_off_a_private_connection_the_key_is_neither_asked_for_nor_taken(classroom, monkeypatch):
    app = opened("classroom")
    assert not app.text_input
    app.session_state[keys.KEY_COOKIE] = keys.digest("the-key")
    assert not app.run().success


def test_a_students_large_upload_is_refused_unread(classroom):
    put = {"method": "PUT", "path": "/_stcore/upload_file/session/file"}
    with_key = {"cookie": f"{keys.KEY_COOKIE}={keys.digest('the-key')}", "content_length": "11000000", **put}
    assert through_gate(PHONE, LAPTOP, content_length="9000000", **put)[0] == 200
    assert through_gate(PHONE, LAPTOP, **put)[0] == through_gate(PHONE, LAPTOP, **with_key)[0] == 413
    assert through_gate(HERE, "localhost", **with_key)[0] == 200


def test_a_visitor_waits_after_a_burst_and_nobody_else_does():
    now = [0.0]
    rate = Rate(4, 8, lambda: now[0])
    assert [rate.wait("a") for _click in range(10)] == [0] * 8 + [0.25, 0.5]
    assert rate.wait("b") == 0
    now[0] = 100
    assert [rate.wait("a") for _click in range(9)] == [0] * 8 + [0.25]


def test_a_students_messages_are_paced(classroom, monkeypatch):
    waits = []

    async def app(_scope, receive, _send):
        for _message in range(4):
            await receive()

    async def note(seconds=None):
        waits.append(seconds)

    monkeypatch.setattr(gate, "_CLICKS", Rate(1, 2, lambda: 0))
    monkeypatch.setattr(gate.asyncio, "sleep", note)
    scope = {
        "type": "websocket",
        "path": "/",
        "headers": [(b"host", b"x")],
        "client": (PHONE, 1),
        "server": (LAPTOP, 2),
    }
    asyncio.run(gate.Gate(app)(scope, note, None))
    assert waits[1::2] == [0, 0, 1, 2]


def test_the_owners_port_on_another_loopback_address_is_not_the_owner():
    with socket.create_server((HERE, 0)) as listening, socket.create_connection(listening.getsockname()) as own:
        for host, is_owner in ((HERE, True), ("127.0.0.2", False)):
            ends = {"client": (host, own.getsockname()[1]), "server": listening.getsockname()}
            assert is_own_account(HTTPConnection({"type": "http", "headers": [], **ends})) == is_owner
