"""The models that all visitors share, and the sentence that follows a visitor from one to the next."""

import re
from contextlib import suppress
from functools import partial
from pathlib import Path

import streamlit as st

from attnlab.classroom.gathering import GatheringTranslator
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.subjects.finding import model_folder
from attnlab.subjects.hub.files import is_hub_folder
from attnlab.subjects.numpy_model import NumpyTranslator
from attnlab.subjects.quick_loading import in_numpy
from attnlab.subjects.subject import Subject
from attnlab.ui.state import starting
from attnlab.ui.state.hub_download import require_download
from attnlab.ui.state.links import change, linked, remembered
from attnlab.ui.state.visitors import visitor
from attnlab.views.controls import Box
from attnlab.views.models import TWO_ORDERS, Models, OpenModel, default_model, last_changed, opened_folder

MOST_HUB_MODELS = 2


def _in_pytorch(name: str) -> Subject:
    from attnlab.devices import serving_device
    from attnlab.subjects.loading import load_model

    return load_model(name, serving_device())


@st.cache_resource(max_entries=6, show_spinner=False)
def _open_own(folder: str, changed: int) -> OpenModel:
    model = in_numpy(folder) or _in_pytorch(folder)
    if isinstance(model, NumpyTranslator):
        model = GatheringTranslator(model)
    return opened_folder(Path(folder), lambda: model)


@st.cache_resource(max_entries=MOST_HUB_MODELS, show_spinner=False)
def _hub_model(folder: str, changed: int, _name: str) -> Subject:
    return _in_pytorch(_name)


def prepare_default_model() -> None:
    folder = model_folder(default_model())
    _open_own(str(folder), last_changed(folder)).subject.output("a")


def _as_typed(model: str) -> str:
    """ORGANISATION/NAME that is no folder here is meant for the hub."""
    local = model.startswith("recorded/") or Path(model).parent.is_dir()
    return f"hf:{model}" if re.fullmatch(r"\w[\w.-]{,95}/\w[\w.-]{,95}", model) and not local else model


def choose_model(model: str) -> None:
    """For callbacks. Another model brings its own examples, but a typed sentence is kept for `follow`."""
    if (examples := st.session_state.get("english_examples")) is not None and remembered("text") not in examples:
        st.session_state["carried"] = remembered("text") or st.session_state.get("carried")
    change({"model": model})


class AppModels(Models):
    def __init__(self) -> None:
        self.most_tokens = visitor().most_tokens
        self.followed: OpenModel | None = None

    def open(self, name: str) -> OpenModel:
        """Returns only a model that this visitor may open, and that is on this machine."""
        visitor().require_model(name := visitor().model_place(name))
        require_download(name := _as_typed(name))
        folder = model_folder(name)
        with st.spinner(_("Opening the model…")):
            if is_hub_folder(folder):
                return opened_folder(folder, partial(_hub_model, str(folder), last_changed(folder), name))
            return _open_own(str(folder), last_changed(folder))

    def follow(self, name: str) -> OpenModel:
        """A visitor's own sentence goes from one reader of English to the next."""
        if not self.followed:
            self.followed = opened = self.open(name)
            if (carried := st.session_state.pop("carried", None)) and opened.reads_english:
                linked("text", Box(default=carried, always=True))
            examples = {*TWO_ORDERS, *(each.source for each in opened.examples)}
            st.session_state["english_examples"] = examples if opened.reads_english else None
        return self.followed

    def has_pytorch(self) -> bool:
        return starting.has_pytorch()

    def may_open(self, name: str) -> bool:
        with suppress(LabError):
            visitor().require_model(name)
            return True
        return False

    def uploaded(self, upload: str) -> tuple[str, ...]:
        return visitor().uploaded_files(upload)
