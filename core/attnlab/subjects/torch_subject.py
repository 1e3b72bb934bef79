"""A subject that PyTorch runs. Training, gradients and patching use its tensors directly."""

import copy
import dataclasses
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, Self

import torch
from torch import Tensor

from attnlab.config import MAX_TRANSLATE_TOKENS
from attnlab.devices import alone_on
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.model.edits import AtPosition, Edit, Edits, guarded
from attnlab.model.network import Logits
from attnlab.model.probe import Probe
from attnlab.subjects.abilities import Ability
from attnlab.subjects.subject import Changes, HeadAddress, Subject, listed
from attnlab.trace import SITE_NAMES, Array, Site, Trace, missing_site


class TorchSubject(Subject):
    network: Any

    def __init__(self, name: str, abilities: frozenset[Ability], heads: Mapping[str, tuple[int, int]]) -> None:
        super().__init__(name, abilities, heads)
        self._edits: dict[Site, tuple[Edit, ...]] = {}
        self._sites: set[Site] = set()  # found on first use, and shared with edited copies

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r}, device={str(self.device)!r})"

    @property
    @abstractmethod
    def device(self) -> torch.device: ...

    @abstractmethod
    def private_copy(self) -> Self:
        """A copy with its own weights, which are safe to modify."""

    @abstractmethod
    def forward(self, trace: Trace, probe: Probe, copies: int = 1, last: bool = False) -> Logits:
        """A pass over a batch of `copies` of the tokens of `trace`. Position i of the result scores `next_ids[i]`.

        With `last`, the result may hold only the last position.
        """

    @abstractmethod
    def embedding_table(self) -> Tensor:
        """[vocabulary, width]"""

    @property
    def vocabulary_size(self) -> int:
        return len(self.embedding_table())

    def embeddings(self) -> Array:
        with self._device_lock():
            return self.embedding_table().detach().cpu().numpy()

    @torch.no_grad()
    def logits(self, trace: Trace, copies: int = 1) -> Array:
        with self._device_lock():
            return self.forward(trace, self.probe(), copies).float().cpu().numpy()

    def changed(self, changes: Changes) -> Self:
        return self.edited({site: partial(_through_numpy, change) for site, change in changes.items()})

    def _device_lock(self) -> AbstractContextManager[object]:
        return alone_on(self.device)

    @torch.no_grad()
    def retrace(self, trace: Trace, record: Collection[str | Site] = ()) -> Trace:
        probe = self.probe([*self._always_recorded(), *listed(record)])
        logits = self.forward(trace, probe)[0].float().cpu().numpy()
        # Every site but the scale has a batch axis, here of size 1.
        arrays = {site: (each[0] if each.dim() else each).cpu().numpy() for site, each in probe.recorded.items()}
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
            with torch.no_grad():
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

    def edited(self, edits: Edits) -> Self:
        """A subject on the same weights that also applies `edits` in every pass."""
        self._require_sites(edits)
        other = copy.copy(self)
        other._edits = dict(self._edits)
        for site, edit in edits.items():
            other._edits[site] = (*self._edits.get(site, ()), *(edit if isinstance(edit, tuple) else [edit]))
        return other

    def with_edits(self, edits: Edits | None) -> Self:
        if not isinstance(edits := {} if edits is None else edits, Mapping):
            raise LabError(_("edits must be a dictionary from a Site to a function."))
        self._require_sites(edits)
        chains = {site: each if isinstance(each, tuple | list) else [each] for site, each in edits.items()}
        if Ability.LAYERS not in self.abilities and any(
            isinstance(edit, AtPosition) for each in chains.values() for edit in each
        ):
            raise LabError(_("at_position needs a Transformer, and {name} is not one.").format(name=self.name))
        return self.edited({site: tuple(guarded(site, edit) for edit in each) for site, each in chains.items()})

    def _require_positions(self, source: int, target: int) -> None:
        """An edit past the end of the text would do nothing, and wrongly suggest that the position does not matter."""
        for site, edits in self._edits.items():
            of_source = site.stack == "encoder" or (site.kind == "cross" and site.name in ("k", "v"))
            count = source if of_source else target
            if beyond := [each.position for each in edits if isinstance(each, AtPosition) and each.position >= count]:
                message = _("The edit of {site} is at position {position}, and this text has positions 0 to {last}.")
                raise LabError(message.format(site=site, position=beyond[0], last=count - 1))

    def ablated(self, heads: Iterable[HeadAddress]) -> Self:
        silenced = defaultdict(list)
        for address in listed(heads):
            kind, layer, head = self._checked(address)
            silenced[Site.of_attention(kind, layer, "head_output")].append(head)
        return self.edited({site: partial(_silenced, each) for site, each in silenced.items()})


def in_pytorch(model: Subject) -> TorchSubject:
    """For work that needs the tensors themselves, such as a gradient."""
    assert isinstance(model, TorchSubject)
    return model


class _OnlyKeys(dict[Site, Any]):
    def __setitem__(self, site: Site, _tensor: object) -> None:
        super().__setitem__(site, None)


def _silenced(heads: list[int], output: Tensor) -> Tensor:
    return output.index_fill(1, torch.tensor(heads, device=output.device), 0)


def _through_numpy(change: Callable[[Array], Array], tensor: Tensor) -> Tensor:
    return torch.tensor(change(tensor.detach().cpu().numpy())).to(tensor)
