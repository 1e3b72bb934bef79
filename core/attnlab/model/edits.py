"""Edits: functions that change a tensor on its way through a model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
import torch
from torch import Tensor

from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.trace import Site

Change = Callable[[Tensor], Any]
BY_HEAD = ("q", "k", "v", "bias", "scores", "weights", "head_output")  # these have positions on their third axis


@dataclass(frozen=True)
class AtPosition:
    """`change` gets that position's part of the tensor: [batch, width], or [batch, head, width]."""

    position: int
    change: Change

    def __post_init__(self) -> None:
        if not isinstance(self.position, Integral) or isinstance(self.position, bool) or self.position < 0:
            message = _("A position is a whole number from 0, not {value!r}. A text that grows has no fixed last one.")
            raise LabError(message.format(value=self.position))

    def applied(self, site: Site, tensor: Tensor, read: Tensor | None) -> Tensor:
        """`read` is [batch or 1, length]: the positions that this pass reads, if the model has told the probe."""
        positions = torch.arange(tensor.size(2 if site.name in BY_HEAD else 1), device=tensor.device)[None]
        if read is not None and not (site.kind == "cross" and site.name in ("k", "v")):
            positions = positions + read[:, -1:] + 1 - positions.size(1)  # they end with the newest token
        if not (here := (positions == self.position).expand(len(tensor), -1)).any():
            return tensor
        edited = tensor.clone()
        rows = edited.transpose(1, 2) if site.name in BY_HEAD else edited
        rows[here] = self.change(rows[here])
        return edited


Edit = Change | AtPosition
Edits = Mapping[Site, Edit | tuple[Edit, ...]]  # a tuple is applied in turn


def guarded(site: Site, edit: object) -> Edit:
    """A user's edit: it may change its argument in place, or return an array or a number that fills the shape."""
    if isinstance(edit, AtPosition):
        if site.name in ("scale", "mask"):
            raise LabError(_("{site} has no row for each position.").format(site=site))
        return replace(edit, change=guarded(site, edit.change))  # type: ignore[arg-type]
    if not callable(edit):
        raise LabError(
            _("The edit of {site} must be a function, not {kind}.").format(site=site, kind=type(edit).__name__)
        )

    def checked(tensor: Tensor) -> Tensor:
        result = edit(tensor.clone())
        try:
            edited = (
                (result if torch.is_tensor(result) else torch.tensor(np.array(result))).to(tensor).expand_as(tensor)
            )
        except (TypeError, ValueError, RuntimeError):
            message = _(
                "The edit of {site} got the shape {shape} and returned {found}. It must return that shape. While a "
                "model writes, an edit gets only the newest positions: use attnlab.at_position."
            )
            found = list(result.shape) if hasattr(result, "shape") else type(result).__name__
            raise LabError(message.format(site=site, shape=list(tensor.shape), found=found)) from None
        if (edited.isnan() | edited.isposinf()).any():
            raise LabError(_("The edit of {site} returned NaN or infinity.").format(site=site))
        return edited

    return checked
