"""A ratio means something only if the peers do the same work. Nothing here is timed."""

import importlib

import pytest
import torch

from attnlab.config import ModelConfig
from attnlab.data.batching import Batch
from support import ROOT


@pytest.fixture(autouse=True)
def benchmarks(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")


def test_the_training_peer_is_the_same_function_as_our_model():
    stock = importlib.import_module("stock_training").StockTransformer(ModelConfig(10, 2, 16, 24, 2, dropout=0.0))
    with torch.no_grad():
        for parameter in stock.parameters():
            parameter += 0.1 * torch.randn(parameter.shape, generator=torch.Generator().manual_seed(parameter.numel()))
    batch = Batch.of([([5, 6, 7], [7, 6]), ([8], [8, 9, 4])], "cpu")
    torch.testing.assert_close(stock(batch.source, batch.target), stock.as_ours()(batch.source, batch.target))


@pytest.mark.parametrize(("peer", "package"), [("marian", "transformers"), ("ctranslate2", "ctranslate2")])
def test_a_decoding_peer_with_our_weights_finds_our_greedy_outputs(en_de, peer, package):
    pytest.importorskip(package)
    sources = [en_de.tokenizer.encode(text) for text in ("Hi.", "Two girls in red coats are crossing the street.")]
    assert getattr(importlib.import_module("stock_decoding"), peer)(en_de, 1)(sources) == en_de.search(sources, 1)


@pytest.mark.parametrize("who", ["ours", "peer"])
def test_the_gpu_benchmarks_step_also_runs_on_a_cpu(who):
    small = {"model.vocab_size": 20, "model.layers": 1, "model.d_model": 8, "model.d_ff": 8, "train.batch_tokens": 50}
    assert list(importlib.import_module("training_speed").base_step(who, small, "cpu")) == ["seconds"]
