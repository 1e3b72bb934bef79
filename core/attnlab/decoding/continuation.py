"""One of our networks writes token by token, by sampling."""

import copy
import math
from collections.abc import Sequence

import torch

from attnlab.config import BOS, EOS
from attnlab.decoding.sampling import Sampling, token_count
from attnlab.model.network import Network, Tokens
from attnlab.model.probe import NO_PROBE, Probe


@torch.inference_mode()
def continuation(
    model: Network, source: Tokens, prompt: Sequence[int], tokens: int, sampling: Sampling, probe: Probe = NO_PROBE
) -> list[int]:
    """Up to `tokens` tokens after `prompt`, for one source. A translation may end sooner.

    Plain text never ends. When it fills a Transformer's context, the model starts again on the later half.
    """
    tokens = token_count(tokens)
    endless, context = model.config.task == "continue", model.config.max_positions - 2
    text, generator, state, start, unread = list(prompt), sampling.generator(), None, 0, []
    while len(text) < len(prompt) + tokens:
        if endless and model.config.is_transformer and len(text) - start > context:
            state, start = None, len(text) - context // 2
            probe = copy.copy(probe)
            probe.skipped = start
        if state is None:
            state, unread = model.encode(source, probe), [BOS, *text[start:]]
        logits = model.logits(model.decode(source.new_tensor([unread]), state, probe)[:, -1:], probe)[0, 0]
        logits[: EOS + (endless or not text)] = -math.inf  # PAD, UNK and BOS come before EOS
        if (unread := [sampling.draw(logits.cpu().numpy(), generator)]) == [EOS]:
            break
        text += unread
    return text[len(prompt) :]
