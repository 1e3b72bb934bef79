"""Beam search for one of our PyTorch networks, on a key–value cache."""

import torch

from attnlab.decoding.hypotheses import FREE, Forced, Hypothesis, Watch
from attnlab.decoding.search import output_limits, search
from attnlab.decoding.steps import PlainSteps
from attnlab.model.network import Network, Tokens
from attnlab.model.probe import NO_PROBE, Probe


@torch.inference_mode()
def beam_search(
    model: Network,
    source: Tokens,
    beam: int = 4,
    alpha: float = 0.6,
    extra_tokens: int | None = None,
    probe: Probe = NO_PROBE,
    forced: Forced = FREE,
    watch: Watch = None,
) -> list[Hypothesis]:
    steps = PlainSteps(model, source, probe)
    return search(
        steps, output_limits(model.config, source.cpu().numpy(), extra_tokens, forced), beam, alpha, forced, watch
    )
