"""The part of the site that runs in the visitor's browser, in a worker, under Pyodide."""

import base64
import json
import os
import sys
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from attnlab.config import DataConfig, ModelConfig
from attnlab.data.vocabulary import Vocabulary
from attnlab.data.word_counts import WordCounts
from attnlab.errors import LabError
from attnlab.i18n import _, speaking
from attnlab.site.bundles import bundle
from attnlab.subjects.examples import Example
from attnlab.subjects.numpy_model import numpy_model
from attnlab.views.models import Models, NotHere, OpenModel
from attnlab.views.work import Report, Work
from attnlab.web.nodes import Node, as_json
from attnlab.web.session import Session

MODEL_FILE, WEIGHTS_FILE = "model.json", "weights.npz"
MOST_TOKENS = 128  # a browser multiplies slowly, and a phone has little memory
Progress = Callable[[str, float], None]


class Unfetched(Exception):
    """Only the worker's JavaScript can wait for a download. It fetches this model, and asks again."""


def how_to_run() -> str:
    return _("To run it, install Attention Lab and start “attnlab app”.")


class BrowserModels(Models):
    most_tokens, can_print = MOST_TOKENS, False

    def __init__(self, folder: Path, names: list[str]) -> None:
        self._folder, self._names = folder, names
        self._opened: dict[str, OpenModel] = {}

    def menu(self) -> dict[str, str]:
        return {name: name for name in self._names}

    def may_open(self, name: str) -> bool:
        return name in self._names

    def has_pytorch(self) -> bool:
        return False

    def require_pytorch(self) -> None:
        raise NotHere(_("This needs {name}, which a browser lacks.").format(name="PyTorch"), how_to_run())

    def open(self, name: str) -> OpenModel:
        if not self.may_open(name):
            raise NotHere(_("This site does not have the model {name}.").format(name=name), how_to_run())
        if name not in self._opened:
            if not (folder := self._folder / name).exists():
                raise Unfetched(name)
            self._opened[name] = _read_model(folder)
        return self._opened[name]


def _read_model(folder: Path) -> OpenModel:
    about = json.loads((folder / MODEL_FILE).read_bytes())
    config, words = ModelConfig.from_stored(about["config"]), about["words"] and WordCounts(**about["words"])
    with np.load(folder / WEIGHTS_FILE) as weights:
        model = numpy_model(folder.name, config, weights, Vocabulary(*about["vocabulary"]), words)
    (folder / WEIGHTS_FILE).unlink()  # the browser's files are in memory too
    examples = [Example(**each) for each in about["examples"]]
    return OpenModel(lambda: model, examples, DataConfig(name=about["data"]), (str(folder), 0))


class _ReportedWork(Work):
    def __init__(self, report: Progress) -> None:
        super().__init__()
        self._report = report

    @contextmanager
    def progress(self, doing: str, request: Hashable = None) -> Iterator[Report]:
        yield lambda share: self._report(str(doing), float(share))


class Engine:
    """A request names its `view`. It may have a page and settings to `start` from, and an `event`."""

    def __init__(self, folder: str, names: str, report: Progress) -> None:
        self._models, self._work = BrowserModels(Path(folder), json.loads(names)), _ReportedWork(report)
        self._sessions: dict[str, Session] = {}
        self._handled: int | None = None
        self._modules_stored = 0

    def new_bytecode(self) -> Iterator[bytes | None]:
        """Ends with that of every module so far, if there are new ones. It pauses often, so that no request waits."""
        if self._modules_stored == len(sys.modules):
            return
        self._modules_stored = len(sys.modules)
        files: dict[str, bytes] = {}
        for spec in filter(None, (getattr(each, "__spec__", None) for each in list(sys.modules.values()))):
            if spec.cached and not Path(spec.cached).exists():  # Python wrote none while it was starting
                spec.loader.get_code(spec.name)
                yield None
        for folder in (each for top in ("/lib", "/lab") for each, _inner, _names in os.walk(top)):
            if folder.endswith("__pycache__"):
                files |= {str(each)[1:]: each.read_bytes() for each in Path(folder).iterdir()}
                yield None
        yield bundle(files)

    def answer(self, text: str) -> str:
        request = json.loads(text)
        with speaking(request["lang"]):
            try:
                return as_json(self._answer(request))
            except Unfetched as model:
                return as_json({"fetch": str(model)})
            except LabError as error:
                return as_json({"refused": str(error)})
            except ModuleNotFoundError as error:  # such as openpyxl, for a workbook
                lacking = _("This needs {name}, which a browser lacks.").format(name=error.name)
                return as_json({"refused": f"{lacking} {how_to_run()}"})

    def _answer(self, request: Node) -> Node:
        if request["number"] != self._handled:  # or this is the same request again, after a download
            if start := request.get("start"):
                self._sessions[request["view"]] = Session(
                    start["page"], start["settings"], self._models, self._work, start["whole"]
                )
            session = self._sessions[request["view"]]
            if event := request.get("event"):
                if not session.drawn:
                    session.frame()
                if file := session.handle(event):
                    return {"file": file[0], "content": base64.b64encode(file[1]).decode()}
            self._handled = request["number"]
        return {"frame": self._sessions[request["view"]].frame()}
