"""What the assignment gives a student: weights for their own model, digits to learn on, and a picture of the heads."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor
from torch.utils._pytree import tree_leaves

from attnlab.config import BOS, EOS, ModelConfig
from attnlab.course.exercises.functional import Weights, weights_of
from attnlab.data.batching import Batch
from attnlab.data.vocabulary import SPECIAL_TOKENS
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.model.transformer import Transformer
from attnlab.subjects.loading import load_model
from attnlab.subjects.translator import Translator
from attnlab.trace import Trace, arrays_of

__all__ = ["END", "START", "Kit", "digit_batches", "draw_heads", "translator", "untrained"]

START, END = BOS, EOS
_FEWEST_DIGITS, _MOST_DIGITS, _PAIRS = 3, 8, 32


@dataclass(frozen=True, repr=False)
class Kit:
    """`encode` gives a text's ids, with END after them."""

    weights: Weights
    heads: int
    pieces: Sequence[str]
    encode: Callable[[str], list[int]]
    decode: Callable[[Sequence[int]], str]

    @property
    def parameters(self) -> list[Tensor]:
        return tree_leaves(self.weights)


def translator() -> Kit:
    """The shipped English–German model."""
    model = load_model("en-de", "cpu")
    assert isinstance(model, Translator)
    assert isinstance(model.network, Transformer)
    pieces, weights = model.tokenizer.pieces, weights_of(model.network)
    return Kit(
        weights,
        model.network.config.heads,
        pieces,
        lambda text: [*model.encode(text, _("The text")), END],
        model.decode,
    )


def untrained(seed: int) -> Kit:
    """Random weights for a small model of digits."""
    if type(seed) is not int or not 0 <= seed < 2**63:
        raise LabError(_("Set SEED to your student number, a whole number."))
    pieces = ["<pad>", "<unk>", "<s>", "</s>", *"0123456789"]

    def encode(text: str) -> list[int]:
        if not (text.isascii() and text.isdigit()):
            raise LabError(_("This model reads only digits."))
        return [*map(pieces.index, text), END]

    config = ModelConfig(vocab_size=len(pieces), layers=1, d_model=48, d_ff=96, heads=2)
    weights = weights_of(Transformer(config, seed))
    for each in tree_leaves(weights):
        each.requires_grad_()
    return Kit(weights, config.heads, pieces, encode, lambda ids: "".join(pieces[each] for each in ids))


def digit_batches(steps: int, seed: int) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
    """Each is the source, the decoder's input and the expected output, padded with 0."""
    generator = torch.Generator().manual_seed(seed)
    for _step in range(steps):
        lengths = torch.randint(_FEWEST_DIGITS, _MOST_DIGITS + 1, (_PAIRS,), generator=generator).tolist()
        numbers = [(SPECIAL_TOKENS + torch.randint(10, (each,), generator=generator)).tolist() for each in lengths]
        batch = Batch.of([(each, each[::-1]) for each in numbers], torch.device("cpu"))
        yield batch.source, batch.target, batch.expected


@torch.no_grad()
def draw_heads(transformer: Callable[..., Tensor], model: Kit, text: str, written: Sequence[int]) -> Trace:
    """A trace of the student's own `attention`, as their `transformer` calls it. In a notebook it draws itself."""
    theirs, maps = transformer.__globals__["attention"], []

    def watched(q: Tensor, k: Tensor, v: Tensor, *rest: Any, **named: Any) -> Tensor:
        one_hot = torch.eye(k.size(2)).expand(*k.shape[:3], -1)  # with these as values, the output is the weights
        maps.append(theirs(q.clone(), k.clone(), one_hot, *rest, **named)[0])
        return theirs(q, k, v, *rest, **named)

    source, target, layers = model.encode(text), [START, *map(int, written)], len(model.weights["encoder"])
    with patch.dict(transformer.__globals__, attention=watched):
        transformer(torch.tensor([source]), torch.tensor([target]), model.weights, model.heads)
    if len(maps) != 3 * layers:
        raise LabError(_("To draw the heads, `attend` must call your `attention` once, for all heads together."))
    kinds = {"encoder": maps[:layers], "decoder": maps[layers::2], "cross": maps[layers + 1 :: 2]}
    labels = ([model.pieces[each] for each in ids] for ids in (source, target, [*target[1:], END]))
    source_tokens, target_tokens, next_tokens = labels
    _layers, arrays = arrays_of({kind: torch.stack(each).numpy() for kind, each in kinds.items()})
    return Trace("yours", text, model.decode(target[1:]), source_tokens, target_tokens, next_tokens, layers, arrays)
