"""Where a view reads its settings: from the keys of an address."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from attnlab.views.blocks import Sweep, Values, View, Widget
from attnlab.views.controls import WHOLE, Choices, Control, Controls, refused_value
from attnlab.views.models import Models
from attnlab.views.spelling import spelling
from attnlab.views.work import Work

if TYPE_CHECKING:
    from attnlab.classroom.access import Access

Then = Callable[[], Values] | None  # more changes that follow from a change of this key


class Link:
    """The settings of one view, with `models` to open and `work` for what takes time.

    This one has fixed values. The app's subclass reads the address, and draws a widget for each key that is read.
    """

    visitor: "Access | None" = None  # only the app has one, who can start runs and upload files

    def __init__(self, controls: Controls, values: Values, models: Models, work: Work, strict: bool = False) -> None:
        self.controls, self.models, self.work = controls, models, work
        self._values, self._strict = dict(values), strict

    def get(
        self, key: str, choices: Choices | None = None, default: Any = None, then: Then = None, **words: str
    ) -> Any:
        """The value of a declared key. The rest is what its declaration cannot know, such as a `hint`."""
        control = self.controls[key].completed(choices, default, words)
        return control.meaning(self._held(key, control, then))

    def _held(self, key: str, control: Control, then: Then) -> Any:
        if key in self._values and (held := control.held(self._values[key])) is not None:
            return held
        if key in self._values and self._strict:
            raise refused_value(key, spelling(self._values[key]), control.choices or {})
        return control.default

    def now(self, key: str) -> Any:
        """The unchecked value, with no widget. A click uses it, since earlier clicks may have changed `key`."""
        return self._values.get(key)

    def asked(self, key: str) -> str | None:
        """What the address says before `key` is read, so that a view can tell when it names something that is gone."""
        return spelling(self._values[key]) if key in self._values else None

    def change(self, values: Values) -> None:
        """Sets keys that have not been read yet."""
        self._values = {key: value for key, value in {**self._values, **values}.items() if value is not None}

    def sweep(self, key: str, choices: Choices | None = None, default: Any = None) -> Sweep[Any]:
        control = self.controls[key]
        return Sweep(control.label, key, choices or control.choices or {}, self.get(key, choices, default))

    def tabs(self, key: str, views: Mapping[str, Callable[["Link"], View]]) -> View:
        """Only the open tab is computed."""
        yield from views[self.get(key)](self)

    def slide(self, choices: Choices | None = None, opening: str = WHOLE) -> str:
        """One of the slides that build a view up, or the `WHOLE` view. A presentation starts on the first."""
        return self.get("slide", choices, opening)

    def slides(self, views: Mapping[str, Callable[[], View]], choices: Choices | None = None) -> View:
        """With buttons for them. It opens on the first."""
        chosen = self.slide(choices, next(iter(views)))
        yield Widget("slide")
        yield from views[chosen]()
