"""A model, with what a view needs to know beside it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from pathlib import Path

from attnlab.analysis.tokens import split_words, swap_two_words
from attnlab.config import MAX_TRACE_TOKENS, DataConfig
from attnlab.data.datasets import DATASETS
from attnlab.data.uploads import uploaded_files
from attnlab.errors import LabError
from attnlab.i18n import _, language
from attnlab.saved.run import SETTINGS_FILE, Run
from attnlab.saved.trace_files import read_trace
from attnlab.subjects.abilities import Ability, reason_for_lacking
from attnlab.subjects.examples import Example, read_examples
from attnlab.subjects.hub.catalogue import OFFERED, UBIQUITIN
from attnlab.subjects.hub.files import is_hub_folder
from attnlab.subjects.own import OwnModel
from attnlab.subjects.searcher import Searcher
from attnlab.subjects.subject import Subject
from attnlab.trace import Trace

TWO_ORDERS = "The dog bites the man.", "The man bites the dog."


@dataclass(frozen=True)
class OpenModel:
    """A browser tab keeps this alive. So it asks the cache for a large model each time, and the cache can free it."""

    get_subject: Callable[[], Subject]
    examples: list[Example]
    data: DataConfig  # of its run, if it has one
    version: tuple[str, int]
    required: tuple[Ability, ...] = ()  # what the view asked of it

    @property
    def subject(self) -> Subject:
        return self.get_subject()

    @property
    def folder(self) -> Path:
        return Path(self.version[0])

    @property
    def own(self) -> OwnModel:
        """For a view that has required OWN or PAPER."""
        assert isinstance(self.subject, OwnModel)
        return self.subject

    @property
    def searcher(self) -> Searcher:
        """For a view that has required TRANSLATE."""
        assert isinstance(self.subject, Searcher)
        return self.subject

    @property
    def reads_english(self) -> bool:
        if isinstance(model := self.subject, OwnModel) and model.words:
            return model.words.reads_english
        if model.reads != "text" or self.example(UBIQUITIN):
            return False
        return (
            not isinstance(model, OwnModel)
            or any(" the " in f" {each.source.lower()}" for each in self.examples)
            or self.data.name in DATASETS
        )

    def small_corpus(self) -> list[str]:
        """Model-written English sentences, or for a model of another kind its own examples."""
        if not self.reads_english:
            return [each.source for each in self.examples]
        return (files("attnlab.data") / "sentences.txt").read_text(encoding="utf-8").splitlines()

    def example(self, source: str) -> Example | None:
        return next((example for example in self.examples if example.source == source), None)

    def _known_words(self, text: str) -> list[str]:
        """For a script without spaces: the words that have a gloss, and the pieces of `text`."""
        return [*(word for each in self.examples for word in each.glosses), *self.own.tokenizer.labels(text)]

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
        return text, self.reordered(text)

    def reordered(self, text: str) -> str:
        """The same words in another order."""
        return swap_two_words(text, self._known_words(text) if isinstance(self.subject, OwnModel) else [])


def last_changed(folder: Path) -> int:
    """Files are replaced by renaming, which stamps their folder. An edit in place stamps config.json."""
    paths = folder, folder / "config.json", folder / "checkpoints", folder / "model"
    return max(path.stat().st_mtime_ns for path in paths if path.exists())


DEFAULT_MODELS = {"en": "en-de", "zh": "en-zh"}  # by language


def default_model() -> str:
    return DEFAULT_MODELS[language()]


def opened_folder(folder: Path, get_subject: Callable[[], Subject]) -> OpenModel:
    version = str(folder), last_changed(folder)
    if is_hub_folder(folder):
        return OpenModel(get_subject, get_subject().examples(), DataConfig(), version)  # type: ignore[attr-defined]
    data = Run(folder).config.data if (folder / SETTINGS_FILE).exists() else DataConfig()
    return OpenModel(get_subject, read_examples(folder), data, version)


class Declined(LabError):
    """The view does not apply to this model."""


class NotHere(Declined):
    """The view needs more than this front end has, such as PyTorch."""


def require(model: Subject, *abilities: Ability) -> None:
    for ability in abilities:
        if ability not in model.abilities:
            raise Declined(reason_for_lacking(ability).format(name=model.name))


@lru_cache(maxsize=2)
def _opened_on_cpu(name: str, folder: Path, _changed: int) -> OpenModel:
    from attnlab.subjects.loading import load_model

    model = load_model(name, "cpu")
    return opened_folder(folder, lambda: model)


class Models:
    """The models and files that a view may open. A front end's subclass has a cache and limits of its own."""

    most_tokens = MAX_TRACE_TOKENS
    can_print = True  # Matplotlib is there, to draw pictures for print

    def open(self, name: str) -> OpenModel:
        from attnlab.subjects.finding import model_folder  # a browser lacks what this imports

        return _opened_on_cpu(name, folder := model_folder(name), last_changed(folder))

    def follow(self, name: str) -> OpenModel:
        """Opens the model that follows a visitor from page to page."""
        return self.open(name)

    def has_pytorch(self) -> bool:
        """False in a browser, and while the app starts."""
        return True

    def require_pytorch(self) -> None:
        """A view calls this before it takes gradients. A browser cannot, and shows the view's record."""

    def menu(self) -> dict[str, str]:
        """The models to offer, with their labels."""
        from attnlab.subjects.finding import shipped_names

        return {name: name for name in shipped_names()} | OFFERED

    def may_open(self, name: str) -> bool:
        return True

    def uploaded(self, upload: str) -> tuple[str, ...]:
        return uploaded_files(upload)

    def is_given(self, name: str) -> bool:
        """Whether a program handed in this model or trace, as a notebook does."""
        return False

    def trace(self, upload: str) -> Trace:
        if not (files := self.uploaded(upload)):
            raise LabError(_("That trace is not here. Upload it again."))
        return read_trace(files[0])
