"""How well the line under a translation picks out the poor ones. With --record, first choose the model's threshold.

python benchmarks/doubt_line.py [MODEL] [--record]
"""

import argparse
import dataclasses
from dataclasses import dataclass
from typing import Self

import numpy as np
from sacrebleu.metrics import CHRF

import attnlab
from attnlab.data.datasets import load_test_set
from attnlab.saved.word_file import write_words
from attnlab.subjects.finding import model_folder
from attnlab.subjects.own_translator import adjusted_confidence
from attnlab.subjects.translator import Translator
from attnlab.trace import Array

POOR_CHRF, SENTENCES = 30, 1000
FALSE_ALARMS = 0.04  # of the validation sentences, which leaves room under the promised one in twenty
SETS = {  # the validation set, and then the test sets
    "en-de": ("tatoeba-val", "tatoeba-test"),
    "en-zh": ("tatoeba-zh-val", "tatoeba-zh-test"),
}


@dataclass(frozen=True)
class Judged:
    poor: Array
    has_rare_words: Array
    confidence: Array

    @classmethod
    def of(cls, model: Translator, test_set: str) -> Self:
        pairs, chrf = load_test_set(test_set)[:SENTENCES], CHRF()
        outputs = model.search([model.tokenizer.encode(source) for source, _reference in pairs], 4)
        rows = []
        for (source, reference), ids in zip(pairs, outputs, strict=True):
            trace = model.retrace(model.reading(source, ids))
            poor = chrf.sentence_score(trace.target, [reference]).score < POOR_CHRF
            rows.append((poor, bool(model.doubt(source)), adjusted_confidence(trace)))
        return cls(*map(np.array, zip(*rows, strict=True)))

    def counts(self, threshold: float) -> tuple[int, int]:
        """Poor translations that get the line, and others that do."""
        noted = self.has_rare_words | (self.confidence < threshold)
        return int((noted & self.poor).sum()), int((noted & ~self.poor).sum())

    def threshold(self) -> float:
        allowed = (each for each in np.arange(0, 1.5, 0.005) if self.counts(each)[1] <= FALSE_ALARMS * len(self.poor))
        return round(float(max(allowed, default=0)), 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="en-de", choices=SETS)
    parser.add_argument("--record", action="store_true", help="write the threshold into the model's words.json")
    options = parser.parse_args()
    model = attnlab.load(options.model, "cpu")
    assert isinstance(model, Translator)
    assert model.words
    threshold = model.words.least_confidence
    for number, name in enumerate(SETS[options.model]):
        judged = Judged.of(model, name)
        if options.record and not number:
            threshold = judged.threshold()
            write_words(model_folder(options.model), dataclasses.replace(model.words, least_confidence=threshold))
        caught, false_alarms = judged.counts(threshold)
        print(
            f"{name}, at threshold {threshold}: {caught} of {judged.poor.sum()} poor translations are caught, with "
            f"{false_alarms} false alarms in {len(judged.poor)} sentences"
        )


if __name__ == "__main__":
    main()
