"""Run the peers and us in turn, on the same data, shapes and threads, and write one table.

python benchmarks/peers.py [PART…] [--threads N] [--output FILE]
"""

import argparse
import importlib.util
import os
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import growth
import torch
from decoding_speed import MANY, searching
from report import Rows, apart, table
from training_speed import GOAL, base_step, matrix_rate, throughput, time_to_goal

Row = list[str]
HEADINGS = ["Work", "Ours", "Compared with", "Theirs", "Ratio", "Target", "Peak MB: ours, theirs"]
MODEL = "en-de"
CAPTIONS, PAPERS_PAIRS = 29_000, 4_500_000
FEW_STEPS = {"train.steps": 3, "train.validation_pairs": 8, "train.log_every": 3}


def _memory(ours: dict[str, Any], theirs: dict[str, Any]) -> str:
    return f"{ours['megabytes']:,.0f}, {theirs['megabytes']:,.0f}"


def training(_folder: str) -> Iterator[Row]:
    contestants = ("peer", "adam"), ("ours", "adam"), ("ours", "muon")
    rounds = [[apart(throughput, *each) for each in contestants] for _round in range(3)]
    peer, *both = (
        {key: statistics.median(each[key] for each in runs) for key in runs[0]} for runs in zip(*rounds, strict=True)
    )
    for name, ours in zip(("Adam", "Muon"), both, strict=True):
        mine, theirs = ours["tokens_per_second"], peer["tokens_per_second"]
        work, target = f"Training Tiny with {name}, target tokens a second", "1.8×" if name == "Adam" else ""
        yield [
            work,
            f"{mine:,.0f}",
            "`nn.Transformer`",
            f"{theirs:,.0f}",
            f"{mine / theirs:.2f}×",
            target,
            _memory(ours, peer),
        ]
    mine, most = both[0]["operations_per_second"] / 1e9, apart(matrix_rate)["operations_per_second"] / 1e9
    yield [
        "Training Tiny with Adam, GFLOP/s",
        f"{mine:.0f}",
        "One large product",
        f"{most:.0f}",
        f"{mine / most:.0%}",
        "",
        "",
    ]


def bleu(_folder: str) -> Iterator[Row]:
    ours, peer = apart(time_to_goal, "ours", "muon"), apart(time_to_goal, "peer", "adam")
    mine, theirs = (
        f"{each['seconds']:,.0f} s, {each['steps']:,} steps" + (", not reached" if not each["reached"] else "")
        for each in (ours, peer)
    )
    ratio = f"{peer['seconds'] / ours['seconds']:.2f}×"
    yield [
        f"Time to validation BLEU {GOAL}",
        mine,
        "`nn.Transformer`, Adam",
        theirs,
        ratio,
        "2.5×",
        _memory(ours, peer),
    ]


def decoding(_folder: str) -> Iterator[Row]:
    ours = apart(searching, "ours", MODEL)
    peers = [("marian", "transformers", ("2.5×", "3×"), ()), ("ctranslate2", "ctranslate2", ("1×", "1×"), ())]
    peers += [("ctranslate2", "ctranslate2", ("", ""), (patience,)) for patience in (2, 4)]  # type: ignore[misc]
    for who, package, targets, patience in peers:
        if importlib.util.find_spec(package) is None:
            yield [f"Beam 4 on `{MODEL}`", "", f"`{package}`", "not installed: `pip install '.[peers]'`", "", "", ""]
            continue
        peer, name = apart(searching, who, MODEL, *patience), ", patience ".join([f"`{package}`", *map(str, patience)])
        same = statistics.fmean(mine == theirs for mine, theirs in zip(ours["outputs"], peer["outputs"], strict=True))
        good = statistics.fmean(
            mine < theirs + 1e-4 for mine, theirs in zip(ours["scores"], peer["scores"], strict=True)
        )
        for key, work, target in zip(("many", "single"), (f"{MANY} sentences", "one sentence"), targets, strict=True):
            mine, theirs = (f"{1000 * each[key]:,.0f} ms" for each in (ours, peer))
            against = name + (f" ({same:.1%} the same, {good:.1%} score as well)" if key == "many" else "")
            yield [
                f"Beam 4 on `{MODEL}`, {work}",
                mine,
                against,
                theirs,
                f"{peer[key] / ours[key]:.2f}×",
                target,
                _memory(ours, peer),
            ]


