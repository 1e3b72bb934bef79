"""How a model of plain text does on passages that it never trains on."""

import dataclasses
from collections.abc import Sequence

import numpy as np
import torch

from attnlab.analysis.circuit import CIRCUIT, followers
from attnlab.analysis.traits import mean_entropy, ranked
from attnlab.config import BOS, EOS, PAD, RunConfig
from attnlab.data.batching import Batch, group_by_length
from attnlab.data.corpus import Pair
from attnlab.data.datasets import is_induction
from attnlab.decoding.sampling import Sampling
from attnlab.saved.metrics import Row
from attnlab.saved.snapshots import Sample, pack_trace
from attnlab.subjects.torch_model import Writer
from attnlab.trace import Site
from attnlab.training.loss import smoothed_loss
from attnlab.training.validation import BATCH_TOKENS, SAMPLES

PROMPT_TOKENS, WRITTEN_TOKENS = 12, 32
SCORED_TEXTS = 64


class TextValidator:
    def __init__(self, writer: Writer, passages: Sequence[Pair], config: RunConfig) -> None:
        self._writer = writer
        self._smoothing = config.train.label_smoothing
        self._unscored = PAD if config.train.learn_end else EOS
        self._repeats = is_induction(config.data)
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
        trace = writer.trace(samples[0].source + samples[0].reference * self._repeats)
        scores = {"loss": loss / count, "accuracy": right / count, "attention_entropy": mean_entropy(trace)}
        scores |= self._circuit() if self._repeats else {}
        return scores, {"samples": [dataclasses.asdict(sample) for sample in samples], **pack_trace(trace)}

    def _circuit(self) -> Row:
        """The share of repeated letters that it predicts, and the best head of each kind with its score."""
        texts = np.array([[BOS, *ids] for _source, ids in self._examples[:SCORED_TEXTS]])
        logits, layers = Site("decoder", None, None, "logits"), self._writer.heads.get("decoder", (0, 0))[0]
        sites = [Site.of_attention("decoder", layer, "weights") for layer in range(layers)]
        recorded = self._writer.batch(np.full((len(texts), 1), EOS), texts[:, :-1], [logits, *sites])
        right, rows = recorded[logits].argmax(axis=-1) == texts[:, 1:], texts[:, :-1].tolist()
        repeated = [each[list(followers(ids))] for each, ids in zip(right, rows, strict=True)]
        scores: Row = {"repeats": float(np.concatenate(repeated).mean())}
        for name, score in CIRCUIT.items() if sites else ():
            heads = np.mean(list(map(score, np.stack([recorded[site] for site in sites], axis=1), rows)), axis=0)
            layer, head = ranked(np.nan_to_num(heads))[0]
            scores |= {name: float(heads[layer, head]), f"{name}_layer": layer, f"{name}_head": head}
        return scores

    def _sample(self, ids: list[int]) -> Sample:
        given = min(followers(ids)) + 1 if self._repeats else PROMPT_TOKENS  # up to the first repeated letter
        writer, prompt, rest = self._writer, ids[:given], ids[given:][:WRITTEN_TOKENS]
        written = writer.continued(prompt, len(rest) if self._repeats else WRITTEN_TOKENS, Sampling(temperature=0))
        labels = ([writer.token(index) for index in each] for each in (written, rest))
        return Sample(writer.spelled(prompt).strip(), writer.spelled(rest), *labels)
