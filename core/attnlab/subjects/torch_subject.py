"""A subject that PyTorch runs. Training, gradients and patching use its tensors directly."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any, Self

import torch
from torch import Tensor

from attnlab.devices import alone_on
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.model.edits import AtPosition, Edits, guarded
from attnlab.subjects.abilities import Ability
from attnlab.subjects.probed import Probed
from attnlab.subjects.subject import Changes
from attnlab.trace import Array


class TorchSubject(Probed):
    _network: Any

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r}, device={str(self.device)!r})"

    @property
    def network(self) -> Any:
        return self._network

    @property
    def module(self) -> torch.nn.Module:
        """For PyTorch's own tools. Its parameters take gradients from now on."""
        return self.network.requires_grad_(True)

    @property
    @abstractmethod
    def device(self) -> torch.device: ...

    @abstractmethod
    def private_copy(self) -> Self:
        """A copy with its own weights, which are safe to modify."""

    @abstractmethod
    def embedding_table(self) -> Tensor:
        """[vocabulary, width]"""

    @property
    def vocabulary_size(self) -> int:
        return len(self.embedding_table())

    def embeddings(self) -> Array:
        with self._device_lock():
            return self.embedding_table().detach().cpu().numpy()

    def changed(self, changes: Changes) -> Self:
        return self.edited({site: partial(_through_numpy, change) for site, change in changes.items()})

    def _device_lock(self) -> AbstractContextManager[object]:
        return alone_on(self.device)

    @contextmanager
    def _inference(self) -> Iterator[None]:
        with torch.no_grad(), self._device_lock():
            yield

    def _array(self, tensor: Tensor) -> Array:
        return (tensor.float() if tensor.is_floating_point() else tensor).cpu().numpy()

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


def _through_numpy(change: Callable[[Array], Array], tensor: Tensor) -> Tensor:
    return torch.tensor(change(tensor.detach().cpu().numpy())).to(tensor)
