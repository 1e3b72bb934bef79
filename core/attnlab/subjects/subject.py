"""Anything that can be traced: one of our models, or one from Hugging Face."""

import copy
import dataclasses
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor

from attnlab.config import MAX_BEAM, MAX_TRANSLATE_TOKENS, plain_number
from attnlab.data.media import MediaFile
from attnlab.data.text import clean
from attnlab.devices import alone_on
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.model.edits import AtPosition, Edit, Edits, guarded
from attnlab.model.network import Logits
from attnlab.model.probe import Probe
from attnlab.storage import require_path
from attnlab.subjects.abilities import Ability, reason_for_lacking
from attnlab.subjects.parts import Parts
from attnlab.trace import SITE_NAMES, Site, Trace, missing_site

PAPER_BEAM = 4
HeadAddress = tuple[str, int, int]  # kind of attention, layer, head


class Subject(ABC):
    """It keeps nothing between calls, so any number of threads may share one."""

    reads = "text"  # or patches, or frames
    network: Any
    longest: int  # tokens in one pass
    parts: Parts | None = None

    def __init__(self, name: str, abilities: frozenset[Ability], heads: Mapping[str, tuple[int, int]]) -> None:
        self.name = name
        self.abilities = abilities
        self.heads = dict(heads)  # for each kind of attention: its layers, and the heads in each
        self._edits: dict[Site, tuple[Edit, ...]] = {}
        self._sites: set[Site] = set()  # found on first use, and shared with edited copies

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r}, device={str(self.device)!r})"

    @property
    @abstractmethod
    def device(self) -> torch.device: ...

    @abstractmethod
    def private_copy(self) -> Self:
        """With weights of its own, to be changed."""

    @abstractmethod
    def read(self, text: str, target: str | None, beam: int, max_tokens: int) -> Trace:
        """The tokens of a pass, with no arrays yet."""

    @abstractmethod
    def forward(self, trace: Trace, probe: Probe, copies: int = 1, last: bool = False) -> Logits:
        """A pass over a batch of `copies` of the tokens of `trace`. Position i of the result scores `next_ids[i]`.

        With `last`, it may leave out all but the last position.
        """

    @abstractmethod
    def word_ids(self, word: str, spaced: bool, limit: int) -> list[int]:
        """`word` as part of an output, with or without a space before it."""

    @abstractmethod
    def token(self, index: int) -> str:
        """A piece of the vocabulary, with ▁ for a space before it."""

    @abstractmethod
    def embeddings(self) -> Tensor:
        """[vocabulary, width]"""

    @abstractmethod
    def unseen(self, text: str) -> list[str]:
        """What the vocabulary lacks of `text`, each once."""

    def unseen_note(self, text: str) -> str | None:
        if not (unseen := self.unseen(text)):
            return None
        listed = " ".join(each.replace(" ", "␣") for each in unseen[:20]) + " …" * (len(unseen) > 20)
        return _("The model never saw these characters, and reads them as an unknown token: {characters}").format(
            characters=listed
        )

    def doubt(self, text: str) -> str | None:
        """A note, if `text` is out of its depth and it can tell."""
        return None

    def space_note(self, text: str) -> str | None:
        """A note, if a space at the end of `text` will mislead it."""
        return None

    def output_notes(self, text: str, output: str) -> list[str]:
        """What a reader should know about `output`, which the model wrote from `text`."""
        return []

    def with_output_notes(self, trace: Trace) -> Trace:
        """For a finished pass over the model's own output."""
        return dataclasses.replace(trace, notes=(*trace.notes, *self.output_notes(trace.source, trace.target)))

    def prefix_for(self, text: str) -> str:
        """What the lab puts before `text`, to tell the model its task."""
        return ""

    def output(self, text: str) -> str:
        """What it writes from `text`, the same each time."""
        return self.translate([text])[0]

    def translate(
        self,
        texts: Iterable[str],
        beam: int = PAPER_BEAM,
        *,
        ablate: Iterable[HeadAddress] = (),
        edits: Edits | None = None,
    ) -> list[str]:
        """One translation for each text. An empty text gives an empty translation."""
        if isinstance(texts, str) or not isinstance(texts, Iterable):
            raise LabError(_("translate takes a list of texts. Write translate([text])."))
        with alone_on(self.device):
            model, texts = self.ablated(ablate).with_edits(edits), list(texts)
            translations = list(model.stream(texts, beam))
            if edits and (read := [len(self.prompted(text).source_tokens) for text in filter(clean, texts)]):
                model._require_positions(max(read), MAX_TRANSLATE_TOKENS)
            return translations

    def stream(self, texts: Iterable[str], beam: int = PAPER_BEAM, at_once: int = 1) -> Iterable[str]:
        """`translate` in constant memory."""
        raise LabError(_("{name} does not translate. Choose an encoder–decoder, such as en-de.").format(name=self.name))

    def generate(
        self,
        text: str,
        tokens: int = 100,
        *,
        temperature: float = 0.8,
        top_k: int = 0,
        top_p: float = 1.0,
        seed: int = 0,
        edits: Edits | None = None,
    ) -> str:
        """`text`, and up to `tokens` more that are sampled after it. Temperature 0 is greedy."""
        raise LabError(reason_for_lacking(Ability.CONTINUE).format(name=self.name))

    def chat(
        self,
        question: str,
        tokens: int = 100,
        temperature: float = 0,
        *,
        top_k: int = 0,
        top_p: float = 1.0,
        seed: int = 0,
        edits: Edits | None = None,
    ) -> str:
        """The answer alone, with the question put into the model's chat template."""
        message = _(
            "{name} has no chat template. Choose a tuned model, such as hf:HuggingFaceTB/SmolLM2-135M-Instruct."
        )
        raise LabError(message.format(name=self.name))

    def prompted(self, text: str, prefix: str = "", max_tokens: int = MAX_TRANSLATE_TOKENS) -> Trace:
        """The tokens of a pass whose last position predicts what comes next. `prefix` is a translation so far."""
        require_text(text, _("The text"))
        if Ability.CONTINUE not in self.abilities:
            raise LabError(reason_for_lacking(Ability.CONTINUE).format(name=self.name))
        if prefix:
            raise LabError(_("Only a translator takes a prefix. Put it at the end of the text."))
        return self.read(text, None, 1, max_tokens)

    def extended(self, trace: Trace, ids: Sequence[int], max_tokens: int = MAX_TRANSLATE_TOKENS) -> Trace:
        """A decoder's pass that reads `ids` too."""
        require_length(len(trace.target_ids) + len(ids), _("The text"), min(max_tokens + 1, self.longest))
        tokens = list(map(self.token, ids))
        return dataclasses.replace(
            trace,
            target_tokens=[*trace.target_tokens, *tokens],
            target_ids=(*trace.target_ids, *ids),
            next_tokens=[*trace.next_tokens[:-1], *tokens, ""],
            next_ids=(*trace.next_ids[:-1], *ids, -1),
        )

    @torch.no_grad()
    def next_tokens(
        self, text: str, top: int = 10, *, prefix: str = "", edits: Edits | None = None
    ) -> list[tuple[str, float]]:
        """The `top` likeliest next pieces with their probabilities, the highest first. ▁ marks a space."""
        if type(top := plain_number(top)) is not int or top < 1:
            raise LabError(_("top must be a whole number of at least 1, not {value!r}.").format(value=top))
        model, trace = self.with_edits(edits), self.prompted(text, prefix)
        with alone_on(self.device):
            chances = model.forward(model._reached(trace), model.probe())[0, -1].softmax(dim=0)[
                : len(self.embeddings())
            ]
        best = chances.topk(min(top, len(chances)))
        return list(zip(map(self.token, best.indices.tolist()), best.values.tolist(), strict=True))

    def trace(
        self,
        text: str | None = None,
        target: str | None = None,
        *,
        image: str | PathLike[str] | None = None,
        audio: str | PathLike[str] | None = None,
        record: Collection[str | Site] = (),
        beam: int = PAPER_BEAM,
        max_tokens: int = MAX_TRANSLATE_TOKENS,
        ablate: Iterable[HeadAddress] = (),
        edits: Edits | None = None,
    ) -> Trace:
        """One pass over `text` and `target`, by default the model's own translation, in float32.

        The trace holds the attention weights, and the sites that `record` names.
        """
        for kind, file in (("patches", image), ("frames", audio)):
            if file is not None:
                if text is not None or kind != self.reads:
                    raise self._wrong_input()
                require_path(file)
                text = MediaFile(Path(file).expanduser(), kind)
        if text is None and self.reads != "text":
            raise self._wrong_input()
        require_text(text, _("The text"))
        assert text is not None
        require_text("" if target is None else target, _("The target"))
        if type(max_tokens := plain_number(max_tokens)) not in (int, float):
            raise LabError(_("max_tokens must be a number, not {value!r}.").format(value=max_tokens))
        with alone_on(self.device):
            model = self.ablated(ablate).with_edits(edits)
            trace = model.retrace(model._reached(model.read(text, target, beam_width(beam), max_tokens)), record)
        return trace if clean(target or "") else self.with_output_notes(trace)

    @torch.no_grad()
    def retrace(self, trace: Trace, record: Collection[str | Site] = ()) -> Trace:
        """This model's attention on the very tokens of `trace`."""
        probe = self.probe([*self._always_recorded(), *_listed(record)])
        logits = self.forward(trace, probe)[0]
        # Every site but the scale has a batch axis, here of one.
        arrays = {site: (each[0] if each.dim() else each).cpu().numpy() for site, each in probe.recorded.items()}
        return dataclasses.replace(self._concluded(trace, logits), arrays=arrays)

    def _always_recorded(self) -> list[str | Site]:
        return ["weights"]

    def _concluded(self, trace: Trace, logits: Tensor) -> Trace:
        """With what only the pass can tell."""
        ids, tokens = list(trace.next_ids), list(trace.next_tokens)
        for position, known in enumerate(trace.next_ids):
            if known < 0:  # the text does not say, so the model's own choice stands there
                ids[position] = int(logits[position].argmax())
                tokens[position] = self.token(ids[position])
        return dataclasses.replace(trace, next_ids=tuple(ids), next_tokens=tokens)

    def _wrong_input(self) -> LabError:
        messages = {
            "text": _("{name} reads text, and no picture or sound."),
            "patches": _("{name} reads a picture alone. Give it as image=, or with --image."),
            "frames": _("{name} reads a sound alone. Give it as audio=, or with --audio."),
        }
        return LabError(messages[self.reads].format(name=self.name))

    def _any_pass(self) -> Trace:
        return self.read("a", "a", 1, MAX_TRANSLATE_TOKENS)

    def probe(self, record: Collection[str | Site] = ()) -> Probe:
        probe = Probe(record, self._edits)
        usual = self._always_recorded()
        self._require_sites(each for each in record if isinstance(each, Site) and each not in usual)
        return probe

    @property
    def sites(self) -> Collection[Site]:
        """Every site that a pass goes through."""
        if not self._sites:
            with torch.no_grad():
                (probe := Probe(SITE_NAMES)).recorded = _OnlyKeys()
                self.forward(self._any_pass(), probe)
            self._sites.update(probe.recorded)
        return self._sites

    def _require_sites(self, sites: Iterable[object]) -> None:
        """An edit that is never reached would read as "this part does not matter"."""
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
        """`edited`, for a caller's own functions, which are checked."""
        if not isinstance(edits := {} if edits is None else edits, Mapping):
            raise LabError(_("edits must be a dictionary from a Site to a function."))
        self._require_sites(edits)
        listed = {site: each if isinstance(each, tuple | list) else [each] for site, each in edits.items()}
        if Ability.LAYERS not in self.abilities and any(
            isinstance(edit, AtPosition) for each in listed.values() for edit in each
        ):
            raise LabError(_("at_position needs a Transformer, and {name} is not one.").format(name=self.name))
        return self.edited({site: tuple(guarded(site, edit) for edit in each) for site, each in listed.items()})

    def _reached(self, trace: Trace) -> Trace:
        self._require_positions(len(trace.source_tokens), len(trace.target_tokens))
        return trace

    def _require_positions(self, source: int, target: int) -> None:
        """An edit past the end of the text would read as "this position does not matter"."""
        for site, edits in self._edits.items():
            of_source = site.stack == "encoder" or (site.kind == "cross" and site.name in ("k", "v"))
            count = source if of_source else target
            if beyond := [each.position for each in edits if isinstance(each, AtPosition) and each.position >= count]:
                message = _("The edit of {site} is at position {position}, and this text has positions 0 to {last}.")
                raise LabError(message.format(site=site, position=beyond[0], last=count - 1))

    def ablated(self, heads: Iterable[HeadAddress]) -> Self:
        """These heads still attend, but their output is zero."""
        silenced = defaultdict(list)
        for address in _listed(heads):
            kind, layer, head = self._checked(address)
            silenced[Site.of_attention(kind, layer, "head_output")].append(head)
        return self.edited({site: partial(_silenced, each) for site, each in silenced.items()})

    def all_heads(self) -> list[HeadAddress]:
        return [
            (kind, layer, head)
            for kind, (layers, heads) in self.heads.items()
            for layer in range(layers)
            for head in range(heads)
        ]

    def _checked(self, address: object) -> HeadAddress:
        match address:
            case (str(kind), Integral() as layer, Integral() as head) if not isinstance(address, str):
                if (found := (kind, int(layer), int(head))) in self.all_heads():
                    return found
        shape = _("{kind} (layers 0 to {layer}, heads 0 to {head})")
        choices = [shape.format(kind=kind, layer=each[0] - 1, head=each[1] - 1) for kind, each in self.heads.items()]
        raise LabError(
            _("There is no head {address!r}. Give a list of (kind, layer, head) from: {choices}.").format(
                address=address, choices="; ".join(choices) or "–"
            )
        )


class _OnlyKeys(dict[Site, Any]):
    def __setitem__(self, site: Site, _tensor: object) -> None:
        super().__setitem__(site, None)


def _listed(given: Any) -> list[Any]:
    """A lone value counts as a list of one, and is then checked like any other."""
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _silenced(heads: list[int], output: Tensor) -> Tensor:
    return output.index_fill(1, torch.tensor(heads, device=output.device), 0)


def require_text(text: object, what: str) -> None:
    if not isinstance(text, str):
        raise LabError(_("{what} must be a string, not {kind}.").format(what=what, kind=type(text).__name__))


def require_length(count: int, what: str, limit: int) -> None:
    if count > limit:
        raise LabError(
            _("{what} has {count:,} tokens, and the limit is {limit:,}. Split it into sentences.").format(
                what=what, count=count, limit=limit
            )
        )


def beam_width(beam: int) -> int:
    if type(plain_number(beam)) is not int or not 1 <= beam <= MAX_BEAM:
        raise LabError(
            _("The beam must be a whole number from 1 to {most}, not {beam!r}.").format(most=MAX_BEAM, beam=beam)
        )
    return int(beam)


def empty_text() -> LabError:
    return LabError(_("The text is empty. Type a sentence."))
