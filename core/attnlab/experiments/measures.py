"""What is measured on a study's arm once it has trained. A metric along an axis is named METRIC@VALUE."""

import math
import random
from collections.abc import Callable, Sequence
from itertools import accumulate, islice

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from attnlab.analysis.cost import forward_flops
from attnlab.analysis.maps import entropy
from attnlab.analysis.progress import Progress
from attnlab.config import ACTIVE_EXPERTS, PAD
from attnlab.data.batching import Batch, group_by_length, target_tokens
from attnlab.data.corpus import Pair
from attnlab.data.datasets import load_corpus, load_test_set
from attnlab.data.encoded import EncodedPair
from attnlab.data.metrics import bleu, exact_match
from attnlab.data.tasks import recall
from attnlab.data.trees import bracket_scores, right_branching
from attnlab.experiments.records import MILESTONE_BLEU, Metrics
from attnlab.experiments.studies import TRAINED_CHARACTERS, Study
from attnlab.model.counting import parameter_count
from attnlab.saved.model_files import read_tokenizer
from attnlab.saved.run import Run
from attnlab.subjects.loading import load_model
from attnlab.subjects.torch_model import TorchModel
from attnlab.training.preparation import prepare

LENGTHS = (6, 8, 12, 16, 20, 24, 28, 32)
LONGEST_CONTEXT, BIN = 512, 32
PAIRS, SHORT_WORDS = (2, 4, 8, 12, 16, 20, 24), 15
KEYS = (2, 4, 8, 16, 32, 64, 128)


@torch.no_grad()
def _losses(model: TorchModel, examples: list[EncodedPair]) -> Tensor:
    """[example, position], in nats and without smoothing. Padding gives 0."""
    batch = Batch.of(examples, model.device)
    return functional.cross_entropy(
        model.network(batch.source, batch.target).mT, batch.expected, ignore_index=PAD, reduction="none"
    )


def _translation(run: Run, model: TorchModel) -> Metrics:
    """BLEU with beam 4 on the test set, which chose nothing. The curve is greedy, on validation pairs."""
    prepared, progress = prepare(run.config, read_tokenizer(run.tokenizer_path)), Progress.of(run)
    standard = run.config.data.name == "multi30k-en-de" and not run.config.data.files
    pairs = load_test_set("multi30k-test2016") if standard else prepared.validation
    examples = [(model.tokenizer.encode(source), model.tokenizer.encode(target)) for source, target in pairs]
    loss = sum(float(_losses(model, each).sum()) for each in group_by_length(examples, 2000)) / target_tokens(examples)
    metrics = {
        "bleu": bleu(model.translate([pair[0] for pair in pairs]), [pair[1] for pair in pairs])[0],
        "perplexity": math.exp(loss),
    }

    def work(batch: list[EncodedPair]) -> int:
        return 3 * sum(sum(forward_flops(model.network.config, len(a) + 1, len(b) + 1).values()) for a, b in batch)

    flops = list(accumulate(work(batch) for batch, _at in islice(prepared.batches.starting_at((0, 0)), progress.step)))
    seconds = dict(
        zip(
            (row["step"] for row in progress.train),
            accumulate(row["processor_seconds"] for row in progress.train),
            strict=True,
        )
    )
    rows = [row for row in progress.validation if row["step"] in seconds]
    curves = {
        "validation_bleu": [row["bleu"] for row in rows],
        "seconds": [seconds[row["step"]] for row in rows],
        "flops": [flops[row["step"] - 1] for row in rows],
    }
    metrics |= {
        f"{name}@{row['step']}": value for name, curve in curves.items() for row, value in zip(rows, curve, strict=True)
    }
    best_so_far = np.maximum.accumulate(curves["validation_bleu"])
    if best_so_far[-1] >= MILESTONE_BLEU:
        metrics |= {
            f"{name}_to_milestone": float(np.interp(MILESTONE_BLEU, best_so_far, curves[name]))
            for name in ("seconds", "flops")
        }
    return metrics


def _validation(run: Run, _model: TorchModel) -> Metrics:
    row = Progress.of(run).validation[-1]
    return {name: row[name] for name in ("loss", "exact_match", "accuracy") if name in row}


def _by_length(_run: Run, model: TorchModel) -> Metrics:
    rng = random.Random("by length")
    texts = {length: [" ".join(rng.choices("0123456789", k=length)) for _ in range(200)] for length in LENGTHS}
    return {f"exact_match@{length}": exact_match(model.translate(each, beam=1), each) for length, each in texts.items()}


