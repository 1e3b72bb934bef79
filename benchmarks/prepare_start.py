"""Write a copy of a translator, changed in ways that training alone would not find, for a run to start from.

python benchmarks/prepare_start.py MODEL OUTPUT [--digit-pieces] [--shrink FACTOR] [--reset-heads]
"""

import argparse
import dataclasses
import string
from itertools import product
from pathlib import Path

import torch
from torch import Tensor

from attnlab.config import PAD
from attnlab.data.batching import Batch
from attnlab.data.datasets import load_test_set
from attnlab.data.text import WORD_START
from attnlab.data.tokenizer import Tokenizer
from attnlab.model.network import Network
from attnlab.model.positions import sinusoids
from attnlab.model.probe import Probe
from attnlab.saved.model_folder import save_model
from attnlab.saved.word_file import write_words
from attnlab.subjects.examples import read_examples, write_examples
from attnlab.subjects.finding import model_folder
from attnlab.subjects.loading import load_model
from attnlab.subjects.torch_model import TorchModel
from attnlab.trace import Site

SATURATED, SENTENCES = 0.85, 200  # a mean top weight
LONGEST_RUN, MOST_ZEROS, USUAL_LENGTH = 6, 12, 24
STACKS = "encoder", "decoder"


def _first_attention(network: Network, stack: str, name: str) -> Tensor:
    return network.get_parameter(f"{stack}.0.self_attention.sublayer.{name}")


def reset_heads(network: Network, tokenizer: Tokenizer) -> None:
    """A saturated head gets no gradient. Its mean output moves into the bias of W_O, and the head starts afresh."""
    pairs = load_test_set("multi30k-val")[:SENTENCES]
    batch = Batch.of([(tokenizer.encode(en), tokenizer.encode(de)) for en, de in pairs], torch.device("cpu"))
    network(batch.source, batch.target, probe := Probe(["weights", "head_output"]))
    generator = torch.Generator().manual_seed(0)
    for stack, tokens in zip(STACKS, (batch.source, batch.target), strict=True):
        recorded = (probe.recorded[Site(stack, 0, "self", name)] for name in ("weights", "head_output"))
        weights, outputs = (each.transpose(1, 2)[tokens != PAD] for each in recorded)
        for head in (weights.amax(dim=2).mean(dim=0) > SATURATED).nonzero()[:, 0].tolist():
            print(f"Resetting head {head} of the {stack}'s layer 0")
            rows = slice(head * outputs.size(2), (head + 1) * outputs.size(2))
            w_o = _first_attention(network, stack, "w_o.weight")
            _first_attention(network, stack, "w_o.bias").add_(w_o[:, rows] @ outputs[:, head].mean(dim=0))
            w_o[:, rows] = 0
            for name in ("w_q", "w_k"):
                _first_attention(network, stack, f"{name}.weight")[rows].normal_(std=0.03, generator=generator)
                _first_attention(network, stack, f"{name}.bias")[rows] = 0


def shrink_embeddings(network: Network, factor: float) -> None:
    """Embeddings that have grown drown the positions that are added to them. All else is kept as far as it can be."""
    network.embedding.weight.div_(factor)
    for name in ("weight", "bias"):  # the same matrix scores the output
        network.get_parameter(f"decoder.{network.config.layers - 1}.feed_forward.norm.{name}").mul_(factor)
    gained = (1 - 1 / factor) * sinusoids(torch.arange(USUAL_LENGTH), network.config.d_model).mean(dim=0)
    for stack in STACKS:
        for name in ("w_q", "w_k", "w_v"):
            weight = _first_attention(network, stack, f"{name}.weight").mul_(factor)
            _first_attention(network, stack, f"{name}.bias").sub_(weight @ gained)
        _first_attention(network, stack, "w_o.weight").div_(factor)
        _first_attention(network, stack, "w_o.bias").div_(factor).sub_(gained)


def with_digit_pieces(embeddings: Tensor, tokenizer: Tokenizer) -> tuple[Tensor, Tokenizer]:
    """A model loses count in a run of equal pieces. So 7700088812 becomes 77 000 888 12, which has none."""
    runs = [
        each * count for each in string.digits for count in range(2, 1 + (MOST_ZEROS if each == "0" else LONGEST_RUN))
    ]
    pairs = [first + second for first, second in product(string.digits, repeat=2) if first != second]
    spaced = [WORD_START + each for each in (*string.digits, *pairs, *(2 * each for each in string.digits))]
    # BPE merges the highest score first.
    scored = {each: -float(turn) for turn, pieces in enumerate((runs, pairs, spaced)) for each in pieces}
    scored = {piece: score for piece, score in scored.items() if piece not in tokenizer.pieces}
    digits, generator = embeddings[tokenizer.ids_of(list(string.digits))], torch.Generator().manual_seed(0)
    centre, space = digits.mean(dim=0), embeddings[tokenizer.ids_of([WORD_START])[0]]

    def noise() -> Tensor:
        return 0.6 * (digits - centre).std() * torch.randn(len(centre), generator=generator)

    rows = dict(zip(string.digits, digits, strict=True))
    rows |= {
        each: centre + 0.6 * (rows[each[0]] - centre) + 0.4 * (rows[each[1]] - centre) + noise()
        for each in runs + pairs
    }
    rows |= {each: rows[each[1:]] + 0.4 * (space - centre) for each in spaced}
    return torch.cat([embeddings, torch.stack([rows[each] for each in scored])]), tokenizer.with_pieces(scored.items())


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("output", type=Path)
    parser.add_argument("--digit-pieces", action="store_true", help="add pieces for pairs and runs of digits")
    parser.add_argument("--shrink", type=float, default=1, help="divide the embeddings by this")
    parser.add_argument("--reset-heads", action="store_true", help="those of layer 0 that are saturated")
    options = parser.parse_args()
    model = load_model(options.model, "cpu")
    assert isinstance(model, TorchModel)
    network, tokenizer = model.network, model.tokenizer
    shrink_embeddings(network, options.shrink)
    if options.reset_heads:
        reset_heads(network, tokenizer)
    weights = network.state_dict()
    if options.digit_pieces:
        weights["embedding.weight"], tokenizer = with_digit_pieces(network.embedding.weight, tokenizer)
    options.output.mkdir()
    write_examples(options.output, read_examples(model_folder(options.model)))
    if model.words:
        write_words(options.output, model.words)
    save_model(options.output, dataclasses.replace(network.config, vocab_size=len(tokenizer)), weights, tokenizer)


if __name__ == "__main__":
    main()
