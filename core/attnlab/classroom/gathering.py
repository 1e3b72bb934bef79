"""Request batching for a classroom: the request that is served also translates the texts of waiting requests."""

import threading
from collections import OrderedDict
from collections.abc import Sequence

from attnlab.subjects.numpy_model import NumpyTranslator
from attnlab.subjects.subject import PAPER_BEAM

LONGEST_BATCHED, MOST_IN_A_BATCH, MOST_CACHED = 48, 40, 2000  # a long text would delay the whole batch
Ids = tuple[int, ...]


class GatheringTranslator(NumpyTranslator):
    """Outputs are cached by their input ids, so no visitor can get another visitor's translation."""

    def __init__(self, plain: NumpyTranslator) -> None:
        vars(self).update(vars(plain))
        self._lock = threading.Lock()
        self._outputs: OrderedDict[Ids, Ids] = OrderedDict()
        self._expected: dict[Ids, None] = {}

    def expect(self, text: str) -> None:
        """Adds `text` to a coming batch. Call before waiting for the model's lock."""
        if 0 < len(ids := tuple(self.tokenizer.encode(text))) <= min(LONGEST_BATCHED, self.longest - 1):
            with self._lock:
                if ids not in self._outputs and len(self._expected) < MOST_CACHED:
                    self._expected[ids] = None

    def search(self, sources: Sequence[list[int]], beam: int, extra_tokens: int | None = None) -> list[list[int]]:
        # A copy with edits shares this cache and queue, and must not use them.
        usual = (len(sources), beam, extra_tokens) == (1, PAPER_BEAM, None) and len(sources[0]) <= LONGEST_BATCHED
        if self._edits or not usual:
            return super().search(sources, beam, extra_tokens)
        own = tuple(sources[0])
        with self._lock:
            if own in self._outputs:
                return [list(self._outputs[own])]
            batch = list(dict.fromkeys([own, *self._expected]))[:MOST_IN_A_BATCH]
        outputs = super().search(list(map(list, batch)), beam)
        with self._lock:
            for source, output in zip(batch, outputs, strict=True):
                self._expected.pop(source, None)
                self._outputs[source] = tuple(output)
            while len(self._outputs) > MOST_CACHED:
                self._outputs.popitem(last=False)
        return outputs[:1]
