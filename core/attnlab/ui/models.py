"""The models that all visitors share, and each visitor's latest trace."""

import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import streamlit as st
import torch

from attnlab.analysis.tokens import split_words, swap_two_words
from attnlab.config import MAX_TRACE_TOKENS, DataConfig
from attnlab.i18n import _
from attnlab.runs.run import SETTINGS_FILE, Run
from attnlab.subjects.examples import Example, read_examples
from attnlab.subjects.loading import load_model, model_folder
from attnlab.subjects.translator import Translator
from attnlab.trace import Trace

TWO_ORDERS = "The dog bites the man.", "The man bites the dog."
_one_at_a_time = threading.Lock()  # threads that take turns answer sooner than threads that share the cores


@dataclass(frozen=True)
class OpenModel:
    translator: Translator
    examples: list[Example]
    data: DataConfig  # of its run, if it has one
    version: tuple[str, int]

    def example(self, source: str) -> Example | None:
        return next((example for example in self.examples if example.source == source), None)

    def _known_words(self, text: str) -> list[str]:
        """For a script without spaces: the words that have a gloss, and the pieces of `text`."""
        return [*(word for each in self.examples for word in each.glosses), *self.translator.tokenizer.labels(text)]

    def words(self, text: str) -> list[str]:
        return split_words(text, self._known_words(text))

    def other_word(self, words: Sequence[str]) -> str:
        """A word of the target language that is not among `words`."""
        taken = {word.strip() for word in words}
        known = [word.strip() for each in self.examples for word in self.words(each.reference)]
        return next((word for word in known[::-1] if word.isalnum() and word not in taken), words[0].strip())

    def two_orders(self) -> tuple[str, str]:
        """The same words in two orders: the classic pair if this model brings it, or else from its first example."""
        if not self.examples or self.example(TWO_ORDERS[0]):
            return TWO_ORDERS
        text = self.examples[0].source
        return text, swap_two_words(text, self._known_words(text))


def _changed(folder: Path) -> int:
    """Files are replaced by renaming, which stamps their folder. An edit in place stamps config.json."""
    paths = folder, folder / "config.json", folder / "checkpoints", folder / "model"
    return max(path.stat().st_mtime_ns for path in paths if path.exists())


@st.cache_resource(max_entries=4, show_spinner=False)
def _open(folder: str, changed: int) -> OpenModel:
    data = Run(Path(folder)).config.data if Path(folder, SETTINGS_FILE).exists() else DataConfig()
    return OpenModel(load_model(folder), read_examples(Path(folder)), data, (folder, changed))


def open_model(name: str) -> OpenModel:
    folder = model_folder(name)
    with st.spinner(_("Opening the model…")):
        return _open(str(folder), _changed(folder))


@contextmanager
def computing() -> Iterator[None]:
    with _one_at_a_time:
        torch.set_num_threads(1)  # small work gains nothing from more, and stalls when a run has a core
        yield


def traced(model: OpenModel, text: str, target: str, record: Collection[str] = ()) -> tuple[Trace, str]:
    """The trace, and the model's own translation."""
    request = model.version, text, target, tuple(record)
    if st.session_state.get("traced", [None])[0] != request:
        with st.spinner(_("Translating…")), computing():
            trace = model.translator.trace(text, target, record=record, max_tokens=MAX_TRACE_TOKENS)
            own = model.translator.translate([text])[0] if target.strip() else trace.target
        st.session_state["traced"] = request, trace, own
    return st.session_state["traced"][1:]
