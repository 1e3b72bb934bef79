"""Write a copy of a translator whose saturated first-layer heads can learn again.

python benchmarks/reset_heads.py MODEL OUTPUT

A saturated head gets no gradient, so training never mends it. This moves its mean output into the bias of W_O, and
clears its columns of W_O. For a head that reads only the start token, that changes nothing that the model computes.
"""

import argparse
import shutil
from pathlib import Path

import torch

from attnlab.config import PAD
from attnlab.data.batching import Batch
from attnlab.data.datasets import load_test_set
from attnlab.model.probe import Probe
from attnlab.runs.model_folder import read_model, save_model
from attnlab.subjects.loading import model_folder
from attnlab.trace import Site
from attnlab.training.loss import smoothed_loss

SATURATED, SENTENCES = 0.95, 200  # a mean top weight


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("output", type=Path)
    options = parser.parse_args()
    network, tokenizer = read_model(folder := model_folder(options.model))
    pairs = load_test_set("multi30k-val")[:SENTENCES]
    batch = Batch.of([(tokenizer.encode(en), tokenizer.encode(de)) for en, de in pairs], torch.device("cpu"))

    def loss(probe: Probe) -> float:
        logits = network(batch.source, batch.target, probe).flatten(0, 1)[batch.real]
        return float(smoothed_loss(logits, batch.expected.flatten()[batch.real], 0)) / len(batch.real)

    before, generator = loss(probe := Probe(["weights", "head_output"])), torch.Generator().manual_seed(0)
    for stack, real in (("encoder", batch.source != PAD), ("decoder", batch.target != PAD)):
        attention = network.get_submodule(f"{stack}.0.self_attention.sublayer")
        weights, outputs = (
            probe.recorded[Site(stack, 0, "self", name)].transpose(1, 2)[real] for name in ("weights", "head_output")
        )
        for head in (weights.amax(dim=2).mean(dim=0) > SATURATED).nonzero()[:, 0].tolist():
            print(f"{stack}, layer 0, head {head}")
            rows = slice(head * outputs.size(2), (head + 1) * outputs.size(2))
            w_q, w_k, w_o = map(attention.get_submodule, ("w_q", "w_k", "w_o"))
            w_o.get_parameter("bias").add_(w_o.get_parameter("weight")[:, rows] @ outputs[:, head].mean(dim=0))
            w_o.get_parameter("weight")[:, rows] = 0
            for projection in (w_q, w_k):
                projection.get_parameter("weight")[rows].normal_(std=0.03, generator=generator)
                projection.get_parameter("bias")[rows] = 0
    print(f"Loss: {before:.3f} before, and {loss(Probe()):.3f} after.")
    shutil.copytree(folder, options.output)
    save_model(options.output, network.config, network.state_dict(), tokenizer)


if __name__ == "__main__":
    main()
