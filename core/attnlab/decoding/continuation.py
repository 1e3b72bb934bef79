"""One of our networks writes token by token, by sampling."""

import copy
import math
from collections.abc import Callable, Sequence

from attnlab.config import BOS, EOS, ModelConfig
from attnlab.decoding.sampling import Sampling, token_count
from attnlab.model.probe import Probe
from attnlab.trace import Array

# Given a probe, it starts on a new text. What it returns reads more ids, and gives the next token's logits.
Reader = Callable[[Probe], Callable[[list[int]], Array]]


def continuation(
    config: ModelConfig, reader: Reader, prompt: Sequence[int], tokens: int, sampling: Sampling, probe: Probe
) -> list[int]:
    """Up to `tokens` tokens after `prompt`, for one source. A translation may end sooner.

    Plain text never ends. When it fills a Transformer's context, the model starts again on the later half.
    """
    tokens = token_count(tokens)
    endless, context = config.task == "continue", config.max_positions - 2
    text, generator, read, start, unread = list(prompt), sampling.generator(), None, 0, []
    while len(text) < len(prompt) + tokens:
        if endless and config.is_transformer and len(text) - start > context:
            read, start = None, len(text) - context // 2
            probe = copy.copy(probe)
            probe.skipped = start
        if read is None:
            read, unread = reader(probe), [BOS, *text[start:]]
        logits = read(unread).copy()
        logits[: EOS + (endless or not text)] = -math.inf  # PAD, UNK and BOS come before EOS
        if (unread := [sampling.draw(logits, generator)]) == [EOS]:
            break
        text += unread
    return text[len(prompt) :]
