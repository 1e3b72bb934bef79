"""A subject whose passes go through a `Probe`, which records and edits them."""

import copy
import dataclasses
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any, Self

from attnlab.config import MAX_TRANSLATE_TOKENS
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.model.probe import Probe
from attnlab.subjects.abilities import Ability
from attnlab.subjects.subject import HeadAddress, Subject, listed
from attnlab.trace import SITE_NAMES, Array, Site, Trace, missing_site


class Probed(Subject):
    def __init__(self, name: str, abilities: frozenset[Ability], heads: Mapping[str, tuple[int, int]]) -> None:
        super().__init__(name, abilities, heads)
        self._edits: dict[Site, tuple[Any, ...]] = {}
        self._sites: set[Site] = set()  # found on first use, and shared with edited copies

    @abstractmethod
    def forward(self, trace: Trace, probe: Probe, copies: int = 1, last: bool = False) -> Any:
        """A pass over a batch of `copies` of the tokens of `trace`. Position i of the result scores `next_ids[i]`.

        With `last`, the result may hold only the last position.
        """

    def _inference(self) -> AbstractContextManager[object]:
        return nullcontext()

    def _array(self, tensor: Any) -> Array:
        return tensor

    def logits(self, trace: Trace, copies: int = 1) -> Array:
        with self._inference():
            return self._array(self.forward(trace, self.probe(), copies))

    def retrace(self, trace: Trace, record: Collection[str | Site] = ()) -> Trace:
        with self._inference():
            probe = self.probe([*self._always_recorded(), *listed(record)])
            logits = self._array(self.forward(trace, probe)[0])
            # Every site but the scale has a batch axis, here of size 1.
            arrays = {site: self._array(each[0] if each.ndim else each) for site, each in probe.recorded.items()}
        return dataclasses.replace(self._concluded(trace, logits), arrays=arrays)

    def _always_recorded(self) -> list[str | Site]:
        return ["weights"]

    def _any_pass(self) -> Trace:
        return self.read("a", "a", 1, MAX_TRANSLATE_TOKENS)

    def probe(self, record: Collection[str | Site] = ()) -> Probe:
        probe = Probe(record, self._edits)
        usual = self._always_recorded()
        self._require_sites(each for each in record if isinstance(each, Site) and each not in usual)
        return probe

    @property
    def sites(self) -> Collection[Site]:
        if not self._sites:
            with self._inference():
                (probe := Probe(SITE_NAMES)).recorded = _OnlyKeys()
                self.forward(self._any_pass(), probe)
            self._sites.update(probe.recorded)
        return self._sites

    def _require_sites(self, sites: Iterable[object]) -> None:
        """An edit at a missing site would do nothing, and wrongly suggest that the part does not matter."""
        for site in sites:
            if not isinstance(site, Site):
                raise LabError(_("An edit needs a Site as its key, not {key!r}.").format(key=site))
            if site not in self.sites:
                raise missing_site(self.name, site, self.sites)

    def edited(self, edits: Mapping[Site, Any]) -> Self:
        """A subject on the same weights that also applies `edits` in every pass."""
        self._require_sites(edits)
        other = copy.copy(self)
        other._edits = dict(self._edits)
        for site, edit in edits.items():
            other._edits[site] = (*self._edits.get(site, ()), *(edit if isinstance(edit, tuple) else [edit]))
        return other

    def ablated(self, heads: Iterable[HeadAddress]) -> Self:
        silenced = defaultdict(list)
        for address in listed(heads):
            kind, layer, head = self._checked(address)
            silenced[Site.of_attention(kind, layer, "head_output")].append(head)
        return self.edited({site: partial(_silenced, each) for site, each in silenced.items()})


class _OnlyKeys(dict[Site, Any]):
    def __setitem__(self, site: Site, _tensor: object) -> None:
        super().__setitem__(site, None)


def _silenced(heads: list[int], output: Any) -> Any:
    output = output * 1  # a copy, in PyTorch and NumPy alike
    output[:, heads] = 0
    return output
