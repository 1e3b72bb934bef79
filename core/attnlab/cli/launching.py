"""The command that opens the app."""

import os
import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

import typer

from attnlab.classroom.addresses import local_addresses
from attnlab.classroom.keys import CLASSROOM_ADDRESS, CLASSROOM_KEY, new_key
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.storage import bundled


def _option_reader(arguments: Sequence[str]) -> Callable[[str], Any]:
    """Gives a Streamlit option that the user has set: on the command line, in the environment or in a config.toml."""
    from streamlit import config

    def from_files(script: Path | None) -> dict[str, Any]:
        config._main_script_path = str(script) if script else None
        options = config.get_config_options(force_reparse=True)
        return {name: each.value for name, each in options.items() if config.is_manually_set(name)}

    users, ours = from_files(None), from_files(bundled("app") / "main.py")
    if ours.get("server.address") == "127.0.0.1":  # the lab's own default, which hides the user's
        del ours["server.address"]
    words, files = [part for each in arguments for part in each.split("=", 1)], users | ours

    def given(option: str) -> Any:
        typed = [value for flag, value in pairwise(words) if flag == f"--{option}"]
        variable = os.environ.get("STREAMLIT_" + re.sub(r"\.|(?=[A-Z])", "_", option).upper())
        return typed[-1] if typed else variable or files.get(option)

    return given


def _address(host: str, port: object, given: Callable[[str], Any]) -> str:
    """As a student's browser must ask for it, which behind a reverse proxy is not where the server listens."""
    port, path = str(given("browser.serverPort") or port), given("server.baseUrlPath") or ""
    scheme = "https" if port == "443" or given("server.sslCertFile") else "http"
    place = f"{host}:{port}".removesuffix({"http": ":80", "https": ":443"}[scheme])
    return f"{scheme}://{place}/{path.strip('/')}".rstrip("/")


def open_classroom(arguments: Sequence[str]) -> list[str]:
    """Prints how to join, and returns the options that Streamlit needs for it."""
    import segno

    given = _option_reader(arguments)
    bound, port, named = (
        given("server.address") or "0.0.0.0",
        given("server.port") or 8501,
        given("browser.serverAddress"),
    )
    hosts = [named] if named else local_addresses() if bound == "0.0.0.0" else [bound]
    if not hosts:
        raise LabError(_("This machine is on no network. Join one, or share a hotspot from it, and try again."))
    address, *others = (_address(host, port, given) for host in hosts)
    key = new_key()
    os.environ.update({CLASSROOM_KEY: key, CLASSROOM_ADDRESS: address})
    segno.make(address, micro=False).terminal(compact=True)
    print(_("Students open {address}").format(address=address))
    if others:
        print(_("If that fails, try: {addresses}").format(addresses=", ".join(others)))
    print(
        _("The lecturer's key, to type on the Classroom page and to keep off the projector: {key}").format(key=key),
        flush=True,
    )
    options = {
        "server.address": bound,
        "server.port": port,  # named, so that Streamlit stops if it is taken and does not move to another
        "browser.serverAddress": hosts[0],
        "server.maxMessageSize": 25,  # MB. It also bounds what a visitor's browser may send at once
        "client.showErrorDetails": "none",
    }
    return [f"--{name}={value}" for name, value in options.items()]


def app(
    context: typer.Context,
    classroom: Annotated[
        bool, typer.Option("--classroom", help="Serve the local network, with limits for visitors.")
    ] = False,
) -> None:
    """Open the laboratory in a browser. Other options go to `streamlit run`, such as --server.port 8600."""
    import click
    from streamlit.web.cli import main as streamlit

    options = open_classroom(context.args) if classroom else []
    try:
        streamlit(["run", str(bundled("app") / "main.py"), *options, *context.args], "streamlit", standalone_mode=False)
    except click.Abort:  # Ctrl+C is the usual way to end it
        return
    except click.ClickException as error:
        raise LabError(error.format_message()) from error
