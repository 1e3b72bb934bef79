"""Activation patching: run a corrupted text with one part's output taken from a clean one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from html import escape
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor

from attnlab.analysis.tokens import piece_labels
from attnlab.data.text import WORD_START
from attnlab.devices import alone_on
from attnlab.errors import LabError
from attnlab.exports.traces import PICTURES
from attnlab.i18n import _
from attnlab.outputs import as_csv, output_format, save_output
from attnlab.subjects.abilities import Ability
from attnlab.subjects.subject import require_text
from attnlab.subjects.torch_subject import TorchSubject
from attnlab.topics.matters.patching_figure import effect_figure
from attnlab.trace import ATTENTIONS, Array, Site, Trace

WAYS = ("head", "state", "feed_forward")
BATCH_TOKENS, MOST_TOKENS = 400, 256
LEAST_GAP = 0.01  # of logits. Below it, the shares would be mostly rounding
WEAK_GAP = 1.0


def _spelled(tokens: Sequence[str]) -> str:
    return " | ".join(token.replace(WORD_START, "␣") for token in tokens)


def _pieces(model: TorchSubject, answer: str, foil: str, logits: Tensor) -> list[int]:
    """A leading space makes another piece. Without one, the form that the model finds likelier is meant."""
    for text, what in ((answer, _("The answer")), (foil, _("The foil"))):
        require_text(text, what)
        if not text:
            raise LabError(_("{what} is empty. Give one token, such as a short word.").format(what=what))

    def cut(text: str, spaced: bool) -> list[int]:
        return model.word_ids(text.strip(" " + WORD_START), spaced or text[0] in (" ", WORD_START), MOST_TOKENS)

    def liking(spaced: bool) -> float:
        ids = cut(answer, spaced)
        return float(logits[ids[0]]) if ids and model.token(ids[0]) != WORD_START else -np.inf

    found = [cut(text, liking(True) > liking(False)) for text in (answer, foil)]
    for text, ids in zip((answer, foil), found, strict=True):
        if len(ids) != 1:
            message = _(
                "“{text}” is {count} tokens: {pieces}. Patching scores one token, so give a word that is a single "
                "token."
            )
            raise LabError(message.format(text=text, count=len(ids), pieces=_spelled(list(map(model.token, ids)))))
    return [ids[0] for ids in found]


def _sites(model: TorchSubject, by: str, kind: str | None) -> list[Site]:
    """One for each layer."""
    if by not in WAYS:
        raise LabError(
            _("{key} must be {requirement}, not {value!r}.").format(key="by", requirement=" / ".join(WAYS), value=by)
        )
    kinds = list(model.heads)
    if (kind := kinds[-1 if by == "head" else 0] if kind is None else kind) not in kinds:
        message = _("This model has no '{name}' attention. It has: {choices}.")
        raise LabError(message.format(name=kind, choices=", ".join(kinds)))
    stack, attention = ATTENTIONS[kind]
    place = {"head": (attention, "head_output"), "state": (None, "state"), "feed_forward": ("feed_forward", "output")}[
        by
    ]
    return [Site(stack, layer, *place) for layer in range(model.heads[kind][0])]


def _mixed(taken: Tensor, clean: Tensor, own: Tensor) -> Tensor:
    """`taken` is [copy, head or position]."""
    return torch.where(taken.view(*taken.shape, *[1] * (own.dim() - 2)), clean, own)


@dataclass(frozen=True, eq=False, repr=False)
class Patching:
    """`effect` is 0 where a part restores nothing of the logit difference, and 1 where it restores all."""

    effect: Array  # [layer, head] or [layer, position]
    by: str
    tokens: list[str]  # of the clean text, in the stack that was patched
    corrupted_tokens: list[str]
    answer: str  # the pieces that were scored
    foil: str
    clean_difference: float  # the answer's logit less the foil's
    corrupted_difference: float

    @classmethod
    def of(
        cls,
        model: TorchSubject,
        texts: tuple[str, str],
        answer: str,
        foil: str,
        by: str = "head",
        prefix: str = "",
        kind: str | None = None,
        progress: Callable[[float], None] = lambda _share: None,
    ) -> Self:
        """`texts` are the clean one and the corrupted one."""
        if not {Ability.LAYERS, Ability.DECODES} <= model.abilities:
            message = _("Patching needs a Transformer that translates or continues a text, and {name} is not one.")
            raise LabError(message.format(name=model.name))
        sites = _sites(model, by, kind)
        clean, corrupted = (model.prompted(text, prefix, MOST_TOKENS) for text in texts)
        _require_equal_lengths(clean, corrupted)
        with alone_on(model.device), torch.no_grad():
            logits = model.forward(clean, recorded := model.probe(sites), last=True)[0, -1]
            right, wrong = _pieces(model, answer, foil, logits)

            def differences(subject: TorchSubject, copies: int = 1) -> Array:
                scores = subject.forward(corrupted, subject.probe(), copies, last=True)[:, -1]
                return (scores[:, right] - scores[:, wrong]).cpu().numpy()

            high, low = float(logits[right] - logits[wrong]), float(differences(model)[0])
            if abs(high - low) < LEAST_GAP:
                message = _(
                    "The two texts score alike: “{answer}” leads “{foil}” by {high:.2f} and by {low:.2f}. So there is "
                    "nothing to restore. Corrupt a word that decides the answer."
                )
                raise LabError(message.format(answer=answer.strip(), foil=foil.strip(), high=high, low=low))
            width, length = recorded.recorded[sites[0]].size(1), len(clean.source_tokens + clean.target_tokens)
            parts, found = torch.arange(len(sites) * width, device=model.device), []
            for batch in parts.split(max(1, BATCH_TOKENS // length)):
                progress(float(batch[0]) / len(parts))
                taken = (batch[:, None] == parts).view(len(batch), len(sites), width)
                edits = {site: partial(_mixed, taken[:, at], recorded.recorded[site]) for at, site in enumerate(sites)}
                found.append(differences(model.edited(edits), len(batch)))
        effect = (np.concatenate(found).reshape(len(sites), width) - low) / (high - low)
        tokens = (
            each.source_tokens if sites[0].stack == "encoder" else each.target_tokens for each in (clean, corrupted)
        )
        return cls(effect, by, next(tokens), next(tokens), model.token(right), model.token(wrong), high, low)

    @property
    def notes(self) -> list[str]:
        """Reasons not to trust the shares."""
        if self.clean_difference <= 0:
            return [_("On the clean text the model prefers the foil. Are the answer and the foil swapped?")]
        if self.clean_difference - self.corrupted_difference < WEAK_GAP:
            return [
                _("The corrupted text hardly reduces the answer's lead in logits, so these percentages are unreliable.")
            ]
        return []

    @property
    def columns(self) -> list[str]:
        if self.by == "head":
            return list(map(str, range(self.effect.shape[1])))
        pairs = zip(piece_labels(self.tokens), piece_labels(self.corrupted_tokens), strict=True)
        return [clean if clean == other else f"{clean} / {other}" for clean, other in pairs]

    def save(self, path: str | PathLike[str]) -> None:
        """As .csv, or as a figure: .svg, .pdf or .png."""
        from attnlab.exports.charts import chart_picture  # Matplotlib takes a second to import

        if (extension := output_format(path, ("csv", *PICTURES))) in PICTURES:
            content = chart_picture(effect_figure(self.effect, self.columns, self.by), extension)
        else:
            rows = (
                (layer, at, self.columns[at], round(float(each), 6))
                for (layer, at), each in np.ndenumerate(self.effect)
            )
            content = as_csv(["layer", "head" if self.by == "head" else "position", "label", "effect"], rows)
        save_output(Path(path), content)

    def __repr__(self) -> str:
        return f"Patching(by={self.by!r}, answer={self.answer!r}, foil={self.foil!r}, effect={list(self.effect.shape)})"

    def _repr_html_(self) -> str:
        largest = float(np.abs(self.effect).max()) or 1.0

        def cell(value: float) -> str:
            colour = f"rgba({'33,102,172' if value > 0 else '214,96,20'},{0.75 * abs(value) / largest:.2f})"
            return f'<td style="background:{colour};text-align:right">{value:z.2f}</td>'

        title = _("Share restored of “{answer}” over “{foil}”").format(
            answer=_spelled([self.answer]), foil=_spelled([self.foil])
        )
        head = "".join(f"<th>{escape(each)}</th>" for each in [_("Layer"), *self.columns])
        rows = "".join(f"<tr><th>{layer}</th>{''.join(map(cell, row))}</tr>" for layer, row in enumerate(self.effect))
        inside = f"<caption>{escape(' · '.join([title, *self.notes]))}</caption><tr>{head}</tr>{rows}"
        return f'<table class="tex2jax_ignore mathjax_ignore">{inside}</table>'


def _require_equal_lengths(clean: Trace, corrupted: Trace) -> None:
    first, second = (each.source_tokens or each.target_tokens for each in (clean, corrupted))
    if len(first) != len(second):
        message = _(
            "The texts must have equally many tokens, so that their positions match. The clean one has {first}: "
            "{clean}. The corrupted one has {second}: {corrupted}."
        )
        raise LabError(
            message.format(first=len(first), second=len(second), clean=_spelled(first), corrupted=_spelled(second))
        )
