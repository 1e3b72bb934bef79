"""Scores of outputs against references."""

import re
from collections.abc import Sequence
from typing import Any

from sacrebleu.metrics import BLEU, CHRF

from attnlab.errors import LabError
from attnlab.i18n import _

_HANZI = re.compile(r"[\u3400-\u9fff]")


def _check_counts(outputs: Sequence[str], references: Sequence[str]) -> None:
    if len(outputs) != len(references) or not outputs:
        raise LabError(
            _("There are {outputs} outputs and {references} references. Give one reference for each.").format(
                outputs=len(outputs), references=len(references)
            )
        )


def exact_match(outputs: Sequence[str], references: Sequence[str]) -> float:
    _check_counts(outputs, references)
    return sum(output == reference for output, reference in zip(outputs, references, strict=True)) / len(outputs)


def bleu(outputs: Sequence[str], references: Sequence[str]) -> tuple[float, str]:
    """Cased sacreBLEU and its signature. Chinese has no spaces, so it gets sacreBLEU's `zh` tokeniser."""
    _check_counts(outputs, references)
    chinese = sum(bool(_HANZI.search(reference)) for reference in references) > len(references) / 2
    metric = BLEU(tokenize="zh" if chinese else "13a", force=True)
    return metric.corpus_score(outputs, [references]).score, str(metric.get_signature())


def score(outputs: Sequence[str], references: Sequence[str]) -> dict[str, Any]:
    bleu_score, signature = bleu(outputs, references)
    return {
        "bleu": bleu_score,
        "chrf": CHRF().corpus_score(outputs, [references]).score,
        "exact_match": exact_match(outputs, references),
        "sentences": len(outputs),
        "signature": signature,
    }
