"""How a translator copes with what a class types: pass rates by kind, and how often it says that it is unsure.

python benchmarks/behaviour.py [MODEL] [--failures]
"""

import argparse
import re

from sacrebleu.metrics import CHRF

import attnlab
from attnlab.data.datasets import load_test_set
from attnlab.data.metrics import bleu, is_chinese
from attnlab.subjects.subject import Subject
from behaviour_cases import Case, cases

POOR_CHRF = 30


def failures(model: Subject, chosen: list[Case]) -> list[tuple[str, str]]:
    outputs = model.translate([text for text, _patterns in chosen])
    return [
        (text, output)
        for (text, patterns), output in zip(chosen, outputs, strict=True)
        if not all(re.search(each, output, re.IGNORECASE) for each in patterns)
    ]


def report_held_out(model: Subject, name: str) -> None:
    sources, references = map(list, zip(*load_test_set(name)[:1000], strict=True))
    outputs, shouted = model.translate(sources), model.translate([each.upper() for each in sources])
    print(f"{name}: BLEU {bleu(outputs, references)[0]:.1f}, and in capitals {bleu(shouted, references)[0]:.1f}")
    doubted = [bool(model.doubt(each)) for each in sources]
    scores = [CHRF().sentence_score(output, [right]).score for output, right in zip(outputs, references, strict=True)]
    for noted in (True, False):
        group = [score for score, each in zip(scores, doubted, strict=True) if each == noted] or [0.0]
        poor = sum(score < POOR_CHRF for score in group)
        print(f"  {'with' if noted else 'without'} a line: {len(group)}, of them {poor} with chrF under {POOR_CHRF}")
    foreign = [
        sum("does not look like" in (model.doubt(each) or "") for each in side) for side in (sources, references)
    ]
    silent = sum(not (model.doubt(each) or model.unseen(each)) for each in references)
    print(
        f"  called foreign: {foreign[0]} sources, and {foreign[1]} of their references; {silent} of those get no note"
    )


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
    for name in () if options.failures else ["tatoeba-zh-test"] if chinese else ["tatoeba-test", "newstest2014"]:
        report_held_out(model, name)


if __name__ == "__main__":
    main()
