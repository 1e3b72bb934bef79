"""Scores of outputs against references."""

import json
import re
from collections.abc import Sequence
from typing import Any

from sacrebleu.metrics import BLEU, CHRF

from attnlab import counts
from attnlab.errors import LabError
from attnlab.i18n import _

RESAMPLES = 1000
_HANZI = re.compile(r"[\u3400-\u9fff]")


def _check_counts(outputs: Sequence[str], references: Sequence[str]) -> None:
    if len(outputs) != len(references) or not outputs:
        raise LabError(
            _("The counts differ: {outputs} and {references}. Give one reference for each output.").format(
                outputs=counts.outputs(len(outputs)), references=counts.references(len(references))
            )
        )


def exact_match(outputs: Sequence[str], references: Sequence[str]) -> float:
    _check_counts(outputs, references)
    return sum(output == reference for output, reference in zip(outputs, references, strict=True)) / len(outputs)


def is_chinese(texts: Sequence[str]) -> bool:
    return sum(bool(_HANZI.search(text)) for text in texts) > len(texts) / 2


def _cased_metric(references: Sequence[str]) -> BLEU:
    """Chinese has no spaces, so it gets sacreBLEU's `zh` tokeniser."""
    return BLEU(tokenize="zh" if is_chinese(references) else "13a", force=True)


def bleu(outputs: Sequence[str], references: Sequence[str]) -> tuple[float, str]:
    """Cased sacreBLEU and its signature."""
    _check_counts(outputs, references)
    metric = _cased_metric(references)
    return metric.corpus_score(outputs, [references]).score, str(metric.get_signature())


def _with_margin(name: str, metric: BLEU, outputs: Sequence[str], references: Sequence[str]) -> dict[str, float]:
    """The margin is half the width of sacreBLEU's 95% bootstrap interval."""
    result = metric.corpus_score(outputs, [references], n_bootstrap=RESAMPLES)
    described = json.loads(result.format(signature=str(metric.get_signature()), is_json=True))
    return {name: result.score, f"{name}_margin": described.get("confidence_var", 0.0)}


def moses_tokens(texts: Sequence[str], language: str) -> list[str]:
    """Lower case, plain punctuation, and a space around each token: what Multi30k's `lc.norm.tok` files hold."""
    from sacremoses import MosesPunctNormalizer, MosesTokenizer

    normaliser, tokeniser = MosesPunctNormalizer(language), MosesTokenizer(language)
    return [tokeniser.tokenize(normaliser.normalize(text.lower()), return_str=True) for text in texts]


def score(outputs: Sequence[str], references: Sequence[str], moses_language: str | None = None) -> dict[str, Any]:
    """`tokenised_bleu`, the metric of published Multi30k results, needs the references' `moses_language`."""
    signature = bleu(outputs, references)[1]
    scores: dict[str, Any] = _with_margin("bleu", _cased_metric(references), outputs, references)
    if moses_language:
        tokenised = (moses_tokens(texts, moses_language) for texts in (outputs, references))
        scores |= _with_margin("tokenised_bleu", BLEU(tokenize="none", force=True), *tokenised)
    return scores | {
        "chrf": CHRF().corpus_score(outputs, [references]).score,
        "exact_match": exact_match(outputs, references),
        "sentences": len(outputs),
        "signature": signature,
    }
