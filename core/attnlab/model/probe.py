"""Recording and editing tensors during one call. The model itself keeps no state, so threads can share it."""

import copy
import dataclasses
from collections.abc import Collection, Mapping
from typing import Any, TypeVar

from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.trace import SITE_NAMES, Site

T = TypeVar("T")  # a PyTorch tensor or a NumPy array


class Probe:
    """Records the sites that `record` lists, each by name or by full address, after applying `edits`."""

    def __init__(self, record: Collection[str | Site] = (), edits: Mapping[Site, Any] | None = None) -> None:
        self.record = frozenset(record)
        self.edits = dict(edits or {})
        self.recorded: dict[Site, Any] = {}
        self.skipped = 0  # tokens that a long text has dropped from its start
        self._positions: dict[str, Any] = {}
        self._place = Site("", None, None, "")
        for site in (*self.record, *self.edits):
            name = site.name if isinstance(site, Site) else site
            if name not in SITE_NAMES:
                raise LabError(
                    _("There is no site '{name}'. Choose from: {choices}.").format(
                        name=name, choices=", ".join(SITE_NAMES)
                    )
                )

    @property
    def active(self) -> bool:
        return bool(self.record or self.edits)

    def within(self, **place: Any) -> "Probe":
        """The same probe, narrowed to a `stack`, a `layer` or a `kind` of sub-layer."""
        if not self.active:
            return self
        inner = copy.copy(self)
        inner._place = dataclasses.replace(self._place, **place)
        return inner

    def reading(self, positions: Any) -> None:
        """Under a cache, a pass says which positions it reads: [batch or 1, length]."""
        if self.edits:
            self._positions[self._place.stack] = positions + self.skipped

    def apart(self) -> "Probe":
        """The same probe, with records of its own."""
        other = copy.copy(self)
        other.recorded = {}
        return other

    def __call__(self, name: str, tensor: T) -> T:
        if not self.active:
            return tensor
        site = dataclasses.replace(self._place, name=name)
        for edit in edits if isinstance(edits := self.edits.get(site, ()), tuple) else (edits,):
            tensor = edit(tensor) if callable(edit) else edit.applied(site, tensor, self._positions.get(site.stack))
        if name in self.record or site in self.record:
            self.recorded[site] = tensor
        return tensor


NO_PROBE = Probe()
