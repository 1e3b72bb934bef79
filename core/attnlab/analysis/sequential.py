"""Table 1's "sequential operations", counted in a real network."""

import re
from dataclasses import replace
from graphlib import TopologicalSorter
from typing import Any

import torch

from attnlab.config import EOS, ModelConfig
from attnlab.model.building import build_network
from attnlab.model.probe import Probe

_PRODUCT = re.compile("mm|convolution", re.IGNORECASE)


def longest_chain(config: ModelConfig, length: int) -> int:
    """The longest chain of dependent matrix products in one forward pass, read from the autograd graph."""
    network, tokens = build_network(replace(config, vocab_size=2 * EOS), 0), torch.full((1, length), EOS)
    # The fused kernels would hide their products: oneDNN's LSTM, and attention without a probe.
    with torch.enable_grad(), torch.backends.mkldnn.flags(enabled=False, allow_tf32=None):
        last = network(tokens, tokens, Probe(["weights"])).grad_fn
    needs: dict[Any, list[Any]] = {}
    waiting = [last]
    while waiting:
        if (node := waiting.pop()) not in needs:
            needs[node] = [each for each, _output in node.next_functions if each]
            waiting += needs[node]
    depths: dict[Any, int] = {}
    for node in TopologicalSorter(needs).static_order():
        depths[node] = max(map(depths.__getitem__, needs[node]), default=0) + bool(_PRODUCT.search(node.name()))
    return depths[last]
