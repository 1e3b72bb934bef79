"""How a model does on pairs that it never trains on."""

import dataclasses
from collections.abc import Sequence
from itertools import islice

import torch

from attnlab.analysis.traits import mean_entropy
from attnlab.config import PAD, UNK, RunConfig
from attnlab.data.batching import Batch, group_by_length, target_tokens
from attnlab.data.corpus import Pair
from attnlab.data.datasets import holds_trees, shown_in_place_of_held_out
from attnlab.data.metrics import bleu, exact_match
from attnlab.data.trees import bracket_scores
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.saved.metrics import Row
from attnlab.saved.snapshots import Sample, pack_trace
from attnlab.subjects.examples import Example
from attnlab.subjects.translator import Translator
from attnlab.training.loss import smoothed_loss

BATCH_TOKENS = 1000
SAMPLES = 4
SAMPLE_TOKENS = 8  # long enough to show a pattern, and short enough to read


class Validator:
    def __init__(
        self, translator: Translator, pairs: Sequence[Pair], config: RunConfig, earlier: Sequence[Example] = ()
    ) -> None:
        """`earlier` are the examples of the model that the run started from."""
        self._earlier = [each for each in earlier if each.reference]
        self._translator = translator
        self._smoothing = config.train.label_smoothing
        encode = translator.tokenizer.encode
        encoded = ((pair, (encode(pair[0]), encode(pair[1]))) for pair in pairs)
        fitting = (each for each in encoded if max(map(len, each[1])) <= config.model.longest_text)
        kept = list(islice(fitting, config.train.validation_pairs))
        if not kept:
            raise LabError(_("Every held-out pair is too long to translate. Put one sentence on each line."))
        self._pairs = [pair for pair, _example in kept]
        self._examples = [example for _pair, example in kept]
        self._batches = [Batch.of(each, translator.device) for each in group_by_length(self._examples, BATCH_TOKENS)]
        lengths = [max(map(len, example)) for example in self._examples]
        # They become the model's examples, so those with a character that it never saw come last.
        flaws = [
            (UNK in source + target, abs(length - SAMPLE_TOKENS))
            for (source, target), length in zip(self._examples, lengths, strict=True)
        ]
        best = sorted(range(len(kept)), key=flaws.__getitem__)[:SAMPLES]
        self._samples = shown_in_place_of_held_out(config.data) or [self._pairs[each] for each in best]
        self._trees = holds_trees(config.data)
        # An untrained model rambles to the limit, so allow only a little more than any reference needs.
        self._extra_tokens = max(0, *(len(target) - len(source) for source, target in self._examples)) + 3

    @torch.no_grad()
    def measure(self) -> tuple[Row, Row]:
        """Scores and a snapshot. Outputs are greedy, and the loss is smoothed so that it compares with training's."""
        translator = self._translator
        translator.network.eval()
        loss = 0.0
        for batch in self._batches:
            real = batch.expected != PAD
            logits = translator.network(batch.source, batch.target)
            loss += smoothed_loss(logits[real], batch.expected[real], self._smoothing).item()
        found = translator.search([source for source, _target in self._examples], 1, self._extra_tokens)
        outputs = [translator.tokenizer.decode(ids) for ids in found]
        references = [reference for _source, reference in self._pairs]
        scores = {
            "loss": loss / target_tokens(self._examples),
            "bleu": bleu(outputs, references)[0],
            "exact_match": exact_match(outputs, references),
        }
        if self._trees:
            scores |= bracket_scores(outputs, references)
        samples = self._sampled()
        trace = translator.trace(samples[0].source, samples[0].reference)
        scores["attention_entropy"] = mean_entropy(trace)
        snapshot = {"samples": [dataclasses.asdict(sample) for sample in samples], **pack_trace(trace)}
        if self._earlier:
            snapshot["earlier"] = outputs = translator.translate([each.source for each in self._earlier], beam=1)
            scores["earlier_bleu"] = bleu(outputs, [each.reference for each in self._earlier])[0]
        return scores, snapshot

    def _sampled(self) -> list[Sample]:
        translator, tokenizer = self._translator, self._translator.tokenizer
        found = translator.search([tokenizer.encode(each[0]) for each in self._samples], 1, self._extra_tokens)
        return [
            Sample(source, reference, list(map(translator.token, ids)), tokenizer.labels(reference))
            for (source, reference), ids in zip(self._samples, found, strict=True)
        ]
