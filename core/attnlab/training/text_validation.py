"""How a model of plain text does on passages that it never trains on."""

import dataclasses
from collections.abc import Sequence

import torch

from attnlab.analysis.traits import mean_entropy
from attnlab.config import EOS, PAD, RunConfig
from attnlab.data.batching import Batch, group_by_length
from attnlab.data.corpus import Pair
from attnlab.decoding.sampling import Sampling
from attnlab.saved.metrics import Row
from attnlab.saved.snapshots import Sample, pack_trace
from attnlab.subjects.torch_model import Writer
from attnlab.training.loss import smoothed_loss
from attnlab.training.validation import BATCH_TOKENS, SAMPLES

PROMPT_TOKENS, WRITTEN_TOKENS = 12, 32


class TextValidator:
    def __init__(self, writer: Writer, passages: Sequence[Pair], config: RunConfig) -> None:
        self._writer = writer
        self._smoothing = config.train.label_smoothing
        self._unscored = PAD if config.train.learn_end else EOS
        kept = passages[: config.train.validation_pairs]
        self._examples = [([], writer.tokenizer.encode(text)) for _source, text in kept]  # type: ignore[var-annotated]
        self._batches = [Batch.of(each, writer.device) for each in group_by_length(self._examples, BATCH_TOKENS)]

    @torch.no_grad()
    def measure(self) -> tuple[Row, Row]:
        """Scores and a snapshot. `accuracy` is the share of next tokens that were the model's first choice."""
        writer, loss, right, count = self._writer, 0.0, 0, 0
        writer.network.eval()
        for batch in self._batches:
            real = (batch.expected != PAD) & (batch.expected != self._unscored)
            logits, expected = writer.network(batch.source, batch.target)[real], batch.expected[real]
            loss += smoothed_loss(logits, expected, self._smoothing).item()
            count += len(expected)
            right += int((logits.argmax(dim=1) == expected).sum())
        samples = [self._sample(ids) for _source, ids in self._examples[:SAMPLES]]
        trace = writer.trace(samples[0].source)
        scores = {"loss": loss / count, "accuracy": right / count, "attention_entropy": mean_entropy(trace)}
        return scores, {"samples": [dataclasses.asdict(sample) for sample in samples], **pack_trace(trace)}

    def _sample(self, ids: list[int]) -> Sample:
        writer, prompt, rest = self._writer, ids[:PROMPT_TOKENS], ids[PROMPT_TOKENS:][:WRITTEN_TOKENS]
        written = writer.continued(prompt, WRITTEN_TOKENS, Sampling(temperature=0))
        labels = ([writer.token(index) for index in each] for each in (written, rest))
        return Sample(writer.spelled(prompt).strip(), writer.spelled(rest), *labels)
