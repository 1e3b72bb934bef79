"""Models that continue a text, on held-out English. Loss per byte does not depend on a model's vocabulary.

python benchmarks/loss_per_byte.py [MODEL…]
"""

import argparse
import math

import torch
from torch.nn import functional

import attnlab
from attnlab.data.datasets import load_test_set
from attnlab.subjects.hub.model import HubModel
from attnlab.subjects.torch_subject import TorchSubject

SENTENCES = {"tatoeba-test": 500, "multi30k-test2016": 300, "newstest2014": 300}


@torch.no_grad()
def nats(model: TorchSubject, sentence: str) -> float:
    """Each sentence is read alone, after the model's start token."""
    start = model.tokenizer.bos_token if isinstance(model, HubModel) else ""
    trace = model.prompted(start + sentence)
    logits = model.forward(trace, model.probe())[0, :-1]
    return float(functional.cross_entropy(logits, torch.tensor(trace.target_ids[1:]), reduction="sum"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=["small-gpt", "hf:distilbert/distilgpt2"])
    models = [attnlab.load(name, "cpu") for name in parser.parse_args().models]
    for name, count in SENTENCES.items():
        english = [source for source, _target in load_test_set(name)[:count]]
        readable = [each for each in english if not any(model.unseen(each) for model in models)]
        size = sum(len(each.encode()) for each in readable)
        for model in models:
            bits = sum(nats(model, each) for each in readable) / math.log(2)
            print(f"{name}, {len(readable)} sentences, {model.name}: {bits / size:.2f} bits a byte")


if __name__ == "__main__":
    main()
