"""A trained model with a student's attention in place of ours."""

from collections.abc import Iterable
from os import PathLike

from torch import Tensor

from attnlab.course.exercises.checking import check
from attnlab.course.exercises.exercise import Function
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.model.attention import DotProduct
from attnlab.subjects.abilities import Ability
from attnlab.subjects.loading import load_model
from attnlab.subjects.translator import Translator


def translate_with(attention: Function, texts: Iterable[str], model: str | PathLike[str]) -> list[str]:
    """On a copy of the model that nothing else uses. A wrong attention is run too, to show what it does."""
    own = load_model(model, "cpu")
    if not isinstance(own, Translator) or Ability.PAPER not in own.abilities or own.network.config.departures():
        raise LabError(_("{name} is not built as in the paper. Choose a model such as en-de.").format(name=own.name))

    def theirs(q: Tensor, k: Tensor, v: Tensor, mask: Tensor, _scale: float) -> Tensor:
        arguments = q, k, v, mask.expand(*q.shape[:3], k.size(2))
        try:
            output = attention(*(each.contiguous().clone() for each in arguments)).to(q.dtype)
            if output.shape == (*q.shape[:3], v.size(3)) and output.isfinite().all():
                return output
        except Exception as error:
            raise _unusable(attention) from error
        raise _unusable(attention)

    for module in own.module.modules():
        if isinstance(module, DotProduct):
            module.fused = theirs
    return own.translate(texts)


def _unusable(attention: Function) -> LabError:
    result = check("attention", attention)
    return LabError(
        _("The model cannot run on this attention. {reason}").format(reason="" if result else result.message)
    )
