"""Ablation, importance, attribution, the lens, the search tree and sampling."""

import copy

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import attnlab
from attnlab.analysis.predictions import token_probabilities
from attnlab.decoding.sampling import Sampling
from attnlab.subjects.translator import Translator
from attnlab.topics.decoding.cache_saving import CacheSaving
from attnlab.topics.decoding.search_tree import SearchTree, forced_pieces, sampled
from attnlab.topics.matters import attribution, lens
from attnlab.topics.matters.importance import FILE, Importance
from support import ROOT, cli

TEXT = "The girl reads a book."


def test_ablation_equals_zeroing_the_heads_columns_of_w_o_and_leaves_nothing_behind(en_de):
    off, texts = (
        [("cross", layer, head) for layer in (2, 3) for head in (0, 1, 3)] + [["encoder", np.int64(0), 1]],
        [TEXT, "", "Hi."],
    )
    before, network = en_de.translate(texts), copy.deepcopy(en_de.network)
    for kind, layer, head in off:
        block = network.decoder[layer].cross_attention if kind == "cross" else network.encoder[layer].self_attention
        block.sublayer.w_o.weight.unflatten(1, (4, -1))[:, head] = 0
    cut = Translator("cut", network, en_de.tokenizer)
    assert en_de.translate(texts, ablate=off) == cut.translate(texts) != before == en_de.translate(texts)
    np.testing.assert_allclose(
        en_de.trace(TEXT, ablate=off).attention("cross"), cut.trace(TEXT).attention("cross"), atol=1e-5
    )
    assert en_de.ablated(off[:2]).ablated(off[2:]).translate(texts) == cut.translate(texts)


@pytest.mark.parametrize(
    "off",
    [[("cross", 4, 0)], [("cross", 0, -1)], [("self", 0, 0)], ("cross", 0, 0), [("cross", 0)], [("cross", 0.5, 0)]],
)
def test_a_head_that_does_not_exist_is_named(en_de, off):
    with pytest.raises(attnlab.LabError, match="layers 0 to 3, heads 0 to 3"):
        en_de.translate([TEXT], ablate=off)


def test_importance_is_the_rise_in_held_out_loss(finished_run, tmp_path):
    pairs = [("1 2 3 4 5", "5 4 3 2 1")] * 2
    model = attnlab.load(finished_run, "cpu")
    found, trace = Importance.of(model, pairs, 5), model.trace(*pairs[0])
    for head, rise in zip(found.heads, found.loss_rises, strict=True):
        whole, without = (-np.log(token_probabilities(each, trace)).mean() for each in (model, model.ablated([head])))
        assert rise == pytest.approx(without - whole, abs=1e-4)
    printed = cli("importance", "--model", finished_run, "--sentences", 2, "--output", tmp_path / FILE).stdout
    stored = Importance.read(tmp_path / FILE)
    assert len(printed.splitlines()) == len(stored.heads) == 6
    assert stored.removed == list(range(7))


@pytest.mark.parametrize("name", ["en-de", "en-zh", "multi30k-en-de"])
def test_a_shipped_ranking_is_of_its_model_and_beats_chance(name):
    found = Importance.read(ROOT / "pretrained" / name / FILE)
    assert found.heads == attnlab.load(name).all_heads()
    assert np.mean(found.least_first) > np.mean(found.at_random)


def test_integrated_gradients_are_complete_and_equal_a_plain_sum(en_de):
    trace = en_de.trace(TEXT, record=attribution.SITES)
    found, site = attribution.Attribution.of(en_de, trace, 2, 3), attnlab.Site("encoder", None, None, "embedding")
    real, start = torch.tensor(trace[site]), en_de.embedding_table().mean(dim=0) * 192**0.5
    path = (start + (torch.arange(400)[:, None, None] + 0.5) / 400 * (real - start)).requires_grad_()
    logits = en_de.forward(trace, en_de.edited({site: lambda _: path}).probe(), 400)
    logits[:, 2].log_softmax(-1)[:, trace.next_ids[2]].sum().backward()
    np.testing.assert_allclose(
        found.integral.values, (path.grad.mean(0) * (real - start)).sum(1), atol=0.05 * found.integral.change
    )
    assert found.integral.error <= attribution.TOLERANCE
    assert found.top("gradients") == np.abs(found.integral.values).argmax()
    np.testing.assert_allclose(found.shares["attention"], trace.attention("cross")[3, :, 2].mean(axis=0), atol=1e-6)


