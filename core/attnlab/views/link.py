"""Where a view reads its settings: from the keys of an address."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Protocol, TypeVar

from attnlab.config import MAX_TRACE_TOKENS
from attnlab.course.addresses import WHOLE
from attnlab.data.uploads import uploaded_files
from attnlab.i18n import _
from attnlab.recipes import parse_value
from attnlab.runs.run import Run
from attnlab.subjects.abilities import Ability
from attnlab.subjects.loading import load_model, model_folder
from attnlab.views.blocks import Control, Formula, Settings, Sweep, View
from attnlab.views.models import OpenModel, chosen_media, default_model, last_changed, opened_folder, require
from attnlab.views.spelling import spelling

T = TypeVar("T")
Then = Callable[[], Settings] | None  # more settings that follow from a change
Slides = Mapping[str, tuple[str, Callable[[], View]]]
Progress = Callable[[float], None]


@lru_cache(maxsize=2)
def _open(name: str, folder: Path, _changed: int) -> OpenModel:
    model = load_model(name, "cpu")
    return opened_folder(folder, lambda: model)


@lru_cache(maxsize=24)
def _kept_for(_request: Hashable) -> list[Any]:
    return []


class Link:
    """This one has fixed settings, for a test or an export. The app's subclass draws a widget for each key read."""

    most_tokens, unlimited = MAX_TRACE_TOKENS, True  # a student in a classroom has limits

    def __init__(self, settings: Settings | None = None) -> None:
        self._settings = {key: spelling(value) for key, value in (settings or {}).items()}
        self.read: dict[str, Mapping[Any, str]] = {}  # each key that was read, and its options

    def value(self, key: str, default: T, options: Mapping[T, str] | None, hint: str = "", then: Then = None) -> T:
        """Every read comes here. A value that is not among `options` gives the default."""
        self.read[key] = options or {}
        given: Any = self._settings.get(key, default)
        return given if options is None else next((each for each in options if spelling(each) == given), default)

    def now(self, key: str) -> Any:
        """For a click, which may come after others that have changed `key`."""
        return self._settings.get(key)

    def asked(self, key: str) -> str | None:
        """What the address says, before `key` is read. So a view can tell that it names something that is gone."""
        return self._settings.get(key)

    def choose(self, key: str, options: Mapping[T, str], default: T) -> T:
        return self.value(key, default, options)

    def among(self, key: str, numbers: Sequence[T], default: T) -> T:
        return self.choose(key, {each: f"{each:,}" for each in numbers}, default)

    def place(self, key: str, labels: Sequence[str], default: int) -> int:
        """The index of a token or a word."""
        return self.choose(key, {at: f"{at}: {label}" for at, label in enumerate(labels)}, default)

    def flag(self, key: str, default: bool, then: Then = None) -> bool:
        return self.value(key, default, {False: "", True: ""}, then=then)

    def text(self, key: str, default: str, hint: str = "") -> str:
        return self.value(key, default, None, hint)

    def several(self, key: str, options: Mapping[str, str]) -> list[str]:
        return [each for each in options if each in self.text(key, "").split(",")]

    def number(self, key: str, default: float | None) -> Any:
        """As `--set` takes it, so it may turn out to be no number."""
        usual = "" if default is None else str(default)
        return parse_value(text) if (text := self.text(key, usual, usual or _("auto")).strip()) else default

    def sweep(self, label: str, key: str, captions: Mapping[T, str], default: T) -> Sweep[T]:
        return Sweep(label, key, captions, self.choose(key, captions, default))

    def tab(self, key: str, labels: Mapping[str, str]) -> str:
        """The blocks that follow lie in the open tab."""
        return self.choose(key, labels, next(iter(labels)))

    def tabs(self, key: str, views: Mapping[str, tuple[str, Callable[["Link"], View]]]) -> View:
        """Each tab's label and view. Only the open one is computed."""
        yield from views[self.tab(key, {name: label for name, (label, _view) in views.items()})][1](self)

    def slide(self, labels: Mapping[str, str], opening: str = WHOLE) -> str:
        """One of the slides that build a view up, or the `WHOLE` view. A presentation starts on the first."""
        return self.choose("slide", {**labels, WHOLE: labels.get(WHOLE, "")}, opening)

    def slides(self, views: Slides) -> View:
        """Each slide's label and view, with buttons for them. It opens on the first."""
        chosen = self.slide({name: label for name, (label, _view) in views.items()}, next(iter(views)))
        yield Control("slide")
        yield from views[chosen][1]()

    def open(self, name: str) -> OpenModel:
        return _open(name, folder := model_folder(name), last_changed(folder))

    def model(self, *required: Ability, any_source: bool = False) -> OpenModel:
        """The model that follows a visitor from page to page. Raises `Declined` if it lacks an ability."""
        opened = self.open(self.text("model", default_model()) or default_model())
        require(opened.subject, *[Ability.TEXT] * (not any_source), *required)
        return replace(opened, required=required)

    def sentence(self, opened: OpenModel, own_target: bool) -> tuple[str, str]:
        """The text and the target, which follow a visitor too."""
        if opened.subject.reads != "text":
            name = self.text("media", str(opened.examples[0].source))
            return chosen_media(opened, name, self.uploaded(name)), ""
        text = self.text("text", opened.examples[0].source if opened.examples else "")
        return text, self.text("target", "") if own_target else ""

    def runs(self) -> dict[str, Run]:
        """Those that this visitor may see, by id."""
        return {}

    def computing(self, doing: str = "") -> AbstractContextManager[object]:
        """Model work goes inside, and no `yield`: in the app, visitors take turns here. `doing` labels a spinner."""
        return nullcontext()

    def cached(self, slot: str, request: object, compute: Callable[[], T], doing: str = "") -> T:
        """The app keeps a visitor's last result in each `slot`, for the same `request`. It must hold no model."""
        return compute()

    def shared(self, request: Hashable, compute: Callable[[Progress], T], doing: str) -> T:
        """Long work, which reports the share that is done. All visitors share its result, which must hold no model."""
        if not (kept := _kept_for(request)):
            with self.progressing(request, doing) as progress:
                kept.append(compute(progress))
        return kept[0]

    def progressing(self, request: Hashable, doing: str) -> AbstractContextManager[Progress]:
        return nullcontext(lambda _share: None)

    def uploaded(self, upload: str) -> tuple[str, ...]:
        """The files of an upload that this visitor may read."""
        return uploaded_files(upload)

    def measured(self, request: object) -> Any:
        """What this visitor has had measured on request, if anything."""
        return None


class Topic(Protocol):
    """The module `view` of a topic."""

    def question(self) -> str: ...

    def view(self, link: Link) -> View: ...

    def formula(self) -> Formula | None: ...
