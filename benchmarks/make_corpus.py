"""Write a shipped model's training file, or the sentences for its teacher. Its card gives the commands in order.

python benchmarks/make_corpus.py {scarce,en-de,en-zh,small-gpt} OUTPUT
"""

import argparse
import random
from pathlib import Path

from corpora.english import passages
from corpora.scarce import sentences_to_translate
from corpora.translators import english_chinese, english_german

from attnlab.config import DataConfig
from attnlab.data.reading.reader import PairReader
from attnlab.data.text import clean, read_lines
from attnlab.storage import write_atomically


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=["scarce", "en-de", "en-zh", "small-gpt"])
    parser.add_argument("output", type=Path)
    parser.add_argument("--english", type=Path, help="for scarce and small-gpt: any English, one sentence a line")
    parser.add_argument("--distilled", action="append", default=[], help="for en-de: pairs from `attnlab distil`")
    parser.add_argument("--dictionary", type=Path, default=Path("/usr/share/trans/de-en"), help="Debian's trans-de-en")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    rng = random.Random(options.seed)
    english = list(map(clean, read_lines(options.english))) if options.english else []
    if options.corpus in ("scarce", "small-gpt"):
        lines = sentences_to_translate(english) if options.corpus == "scarce" else passages(english, rng)
    else:
        distilled = [pair for file in options.distilled for pair in PairReader(DataConfig(files=(file,)))]
        pairs = (
            english_chinese(rng) if options.corpus == "en-zh" else english_german(options.dictionary, distilled, rng)
        )
        lines = ["source\ttarget", *map("\t".join, pairs)]
    write_atomically(options.output, "".join(f"{line}\n" for line in lines).encode())
    print(f"{options.output}: {len(lines):,} lines")


if __name__ == "__main__":
    main()
