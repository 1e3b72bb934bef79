"""The real app in a real browser, for tests, benchmarks and screenshots."""

import shutil
import socket
import subprocess
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import parse_qs, urlencode, urlsplit

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from support import ROOT, environment, wait_for


@dataclass
class Server:
    process: subprocess.Popen
    port: int
    home: Path

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def start_app(home, port=0, options=(), **variables):
    if not port:
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            port = free.getsockname()[1]
    command = [sys.executable, "-m", "attnlab", "app", "--server.port", str(port), "--server.headless", "true"]
    with (home / "printed.txt").open("w") as printed:
        env = {**environment(), "ATTNLAB_HOME": str(home), **variables}
        process = subprocess.Popen([*command, *options], cwd=home, env=env, stdout=printed)
    wait_for(lambda: _listening(port) or process.poll() is not None)
    assert process.poll() is None
    return Server(process, port, home)


def stop_app(server):
    server.process.kill()
    server.process.wait()


def find_browser(playwright, profile=None, **options):
    """With a `profile`, it is one context that keeps its compiled scripts, which saves a quarter of each visit."""
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    quiet = ["--disable-background-networking", "--disable-component-update", "--no-proxy-server", offline]
    launch = partial(playwright.chromium.launch_persistent_context, profile) if profile else playwright.chromium.launch
    return path and launch(executable_path=path, args=quiet, **options)


def serious_findings(page):
    """What axe-core holds against WCAG 2.1 AA."""
    page.evaluate((ROOT / "node_modules/axe-core/axe.min.js").read_text(encoding="utf-8"))
    options = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"], "resultTypes": ["violations"]}
    found = page.evaluate("options => axe.run(options).then(result => result.violations)", options)
    serious = (each for each in found if each["impact"] in ("serious", "critical"))
    return {each["id"]: [node["html"][:150] for node in each["nodes"][:3]] for each in serious}


class Lab:
    """A tab whose requests beyond loopback are blocked, and listed."""

    def __init__(self, context, url):
        self.url, self.blocked, self.errors = url, [], []
        self.page = context.new_page()
        context.on("request", self._requested)
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self._rerun = "done"
        self.page.on("websocket", lambda socket: socket.on("framesent", self._sent))
        self.page.on("websocket", lambda socket: socket.on("framereceived", self._received))

    def _sent(self, frame):
        message = BackMsg.FromString(frame)
        if message.HasField("rerun_script") and not message.rerun_script.is_auto_rerun:
            self._rerun = "asked"

    def _received(self, frame):
        message = ForwardMsg.FromString(frame)
        if message.HasField("new_session") and self._rerun == "asked":
            self._rerun = "begun"
        ended = message.HasField("script_finished") and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
        if ended and self._rerun == "begun":
            self._rerun = "done"

    def _requested(self, request):
        if urlsplit(request.url).hostname not in ("127.0.0.1", None):
            self.blocked.append(request.url)

    def open(self, path, **query):
        self.page.goto(f"{self.url}/{path}?{urlencode(query)}")
        self.page.wait_for_selector("h1", timeout=90_000)
        return self.settle()

    def settle(self):
        """The page also says "notRunning" before a rerun has begun, so this follows the messages themselves."""
        self.page.wait_for_timeout(300)  # a widget waits a moment before it sends
        wait_for(lambda: self.page.wait_for_timeout(1) or self._rerun == "done")
        self.page.wait_for_selector("[data-test-script-state=notRunning]", timeout=90_000)
        return self.page

    def query(self):
        return {key: values[0] for key, values in parse_qs(urlsplit(self.page.url).query).items()}

    def type(self, label, text):
        box = self.page.get_by_label(label, exact=True)
        box.fill(text)
        box.press("Enter")
        self.settle()

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label).click()
        self.page.get_by_role("option", name=option, exact=True).click()
        self.settle()

    def click(self, name, role="button"):
        outside_the_menu = self.page.locator(":not([data-testid=stTopNavSection])")  # which has "Start here"
        self.page.get_by_role(role, name=name).and_(outside_the_menu).first.click()
        self.settle()

    def visit(self, group, page):
        self.page.get_by_test_id("stTopNavSection").filter(has_text=group).last.click()
        self.click(page, "menuitem")

    def point_at(self, locator, across=0.5, down=0.5):
        """Plotly listens on a layer above its shapes, so only the bare mouse reaches them."""
        locator.wait_for(state="attached")
        box = locator.bounding_box()
        place = box["x"] + across * box["width"], box["y"] + down * box["height"]
        self.page.mouse.move(*place, steps=3)
        self.page.wait_for_timeout(150)
        return place