@torch.no_grad()
def _by_pairs(run: Run, model: TorchModel) -> Metrics:
    """The digit after the first query, on new lists. A later query may repeat an earlier one."""
    rng, metrics = random.Random("by pairs"), {"loss": _validation(run, model)["loss"]}
    for count in PAIRS:
        pairs = [recall(rng, count) for _ in range(500)]
        batch = Batch.of([(model.encode(a, ""), model.encode(b[:2], "")) for a, b in pairs], model.device)
        chosen = model.network(batch.source, batch.target)[:, 1].argmax(dim=1)
        metrics[f"recalled@{count}"] = float((chosen == batch.expected[:, 1]).float().mean())
    return metrics


def parsing_scores(outputs: Sequence[str], pairs: Sequence[Pair]) -> Metrics:
    short = [at for at, (sentence, _tree) in enumerate(pairs) if len(sentence.split()) <= SHORT_WORDS]
    of_short = bracket_scores([outputs[at] for at in short], [pairs[at][1] for at in short])
    return bracket_scores(outputs, [tree for _sentence, tree in pairs]) | {"short_f1": of_short["f1"]}


def _parsing(_run: Run, model: TorchModel) -> Metrics:
    pairs = load_test_set("treebank-test")
    sentences = [sentence for sentence, _tree in pairs]
    baseline = [right_branching(each, "S", "VP") for each in sentences]  # VP beat NP and S on validation
    scores = parsing_scores(model.translate(sentences), pairs)
    return scores | {"right_branching_f1": parsing_scores(baseline, pairs)["f1"]}


def _load(run: Run, model: TorchModel) -> Metrics:
    """`busiest` is the largest share of the work that one expert gets, as a mean over the layers."""
    if model.network.config.feed_forward != "experts":
        return _validation(run, model)
    passages = _held_out_passages(run, model, KEYS[-1])
    traces = [model.trace(model.tokenizer.decode(ids), record=["hidden"]) for ids in passages]
    used = np.array([[each[site] > 0 for site in each.arrays if site.name == "hidden"] for each in traces])
    return _validation(run, model) | {"busiest": float(used.mean(axis=(0, 2)).max(axis=1).mean() / ACTIVE_EXPERTS)}


def _held_out_passages(run: Run, model: TorchModel, length: int) -> list[list[int]]:
    corpus = load_corpus(
        run.config.changed({"data.max_tokens": length, "train.batch_tokens": length + 1, "model.positions": "none"})
    )
    passages = (
        model.tokenizer.encode(text) for _source, text in corpus.validation[1:]
    )  # the first may overlap training
    return [ids for ids in passages if len(ids) == length][:100]


def _by_context(run: Run, model: TorchModel) -> Metrics:
    """`within` is the later half of the positions that training saw, and `beyond` is two to four times that length."""
    passages = _held_out_passages(run, model, LONGEST_CONTEXT)
    losses = torch.cat([_losses(model, [([], ids)])[:, :-1] for ids in passages]).mean(dim=0)
    metrics = {f"loss@{end}": float(losses[end - BIN : end].mean()) for end in range(BIN, LONGEST_CONTEXT + 1, BIN)}
    trained = TRAINED_CHARACTERS
    return metrics | {
        "within": float(losses[trained // 2 : trained].mean()),
        "beyond": float(losses[2 * trained : 4 * trained].mean()),
    }


def _spread(run: Run, model: TorchModel) -> Metrics:
    """Over all heads, at the query that sees so many keys."""
    traces = (model.trace(model.tokenizer.decode(ids)) for ids in _held_out_passages(run, model, KEYS[-1]))
    rows = np.array([each.attention("decoder")[:, :, np.array(KEYS) - 1] for each in traces])
    found = {"top_weight": rows.max(axis=-1), "effective_keys": 2 ** entropy(rows)}
    return {
        f"{name}@{keys}": float(values[..., at].mean())
        for name, values in found.items()
        for at, keys in enumerate(KEYS)
    }


MEASURES: dict[str, Callable[[Run, TorchModel], Metrics]] = {
    "translation": _translation,
    "validation": _validation,
    "by-length": _by_length,
    "by-context": _by_context,
    "spread": _spread,
    "by-pairs": _by_pairs,
    "parsing": _parsing,
    "load": _load,
}


def measure(study: Study, run: Run, device: str | None = "cpu") -> Metrics:
    """A run that diverged has only its size and its cost."""
    metrics: Metrics = {"seconds": sum(row["processor_seconds"] for row in Progress.of(run).train)}
    config = run.config.changed({"model.vocab_size": len(read_tokenizer(run.tokenizer_path))}).model
    if run.status().state == "finished":
        model = load_model(run.folder, device)
        assert isinstance(model, TorchModel)
        metrics |= MEASURES[study.measure](run, model)
    sizes = {
        "parameters": parameter_count(config),
        "layer_parameters": parameter_count(config) - config.vocab_size * config.d_model,
    }
    return {**sizes, **{name: float(f"{value:.5g}") for name, value in metrics.items()}}
