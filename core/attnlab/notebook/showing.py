"""A page's view in a notebook: live as a widget, and as a picture once the notebook is saved."""

import base64
import json
import uuid
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from html import escape
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import anywidget
from plotly import graph_objects
from plotly.offline import get_plotlyjs

from attnlab.config import DataConfig, plain_number
from attnlab.errors import LabError
from attnlab.exports.charts import numbers_in, series_of
from attnlab.exports.traces import PICTURES
from attnlab.i18n import _, language, speaking
from attnlab.notebook.display import Output, kernel_shell
from attnlab.outputs import output_format, save_output
from attnlab.saved.trace_files import read_trace
from attnlab.subjects.own import OwnModel
from attnlab.subjects.subject import Subject
from attnlab.topics import Topic, flattened
from attnlab.trace import Trace
from attnlab.views.blocks import Chart, Finding, Notice, Player
from attnlab.views.controls import check_settings
from attnlab.views.models import Models, OpenModel, opened_folder
from attnlab.views.work import Work
from attnlab.web import stills
from attnlab.web.assets import renderer_css, renderer_script, renderer_words
from attnlab.web.markup import html_of
from attnlab.web.nodes import as_json
from attnlab.web.session import Session

_SCRIPT = Path(__file__).with_name("widget.js")


class _Widget(anywidget.AnyWidget):
    _esm = renderer_script() + _SCRIPT.read_text(encoding="utf-8") + "export default {render};"
    _css = renderer_css()


class _Given(Models):
    """The lab's models, and the models and traces that were passed as settings."""

    def __init__(self) -> None:
        self._given: dict[str, Any] = {}

    def named(self, key: str, value: Any) -> Any:
        """A setting as an address would hold it."""
        if key == "trace" and not isinstance(value, Trace):
            value = read_trace(value)
        if isinstance(value, Trace | Subject):
            self._given[name := f"{getattr(value, 'name', key)} ({uuid.uuid4().hex[:4]})"] = value
            return name
        if isinstance(value, list | tuple):
            return ",".join(map(str, value))
        return fspath(value) if isinstance(value, PathLike) else plain_number(value)

    def is_given(self, name: str) -> bool:
        return name in self._given

    def menu(self) -> dict[str, str]:
        return {name: each.name for name, each in self._given.items() if isinstance(each, Subject)} | super().menu()

    def open(self, name: str) -> OpenModel:
        if name not in self._given:
            return super().open(name)
        if not isinstance(model := self._given[name], Subject):
            raise LabError(_("A trace is no model. Give it as trace=."))
        if isinstance(model, OwnModel) and model.folder:
            opened = opened_folder(model.folder, lambda: model)
            return replace(opened, version=(opened.version[0], hash(name)))  # it may have been changed in memory
        return OpenModel(lambda: model, getattr(model, "examples", list)(), DataConfig(), (name, 0))

    def trace(self, upload: str) -> Trace:
        return self._given[upload] if upload in self._given else super().trace(upload)


