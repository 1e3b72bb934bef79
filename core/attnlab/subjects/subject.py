"""The interface of every model that can be traced: text goes in, and NumPy arrays and plain data come out."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, Self

from attnlab.config import MAX_BEAM, MAX_TRANSLATE_TOKENS, plain_number
from attnlab.data.media import MediaFile
from attnlab.data.text import clean
from attnlab.decoding.sampling import Sampling
from attnlab.equations import largest, softmax
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.storage import require_path
from attnlab.subjects.abilities import Ability, reason_for_lacking
from attnlab.subjects.parts import Parts
from attnlab.trace import Array, Site, Trace

PAPER_BEAM = 4
Edits = Mapping[Site, Any]  # a caller's own functions, on the model's own kind of tensor
Changes = Mapping[Site, Callable[[Array], Array]]  # each gets an array with a batch axis, and returns a new one
HeadAddress = tuple[str, int, int]  # kind of attention, layer, head


class Subject(ABC):
    """Keeps no state between calls, so threads may share an instance."""

    reads = "text"  # or patches, or frames
    longest: int  # the most tokens that a forward pass can take
    parts: Parts | None = None

    def __init__(self, name: str, abilities: frozenset[Ability], heads: Mapping[str, tuple[int, int]]) -> None:
        self.name = name
        self.abilities = abilities
        self.heads = dict(heads)  # by kind of attention: (layers, heads per layer)

    @property
    @abstractmethod
    def sites(self) -> Collection[Site]:
        """Every site that a pass goes through."""

    @property
    @abstractmethod
    def vocabulary_size(self) -> int: ...

    @abstractmethod
    def embeddings(self) -> Array:
        """[vocabulary, width]"""

    def parameter(self, name: str) -> Array | None:
        """By its name in the lab's own network. None for a model that has no such parameter."""
        return None

    @abstractmethod
    def logits(self, trace: Trace, copies: int = 1) -> Array:
        """[copy, position, vocabulary], from a batch of copies of `trace`. Position i scores `next_ids[i]`."""

    @abstractmethod
    def retrace(self, trace: Trace, record: Collection[str | Site] = ()) -> Trace:
        """Runs this model on the tokens of `trace`, and records the attention and the sites that `record` names."""

    @abstractmethod
    def changed(self, changes: Changes) -> Self:
        """A subject on the same weights that also applies `changes` in every pass."""

    @abstractmethod
    def with_edits(self, edits: Edits | None) -> Self:
        """Like `changed`, but for user functions on the model's own tensors. Their results are validated."""

    @abstractmethod
    def ablated(self, heads: Iterable[HeadAddress]) -> Self:
        """A subject in which `heads` still compute attention weights, but output zero."""

    @abstractmethod
    def _require_positions(self, source: int, target: int) -> None:
        """Raises if an edit names a position past the end of the text."""

    def _device_lock(self) -> AbstractContextManager[object]:
        return nullcontext()

    @abstractmethod
    def read(self, text: str, target: str | None, beam: int, max_tokens: int) -> Trace:
        """A trace with the tokens for a forward pass, but no arrays yet."""

    @abstractmethod
    def word_ids(self, word: str, spaced: bool, limit: int) -> list[int]:
        """The token ids of `word` inside an output, with or without a space before it."""

    @abstractmethod
    def token(self, index: int) -> str:
        """A piece of the vocabulary, with ▁ for a space before it."""

    @abstractmethod
    def unseen(self, text: str) -> list[str]:
        """The parts of `text` that the vocabulary lacks, without duplicates."""

    def unseen_note(self, text: str) -> str | None:
        if not (unseen := self.unseen(text)):
            return None
        named = " ".join(each.replace(" ", "␣") for each in unseen[:20]) + (" …" if len(unseen) > 20 else "")
        return _("The model never saw these characters, and reads them as an unknown token: {characters}").format(
            characters=named
        )

    def doubt(self, text: str) -> str | None:
        """A warning, if the model can tell that `text` is unlike its training data."""
        return None

    def space_note(self, text: str) -> str | None:
        """A warning, if a trailing space in `text` will mislead the model."""
        return None

    def output_notes(self, text: str, output: str) -> list[str]:
        """What a reader should know about `output`, which the model wrote from `text`."""
        return []

    def with_output_notes(self, trace: Trace) -> Trace:
        """Adds `output_notes` to a finished trace whose target the model wrote itself."""
        return dataclasses.replace(trace, notes=(*trace.notes, *self.output_notes(trace.source, trace.target)))

    def expect(self, text: str) -> None:  # noqa: B027
        """A hint that `text` will soon be translated, so that it can join a batch."""

    def prefix_for(self, text: str) -> str:
        """The task prefix that the lab puts before `text`, as T5 needs."""
        return ""

    def output(self, text: str) -> str:
        """The model's deterministic output for `text`."""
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
        with self._device_lock():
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
        if Ability.CONTINUE not in self.abilities:
            raise LabError(reason_for_lacking(Ability.CONTINUE).format(name=self.name))
        require_text(text, _("The text"))
        return text + self.with_edits(edits)._continuation(text, tokens, Sampling(temperature, top_k, top_p, seed))

    def _continuation(self, text: str, tokens: int, sampling: Sampling) -> str:
        raise NotImplementedError

    def _answer(self, question: str, tokens: int, sampling: Sampling) -> str:
        raise NotImplementedError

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
        if Ability.CHAT in self.abilities:
            return self.with_edits(edits)._answer(question, tokens, Sampling(temperature, top_k, top_p, seed))
        message = _(
            "{name} has no chat template. Choose a tuned model, such as hf:HuggingFaceTB/SmolLM2-135M-Instruct."
        )
        raise LabError(message.format(name=self.name))

    def prompted(self, text: str, prefix: str = "", max_tokens: int = MAX_TRANSLATE_TOKENS) -> Trace:
        """A trace, without arrays, whose last position predicts the next token. `prefix` is the translation so far."""
        require_text(text, _("The text"))
        if Ability.CONTINUE not in self.abilities:
            raise LabError(reason_for_lacking(Ability.CONTINUE).format(name=self.name))
        if prefix:
            raise LabError(_("Only a translator takes a prefix. Put it at the end of the text."))
        return self.read(text, None, 1, max_tokens)

    def extended(self, trace: Trace, ids: Sequence[int], max_tokens: int = MAX_TRANSLATE_TOKENS) -> Trace:
        """`trace` with `ids` appended to the decoder's input."""
        require_length(len(trace.target_ids) + len(ids), _("The text"), min(max_tokens + 1, self.longest))
        tokens = list(map(self.token, ids))
        return dataclasses.replace(
            trace,
            target_tokens=[*trace.target_tokens, *tokens],
            target_ids=(*trace.target_ids, *ids),
            next_tokens=[*trace.next_tokens[:-1], *tokens, ""],
            next_ids=(*trace.next_ids[:-1], *ids, -1),
        )

    def next_tokens(
        self, text: str, top: int = 10, *, prefix: str = "", edits: Edits | None = None
    ) -> list[tuple[str, float]]:
        """The `top` likeliest next pieces with their probabilities, the highest first. ▁ marks a space."""
        if type(top := plain_number(top)) is not int or top < 1:
            raise LabError(_("top must be a whole number of at least 1, not {value!r}.").format(value=top))
        model, trace = self.with_edits(edits), self.prompted(text, prefix)
        chances = softmax(model.logits(model._reached(trace))[0, -1])[: self.vocabulary_size]
        return [(self.token(each), float(chances[each])) for each in largest(chances, top)]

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
        with self._device_lock():
            model = self.ablated(ablate).with_edits(edits)
            trace = model.retrace(model._reached(model.read(text, target, beam_width(beam), max_tokens)), record)
        return trace if clean(target or "") else self.with_output_notes(trace)

    def _concluded(self, trace: Trace, logits: Array) -> Trace:
        """Completes `trace` with the fields that depend on the logits."""
        ids, tokens = list(trace.next_ids), list(trace.next_tokens)
        for position, known in enumerate(trace.next_ids):
            if known < 0:  # the text gives no token here, so use the model's prediction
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

    def _reached(self, trace: Trace) -> Trace:
        self._require_positions(len(trace.source_tokens), len(trace.target_tokens))
        return trace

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


def listed(given: Any) -> list[Any]:
    """Wraps a single value in a list, so that it is validated like any list item."""
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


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