def _grown(work: str, large: dict[str, Any], against: str, small: dict[str, Any], target: str) -> Row:
    ratio = f"{large['seconds'] / small['seconds']:.1f}× the time"
    return [
        work,
        f"{large['seconds']:.1f} s",
        against,
        f"{small['seconds']:.1f} s",
        ratio,
        target,
        _memory(large, small),
    ]


def tenfold(folder: str) -> Iterator[Row]:
    settings = {**FEW_STEPS, "train.steps": 1}
    small, large = (
        apart(growth.training, "multi30k-en-de", growth.write_corpus(folder, pairs), settings)
        for pairs in (CAPTIONS, 10 * CAPTIONS)
    )
    yield _grown(f"Preparing {10 * CAPTIONS:,} pairs, and one step", large, f"{CAPTIONS:,} pairs", small, "11× at most")
    translate = ["translate", "--device=cpu", f"--model={MODEL}", "--input"]
    small, large = (
        apart(growth.command, [*translate, growth.write_sentences(folder, lines)]) for lines in (MANY, 10 * MANY)
    )
    yield _grown(f"Translating {10 * MANY:,} lines", large, f"{MANY} lines", small, "11× at most")


def reading(folder: str) -> Iterator[Row]:
    for form in ("aligned files", "tsv", "csv", "jsonl", "xlsx"):
        sizes = CAPTIONS, 10 * CAPTIONS
        files = (
            growth.write_corpus(folder, n) if " " in form else [growth.write_table(folder, n, form)] for n in sizes
        )
        small, large = (apart(growth.command, ["corpus", *each]) for each in files)
        yield _grown(
            f"Reading {sizes[1]:,} pairs: {form}", large, f"{CAPTIONS:,} pairs", small, "11× at most, and 10 s"
        )


def scale(folder: str) -> Iterator[Row]:
    """The paper's corpus size and models. Batches are small, so that a step takes seconds on a CPU."""
    tenth, whole = (growth.write_corpus(folder, pairs) for pairs in (PAPERS_PAIRS // 10, PAPERS_PAIRS))
    settings = {**FEW_STEPS, "train.batch_tokens": 500, "train.accumulate": 1}
    small, large, again, big = (
        apart(growth.training, recipe, files, settings)
        for recipe, files in (("base", tenth), ("base", whole), ("base", whole), ("big", whole))
    )
    yield _grown(
        f"`base`: tokenising {PAPERS_PAIRS:,} pairs, and 3 steps",
        large,
        f"{PAPERS_PAIRS // 10:,} pairs",
        small,
        "11× at most",
    )
    for name, result in (("base", again), ("big", big)):
        took = f"{result['seconds']:.0f} s, {result['tokens_per_second']:.0f} tokens/s"
        yield [f"`{name}`: 3 steps from that cache", took, "", "", "", "", f"{result['megabytes']:,.0f}"]


def gpu(_folder: str) -> Iterator[Row]:
    peer = apart(base_step, "peer", {}, "cuda")
    for compiled in (False, True):
        ours = apart(base_step, "ours", {"train.compile": compiled}, "cuda")
        work = "A `base` step of 25,000 + 25,000 tokens" + (", compiled" if compiled else "")
        mine, theirs = (f"{1000 * each['seconds']:.1f} ms" for each in (ours, peer))
        ratio = f"{peer['seconds'] / ours['seconds']:.2f}×"
        yield [work, mine, "`nn.Transformer`", theirs, ratio, "60 ms and 1.5× on an H100", _memory(ours, peer)]


PARTS = {
    "training": training,
    "bleu": bleu,
    "decoding": decoding,
    "growth": tenfold,
    "reading": reading,
    "scale": scale,
    "gpu": gpu,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; by default, all but gpu")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--output", type=Path, help="also write the table here, as it grows")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no part {', '.join(unknown)}; choose from {', '.join(PARTS)}")
    if "gpu" in options.parts and not torch.cuda.is_available():
        parser.error("gpu needs a CUDA card, and this machine has none")
    rows: Rows = []
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(OMP_NUM_THREADS=str(options.threads), ATTNLAB_HOME=folder)
        for name in options.parts or [each for each in PARTS if each != "gpu"]:
            rows += PARTS[name](folder)
            text = f"Threads: {options.threads}. {table(HEADINGS, rows)}"
            if options.output:
                options.output.write_text(text, encoding="utf-8")
    print(text)


if __name__ == "__main__":
    main()