def test_rollout_and_rank_correlation_by_hand():
    swap, first = [[0, 1], [1, 0]], [[1, 0], [1, 0]]
    np.testing.assert_allclose(attribution.rollout(np.array([[first], [swap]], float)), [[0.75, 0.25], [0.75, 0.25]])
    assert attribution.rank_correlation(np.array([1, 2, 3, 4]), np.array([10, 30, 20, 400])) == pytest.approx(0.8)
    assert attribution.rank_correlation(np.array([1.0]), np.array([2.0])) == 0


def test_the_lens_is_the_output_layer_on_each_layers_state(en_de):
    trace = en_de.trace(TEXT, record=lens.SITES, beam=1)
    found = lens.Lens.of(en_de, trace, slice(None))
    first = trace[attnlab.Site("decoder", 0, None, "state")] @ en_de.embedding_table().numpy().T
    assert found.guesses[0] == [en_de.token(each) for each in first.argmax(axis=1)]
    assert found.guesses[-1] == trace.next_tokens
    np.testing.assert_allclose(found.probabilities[-1], token_probabilities(en_de, trace), atol=1e-5)


@pytest.mark.parametrize("beam", [1, 3])
def test_the_tree_is_the_real_search_with_true_scores(en_de, beam):
    tree = SearchTree.of(en_de, TEXT, beam, 0.6)
    assert [en_de.tokenizer.decode(tree.best.tokens)] == en_de.translate([TEXT], beam)
    assert tree.score(tree.finished()[0]) == pytest.approx(tree.best.score)
    for before, step in zip(tree.steps, tree.steps[1:4], strict=False):
        assert sum(node.fate != "pruned" for node in step) == beam < len(step)
        for node in step:
            assert node.ids[:-1] in [each.ids for each in before if each.fate == "kept"]
            assert node.total == pytest.approx(
                np.log(token_probabilities(en_de, en_de.reading(TEXT, node.ids))[:-1]).sum(), abs=1e-3
            )


def test_a_forced_word_is_written_and_the_model_goes_on(en_de):
    trace = en_de.trace(TEXT)
    forced = forced_pieces(en_de, trace, 0, "Ein Junge")
    output = en_de.tokenizer.decode(SearchTree.of(en_de, TEXT, 4, 0.6, forced).best.tokens)
    assert output.startswith("Ein Junge ")
    assert "Buch" in output
    chinese = attnlab.load("en-zh")
    assert "▁" not in "".join(map(chinese.token, forced_pieces(chinese, chinese.trace(TEXT), 2, "猫")))


@given(st.integers(0, 1000), st.floats(0.1, 3), st.integers(0, 12), st.floats(0.05, 1))
def test_sampling_equals_the_warpers_of_transformers(seed, temperature, top_k, top_p):
    import transformers as hf

    logits = 2 * torch.randn(1, 10, generator=torch.Generator().manual_seed(seed), dtype=torch.float64)
    scores = logits
    for warper in (
        hf.TemperatureLogitsWarper(temperature),
        hf.TopKLogitsWarper(top_k or 10),
        hf.TopPLogitsWarper(top_p),
    ):
        scores = warper(None, scores)
    ours = Sampling(temperature, top_k, top_p).probabilities(logits[0].numpy())
    np.testing.assert_allclose(ours, scores.softmax(-1)[0], atol=1e-7)


def test_temperature_0_is_greedy_and_a_seed_repeats(en_de):
    assert en_de.tokenizer.decode(sampled(en_de, TEXT, Sampling(0))) == en_de.translate([TEXT], beam=1)[0]
    first, again, other = (sampled(en_de, TEXT, Sampling(1.5, seed=seed)) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    "bad", [{"temperature": -1}, {"temperature": float("nan")}, {"top_p": 0}, {"top_k": 1.5}, {"tokens": -1}]
)
def test_a_bad_sampling_setting_is_named(bad):
    with pytest.raises(attnlab.LabError, match=f"{next(iter(bad))} must be"):
        attnlab.load("shakespeare").generate("To be", **bad)


def test_the_cache_saves_arithmetic_and_changes_nothing(en_de):
    saving = CacheSaving.of(en_de, en_de.trace(TEXT), 12)
    assert saving.largest_difference < 1e-3
    assert (saving.flops[0, 1:] < saving.flops[1, 1:]).all()
