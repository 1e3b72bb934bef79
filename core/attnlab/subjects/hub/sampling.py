"""A `transformers` decoder that writes token by token, with the lab's own sampling and probe."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch

from attnlab.decoding.sampling import Sampling
from attnlab.model.probe import Probe
from attnlab.subjects.hub.wiring import Wiring, probing


def samples(
    network: Any, wiring: Wiring, probe: Probe, prompt: Sequence[int], tokens: int, samplings: Sequence[Sampling]
) -> Iterator[list[list[int]]]:
    """After each step, yields each sampling's ids so far, without an end token. The prompt is run only once."""
    probe, ends = probe.within(stack="decoder"), network.generation_config.eos_token_id
    ends = set(ends) if isinstance(ends, list) else {ends}
    generators, going = [each.generator() for each in samplings], [True] * len(samplings)
    written: list[list[int]] = [[] for _each in samplings]
    unread, cache, read = torch.tensor([prompt], device=network.device), None, 0
    for step in range(tokens):
        with torch.inference_mode(), probing(wiring, probe):
            probe.reading(torch.arange(read, read := read + unread.size(1), device=unread.device)[None])
            result = network(input_ids=unread, cache=cache, use_cache=True, logits_to_keep=1)
            logits, cache = probe("logits", result.logits[:, -1:])[:, 0], result.cache
            if not step and len(samplings) > 1:
                cache.batch_repeat_interleave(len(samplings))
            rows = zip(samplings, logits.expand(len(samplings), -1).cpu().numpy(), generators, strict=True)
            drawn = [sampling.draw(row, generator) for sampling, row, generator in rows]
        going = [still and token not in ends for still, token in zip(going, drawn, strict=True)]
        written = [[*ids, token] if still else ids for ids, token, still in zip(written, drawn, going, strict=True)]
        if not any(going):
            return
        yield written
        unread = unread.new_tensor(drawn)[:, None]
