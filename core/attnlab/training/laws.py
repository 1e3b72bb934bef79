"""The four laws, tried on a network with a user's own parts before it trains."""

from collections.abc import Iterator
from contextlib import suppress

import torch
from torch import Tensor
from torch.nn import functional

from attnlab.config import BOS, EOS, PAD, ModelConfig
from attnlab.i18n import _
from attnlab.model.building import build_network
from attnlab.model.network import Network
from attnlab.model.probe import Probe

LENGTH, TOLERANCE = 6, 1e-3


def _differing(first: Tensor, second: Tensor) -> list[int]:
    """The positions at which two [1, position, width] differ."""
    return (~torch.isclose(first, second, TOLERANCE, TOLERANCE)).any(dim=-1)[0].nonzero().flatten().tolist()


def _read(network: Network, source: Tensor, target: Tensor, at_once: int = 0, record: tuple[str, ...] = ()) -> Tensor:
    state = network.encode(source, probe := Probe(record))
    return torch.cat([network.decode(each, state, probe) for each in target.split(at_once or target.size(1), 1)], 1)


def _leak(network: Network, source: Tensor, target: Tensor, whole: Tensor) -> Iterator[str]:
    for later in range(target.size(1) // 2, target.size(1)):
        changed = target.clone()
        changed[0, later] = EOS
        if earlier := [each for each in _differing(whole, _read(network, source, changed)) if each < later]:
            law = _(
                "No position may see a later one, but position {earlier} sees position {later}. Does it apply the "
                "mask, which is True where a key may be seen?"
            )
            yield law.format(earlier=earlier[-1], later=later)
            return


@torch.no_grad()
def broken_laws(config: ModelConfig) -> Iterator[str]:
    network, generator = build_network(config).eval(), torch.Generator().manual_seed(0)
    for each in network.parameters():  # a part that starts at zero would hide its faults
        each.add_(0.05 * torch.randn(each.shape, generator=generator))
    ids = torch.randint(EOS + 1, config.vocab_size, (2, min(LENGTH, config.longest_text - 1)), generator=generator)
    source, target = functional.pad(ids[:1], (0, 1), value=EOS), functional.pad(ids[1:], (1, 0), value=BOS)
    source = source[:, -1:] if config.task == "continue" else source
    if not (whole := _read(network, source, target)).isfinite().all():
        yield _("Its output is not finite. Look for a division by zero, or for −∞ where no softmax follows.")
        return
    if _differing(whole, _read(network, source, target, record=("weights",))):
        yield _(
            "Recording must change no result, but a second pass gives another. Is it random, or does it keep a state?"
        )
        return
    if config.decoder_mask == "causal":
        yield from _leak(network, source, target, whole)
        cached = whole + 1
        with suppress(RuntimeError):  # such as a square mask of its own
            cached = _read(network, source, target, at_once=1)
        if places := _differing(whole, cached):
            law = _(
                "The cache must change no result, but position {position} differs when tokens are read one at a time. "
                "Then there is one query, and it belongs to the last of the keys."
            )
            yield law.format(position=places[0])
    if config.longest_text > LENGTH + 1:
        padded = (
            torch.cat([functional.pad(each, (0, 2), value=fill) for fill in (PAD, EOS + 1)])
            for each in (source, target)
        )
        if places := _differing(whole, _read(network, next(padded), next(padded))[:1, : target.size(1)]):
            law = _(
                "Padding must change nothing, but position {position} differs beside a longer sentence. Does it count "
                "masked keys, or mix the rows of a batch?"
            )
            yield law.format(position=places[0])