class Shown:
    """`findings`, `figures`, `numbers` and `settings` follow the controls."""

    def __init__(self, view: str, settings: Mapping[str, Any]) -> None:
        models = _Given()
        self._language = str(settings.get("lang", language()))
        values = {key: models.named(key, each) for key, each in settings.items() if key != "lang" and each is not None}
        with speaking(self._language):
            check_settings(Topic(str(view)).controls(), values)
            self._session = Session(view, values, models, Work())
            self._frame = self._session.frame(strict=True)
        self._still, self._name, self._shown_in = Output(), f"attnlab-{uuid.uuid4().hex}", None

    def __repr__(self) -> str:
        return "\n".join(self.findings) or f"Shown({self._session.page!r})"

    @property
    def settings(self) -> dict[str, str]:
        return dict(self._frame["held"])

    @property
    def findings(self) -> list[str]:
        """For Play, the caption of each scene."""
        blocks = flattened(self._session.blocks)
        chapters = (
            scenes
            for each in blocks
            if isinstance(each, Player)
            for _title, scenes in json.loads(each.tour)["chapters"]
        )
        return [str(each.text) for each in blocks if isinstance(each, Finding)] + [
            scene["caption"] for each in chapters for scene in each
        ]

    def _charts(self) -> dict[str, Any]:
        charts = (each for each in flattened(self._session.blocks) if isinstance(each, Chart))
        return {
            each.key: json.loads(as_json({part: each.figure[part] for part in ("data", "layout")})) for each in charts
        }

    @property
    def figures(self) -> list[graph_objects.Figure]:
        figures = list(self._charts().values())
        for trace in (each for figure in figures for each in figure["data"] if "z" in each):
            trace["z"] = numbers_in(trace["z"])
        return [
            graph_objects.Figure(each, skip_invalid=True).update_layout(template="plotly_white") for each in figures
        ]

    @property
    def numbers(self) -> dict[str, list[dict[str, Any]]]:
        """By chart: each series' `name`, and its `x`, `y` or `z`. Tokens stand for a heatmap's rows and columns."""
        return {key: list(series_of(figure)) for key, figure in self._charts().items()}

    def save(self, path: str | PathLike[str]) -> None:
        """As .html, which opens offline, or as a picture of the charts: .svg, .pdf or .png."""
        extension = output_format(path, ("html", *PICTURES))
        with speaking(self._language):
            save_output(
                Path(path), self._page() if extension == "html" else stills.picture(self._frame["nodes"], extension)
            )

    def _page(self) -> bytes:
        title, scripts = escape(Topic(self._session.page).question()), get_plotlyjs() * bool(self._charts())
        frame, words = (
            as_json(each).replace("<", "\\u003c") for each in ({**self._frame, "side": []}, renderer_words())
        )
        return (
            '<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
            f"<title>{title}</title><style>body{{font-family:sans-serif}}{renderer_css()}</style><h2>{title}</h2>"
            "<main></main>"
            f'<script>{scripts}</script><script type="module">{renderer_script()}'
            'drawFrame(document.querySelector("main"), '
            f"{frame}, {{words: {words}, can: () => false, act() {{}}}})</script>"
        ).encode(errors="replace")

    def _repr_html_(self) -> str:
        with speaking(self._language):
            inner = "".join(stills.still_html(self._frame["nodes"], " ".join(self.findings[:2])))
        return f'<div class="{self._name} tex2jax_ignore mathjax_ignore">{inner}</div>'

    @cached_property
    def widget(self) -> anywidget.AnyWidget:
        (widget := _Widget()).on_msg(self._answer)
        return widget

    def _answer(self, widget: Any, message: Mapping[str, Any], _buffers: object) -> None:
        if message.get("plotly"):
            widget.send({"plotly": get_plotlyjs()})
            return
        with speaking(self._language):
            frame = self._frame
            try:
                if file := message.get("event") and self._session.handle(message["event"]):
                    widget.send({"file": file[0], "content": base64.b64encode(file[1]).decode()})
                    return
                self._frame = frame = self._session.frame() if message.get("event") else frame
            except LabError as error:  # of a download or an upload
                frame = {
                    **frame,
                    "nodes": [{"type": "Html", "html": html_of(Notice(error.message, "error"))}, *frame["nodes"]],
                }
            words = renderer_words() | {"noKernel": _("The kernel has stopped. Run this cell again.")}
            widget.send({"frame": as_json(frame), "words": words, "still": self._name})
        if message.get("event"):
            self._show_still()

    def _show_still(self) -> None:
        self._still.show({"text/html": self._repr_html_(), "text/plain": repr(self)})

    def _ipython_display_(self) -> None:
        """Once in a cell, though `show` displays it and may also be the cell's last line."""
        from IPython.display import display

        if not (shell := kernel_shell()):
            print(self)
        elif self._shown_in != (cell := shell.parent_header.get("msg_id")):
            self._shown_in, self._still = cell, Output()
            # Without the widget's own text, a viewer that has no kernel shows only the picture.
            view = {"version_major": 2, "version_minor": 0, "model_id": self.widget.model_id}
            display({"application/vnd.jupyter.widget-view+json": view, "text/plain": ""}, raw=True)
            self._show_still()
