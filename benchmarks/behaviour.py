"""How a translator copes with what a class types: pass rates by kind, and how sharp its heads are.

python benchmarks/behaviour.py [MODEL] [--failures]
"""

import argparse
import re
from importlib.resources import files

import numpy as np
from behaviour_cases import Case, cases

import attnlab
from attnlab.data.datasets import load_test_set
from attnlab.data.metrics import bleu, is_chinese
from attnlab.subjects.subject import Subject


def failures(model: Subject, chosen: list[Case]) -> list[tuple[str, str]]:
    outputs = model.translate([text for text, _patterns in chosen])
    return [
        (text, output)
        for (text, patterns), output in zip(chosen, outputs, strict=True)
        if not all(re.search(each, output, re.IGNORECASE) for each in patterns)
    ]


def report_capitals(model: Subject, name: str) -> None:
    sources, references = map(list, zip(*load_test_set(name), strict=True))
    print(f"{name} in capitals: BLEU {bleu(model.translate([each.upper() for each in sources]), references)[0]:.1f}")


def report_heads(model: Subject) -> None:
    """On the sentences that Heads offers under "Many sentences"."""
    traces = list(map(model.trace, (files("attnlab.data") / "sentences.txt").read_text("utf-8").splitlines()))
    for kind in model.heads:
        tops = np.mean([each.attention(kind).max(axis=3).mean(axis=2) for each in traces], axis=0)
        print(f"{kind}: mean top weight by layer {tops.mean(axis=1).round(2)}, and in layer 0 {tops[0].round(2)}")
        if kind != "cross":
            previous = np.mean([each.attention(kind).diagonal(-1, 2, 3).mean(axis=2) for each in traces], axis=0)
            layer, head = np.unravel_index(previous.argmax(), previous.shape)
            print(f"  most weight on the previous token: {previous.max():.2f}, in layer {layer}, head {head}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="en-de")
    parser.add_argument("--failures", action="store_true", help="print each failure, and no held-out scores")
    options = parser.parse_args()
    model = attnlab.load(options.model, "cpu")
    chinese = is_chinese(model.translate(["I like this book."]))
    for kind, chosen in cases(chinese).items():
        failed = failures(model, chosen)
        print(f"{kind}: {len(chosen) - len(failed)} of {len(chosen)}")
        for text, output in failed if options.failures else ():
            print(f"  {text} → {output}")
    report_heads(model)
    if not options.failures:
        report_capitals(model, "tatoeba-zh-test" if chinese else "tatoeba-test")


if __name__ == "__main__":
    main()
