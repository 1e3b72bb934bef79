"""The mathematics and the interventions behind the pages on scaling, positions, masks, residuals and smoothing."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from addresses import BLOCKS
from attnlab.analysis import interventions
from attnlab.analysis.predictions import Predictions
from attnlab.config import BOS, EOS
from attnlab.data.tokenizer import Tokenizer
from attnlab.figures.architecture import SITES
from attnlab.subjects.translator import Translator
from attnlab.topics.masks.compute import FutureChange, masked_batch
from attnlab.topics.positions import compute as positions
from attnlab.topics.residuals.depth import through_untrained_layers
from attnlab.topics.scaling.compute import measure, saturation_by_width
from attnlab.topics.schedule.figures import loss_at, smoothed_target
from support import random_model

TEXT = "The girl has read the red book."


def test_the_spread_of_scores_is_as_predicted_and_the_measured_slopes_agree_with_the_formula():
    for d_k, (scaled, unscaled) in saturation_by_width().items():
        assert scaled.scores.std() == pytest.approx(1, rel=0.08)
        assert unscaled.scores.std() == pytest.approx(d_k**0.5, rel=0.08)
        assert max(scaled.jacobian_error, unscaled.jacobian_error) < 1e-8


def test_the_gradient_at_q_is_autograds():
    q, k, v = (torch.randn(*shape, generator=torch.Generator().manual_seed(1)) for shape in ([9, 8], [9, 5, 8], [9, 5]))
    found = measure(q.numpy(), k.numpy(), v.numpy(), 0.5)
    (((k @ q.requires_grad_()[:, :, None])[:, :, 0] * 0.5).softmax(dim=1) * v).sum().backward()
    np.testing.assert_allclose(found.gradient, q.grad.norm(dim=1), atol=1e-5)


def test_without_the_factor_the_mean_gradient_grows_while_most_rows_die():
    scaled, unscaled = saturation_by_width()[64]
    assert unscaled.gradient.mean() > 2 * scaled.gradient.mean()
    scaled, unscaled = saturation_by_width()[1024]
    assert unscaled.gradient.mean() > 2 * scaled.gradient.mean()
    assert np.median(unscaled.gradient) < 0.1 * np.median(scaled.gradient)
    assert unscaled.dead_share > 0.5
    assert scaled.dead_share == 0
    assert unscaled.entropy < 0.2
    assert scaled.entropy > 2.5


@pytest.mark.parametrize(
    ("intervene", "built_that_way"),
    [
        (lambda model: interventions.with_temperature(model, 1), {"scoring": "dot"}),
        (lambda model: interventions.with_temperature(model, 8**0.5), {}),
        (lambda model: interventions.without_positions(model, ("encoder", "decoder")), {"positions": "none"}),
        (interventions.without_causal_mask, {"decoder_mask": "none"}),
    ],
)
def test_an_intervention_equals_a_model_built_that_way_and_leaves_the_original(intervene, built_that_way):
    tokenizer = Tokenizer.train(["abc def gh"], 13)
    model, built = (Translator("", random_model(**parts), tokenizer) for parts in ({}, built_that_way))
    before = model.trace("abc de", "fed").attention("cross")
    traces = [each.trace("abc de", "fed").attention("cross") for each in (intervene(model), built)]
    np.testing.assert_allclose(*traces, atol=1e-5)
    assert np.allclose(traces[0], before, atol=1e-4) == (not built_that_way)
    assert intervene(model).translate(["abc de"]) == built.translate(["abc de"])
    assert np.array_equal(model.trace("abc de", "fed").attention("cross"), before)


def test_without_residuals_a_layer_passes_on_only_its_output(en_de):
    trace = interventions.without_residuals(en_de, "decoder", 1).trace(TEXT, "Das Buch.", record=["output", "residual"])
    sums = {site: array for site, array in trace.arrays.items() if site.name == "residual"}
    outputs = {
        (site.stack, site.layer, site.kind): array for site, array in trace.arrays.items() if site.name == "output"
    }
    for site, array in sums.items():
        cut = (site.stack, site.layer) == ("decoder", 1)
        assert np.array_equal(array, outputs[site.stack, site.layer, site.kind]) == cut


def test_untrained_layers_without_residuals_make_tokens_alike_sooner():
    kept, lost = (through_untrained_layers(each).difference() for each in ("post-norm", "no-residual"))
    assert kept[0] == lost[0]
    assert kept[2] > 0.2
    assert lost[2] < 0.01
    assert kept[-1] > 1000 * lost[-1]


@given(st.integers(1, 32), st.sampled_from([8, 64, 512]), st.sampled_from([10, 10_000]))
def test_one_rotation_shifts_every_position(k, d_model, base):
    matrix, table = positions.shift_matrix(k, d_model, base), positions.encoding(200 + k, d_model, base)
    np.testing.assert_allclose(matrix @ matrix.T, np.eye(d_model), atol=1e-12)
    np.testing.assert_allclose(table[:200] @ matrix.T, table[k:], atol=1e-4)
    assert 0 < positions.shift_errors(k, 200, d_model, base).max() < 1e-4
    assert np.ptp(positions.cosines(table, table).diagonal(k)) < 1e-4


def test_without_positions_the_dog_and_the_man_are_interchangeable(en_de):
    sentences = "The dog bites the man.", "The man bites the dog."
    seeing = positions.TwoOrders.of(en_de, *sentences, 60)
    blind = positions.TwoOrders.of(interventions.without_positions(en_de, ("encoder",)), *sentences, 60)
    assert seeing.same_pieces
    assert seeing.translations[0] != seeing.translations[1]
    assert seeing.loosest_match < 0.99
    assert blind.translations[0] == blind.translations[1]
    assert blind.loosest_match == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("mask", ["padding", "causal", "combined"])
def test_a_mask_on_a_real_batch_hides_the_right_cells_and_changes_no_real_token(en_de, mask):
    short = en_de.trace("Hi.")
    row, longer = masked_batch(en_de, [short, en_de.trace(TEXT)], mask, layer=1, head=2)
    size, real = len(row.labels), len(row.labels) - row.padding
    assert row.padding > 0
    assert longer.padding == 0
    padding, causal = np.tile(np.arange(size) < real, (size, 1)), np.tri(size, dtype=bool)
    assert np.array_equal(row.mask, {"padding": padding, "causal": causal, "combined": padding & causal}[mask])
    np.testing.assert_allclose(
        row.weights, torch.tensor(np.where(row.mask, row.scores, -np.inf)).softmax(-1), atol=1e-5
    )
    alone = short.attention("encoder" if mask == "padding" else "decoder")[1, 2]
    np.testing.assert_allclose(row.weights[:real, :real], alone, atol=1e-4)


def test_teacher_forcing_in_one_pass_equals_one_pass_for_each_position(en_de):
    forced = Predictions.of(en_de.trace(TEXT, "Sie las es.", record=["logits"]))
    source, target = (
        torch.tensor([[*en_de.tokenizer.encode(TEXT), EOS]]),
        [BOS, *en_de.tokenizer.encode("Sie las es."), EOS],
    )
    for at, loss in enumerate(forced.losses):
        last = en_de.network(source, torch.tensor([target[: at + 1]]))[0, -1]
        assert loss == pytest.approx(
            torch.nn.functional.cross_entropy(last, torch.tensor(target[at + 1])).item(), abs=1e-3
        )
    assert forced.reads[1:] == forced.expected[:-1]


@pytest.mark.parametrize("word", ["Auto", "Donaudampfschiff", ""])
def test_a_later_word_reaches_earlier_positions_only_without_the_mask(en_de, word):
    change = FutureChange.of(en_de, TEXT, "Sie hat das Buch gelesen.", f"Sie hat das {word} gelesen.", 512)
    assert change.first_changed == 4
    assert change.masked[:4].max() < 1e-5 < change.masked[4]
    assert change.unmasked[:4].max() > 0.01


@pytest.mark.parametrize("smoothing", [0.1, 0.3])
def test_the_smoothed_loss_is_lowest_at_the_target_where_it_is_the_targets_entropy(smoothing):
    target = np.array(smoothed_target(smoothing))
    assert target.sum() == pytest.approx(1)
    assert loss_at(target[0], smoothing) == pytest.approx(-(target * np.log(target)).sum())
    assert loss_at(target[0], smoothing) < min(loss_at(target[0] + step, smoothing) for step in (-0.01, 0.01))


def test_the_blocks_of_figure_1_add_up_to_the_model_and_each_has_its_tensor(en_de):
    trace = en_de.trace(TEXT, record=SITES)
    layer = sum(block.parameters(en_de.parts) for block in BLOCKS.values() if block.kind)
    total = trace.layers * layer + BLOCKS["encoder-embedding"].parameters(en_de.parts)
    assert total == sum(each.numel() for each in en_de.network.parameters())
    assert len(BLOCKS) == 18
    assert all(each.site(0) in trace.arrays for each in BLOCKS.values() if each.role != "tokens")
