"""The command that opens the app."""

import typer

from attnlab.storage import bundled


def app(context: typer.Context) -> None:
    """Open the laboratory in a browser. Other options go to `streamlit run`, such as --server.port 8600."""
    from streamlit.web.cli import main as streamlit

    streamlit(["run", str(bundled("app") / "main.py"), *context.args], prog_name="streamlit")
