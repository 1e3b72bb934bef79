"""The NumPy formulas that views use, against the PyTorch code that the models run."""

import numpy as np
import pytest
import torch

from attnlab import equations
from attnlab.model.attention import explicit_attention
from attnlab.model.positions import sinusoids
from attnlab.topics.by_hand.compute import work
from attnlab.topics.positions.compute import encoding
from attnlab.topics.schedule.figures import loss_at, smoothed_target
from attnlab.training.loss import smoothed_loss


@pytest.mark.parametrize("seed", range(5))
def test_the_small_formulas_equal_pytorchs(seed):
    tensor = torch.tensor(x := np.random.default_rng(seed).normal(0, 10.0**seed, (5, 7)))
    np.testing.assert_allclose(equations.softmax(x), tensor.softmax(-1), atol=1e-12)
    np.testing.assert_allclose(equations.log_softmax(x), tensor.log_softmax(-1), atol=1e-9)
    np.testing.assert_allclose(equations.standardised(x, 1), torch.layer_norm(tensor, [7]))
    np.testing.assert_allclose(
        equations.standardised(x, 0), torch.nn.functional.batch_norm(tensor, None, None, training=True)
    )
    assert equations.largest(x[0], 3) == tensor[0].topk(3).indices.tolist()
    assert equations.largest(x[0], 99) == tensor[0].argsort(descending=True).tolist()


@pytest.mark.parametrize("causal", [False, True])
def test_attention_by_hand_equals_the_models(causal):
    x, *matrices = np.random.default_rng(0).normal(size=(4, 3, 3))
    q, k, v = (torch.tensor(x @ each)[None, None] for each in matrices)
    mask = torch.ones(3, 3, dtype=torch.bool).tril(0 if causal else 3)
    expected = explicit_attention(q, k, v, mask, 3**-0.5)[0, 0]
    np.testing.assert_allclose(work(x, *matrices, causal=causal).steps["output"], expected)


@pytest.mark.parametrize(("d_model", "base"), [(8, 10), (512, 10_000)])
def test_the_drawn_encoding_equals_the_models(d_model, base):
    np.testing.assert_allclose(encoding(200, d_model, base), sinusoids(torch.arange(200), d_model, base), atol=3e-5)


def test_the_drawn_loss_equals_the_trainers():
    logits = torch.tensor(smoothed_target(0.3)).log()[None]
    assert loss_at(smoothed_target(0.3)[0], 0.1) == pytest.approx(float(smoothed_loss(logits, torch.tensor([0]), 0.1)))
