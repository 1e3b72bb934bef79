"""The loss, the schedule, the optimizers and one update, each against an oracle."""

import pytest
import torch
from torch.nn import functional

from attnlab.config import BOS, EOS, PAD, UNK
from attnlab.data.batching import Batch
from attnlab.model.attention import explicit_attention
from attnlab.model.probe import Probe
from attnlab.model.transformer import Transformer
from attnlab.recipes import load_recipe
from attnlab.training import sharpness
from attnlab.training.fast.chunked_loss import chunked_loss
from attnlab.training.fast.muon import Muon
from attnlab.training.fast.pooled_dropout import PooledDropout
from attnlab.training.fast.prefetch import prefetched
from attnlab.training.fast.sampled_loss import sample_pieces
from attnlab.training.fast.short_attention import short_attention
from attnlab.training.learner import Learner
from attnlab.training.loss import disagreement, smoothed_loss
from attnlab.training.objective import Objective
from attnlab.training.schedules import learning_rate
from support import random_model

CPU = torch.device("cpu")
EXAMPLES = [([5, 6, 7], [7, 6, 5]), ([8], [8, 9, 4, 4]), ([4, 9], [9]), ([6, 6, 6, 5], [5, 6]), ([7], [7])]


def randn(*shape, seed=0):
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed))


@pytest.mark.parametrize("smoothing", [0.0, 0.1])
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-5), (torch.bfloat16, 1e-2)])
def test_both_losses_and_their_gradients_equal_pytorchs(smoothing, dtype, tolerance):
    hidden, weight = randn(600, 8).requires_grad_(), randn(30, 8, seed=1).requires_grad_()
    expected = torch.arange(600) % 30
    oracle = functional.cross_entropy(hidden @ weight.T, expected, label_smoothing=smoothing, reduction="sum")
    torch.testing.assert_close(smoothed_loss(hidden @ weight.T, expected, smoothing), oracle)
    ours = chunked_loss(hidden[None], weight, expected, smoothing, 0.0, dtype)
    assert ours.item() == pytest.approx(oracle.item(), rel=tolerance)
    for mine, theirs in zip(*(torch.autograd.grad(loss / 7, [hidden, weight]) for loss in (ours, oracle)), strict=True):
        assert (mine - theirs).norm() / theirs.norm() < tolerance


def assert_same_with_gradients(ours, oracle, inputs):
    torch.testing.assert_close(ours, oracle, atol=1e-4, rtol=1e-4)
    direction = randn(*ours.shape, seed=9)
    gradients = (torch.autograd.grad(each, inputs, direction, retain_graph=True) for each in (ours, oracle))
    torch.testing.assert_close(*gradients, atol=2e-3, rtol=1e-3)


def test_the_loss_of_two_passes_is_r_drops():
    hidden, weight = randn(2, 300, 8).requires_grad_(), randn(30, 8, seed=1).requires_grad_()
    expected, (p, q) = torch.arange(300) % 30, (hidden @ weight.T).log_softmax(-1)
    both_ways = sum(functional.kl_div(*each, reduction="sum", log_target=True) for each in ((p, q), (q, p)))
    torch.testing.assert_close(disagreement(*(hidden @ weight.T)), both_ways)
    fit = sum(functional.cross_entropy(each, expected, label_smoothing=0.1, reduction="sum") for each in (p, q))
    ours = chunked_loss(hidden, weight, expected, 0.1, 5.0, torch.float32)
    assert_same_with_gradients(ours, (fit + 5 * both_ways / 2) / 2, [hidden, weight])


@pytest.mark.parametrize(
    "mask",
    [torch.ones(5, 7).tril(2).bool()[None, None], torch.arange(7) < (1 + torch.arange(40) % 7).view(40, 1, 1, 1)],
)
def test_short_attention_equals_equation_1(mask):
    mask = mask & (torch.arange(7) != 3)
    inputs = [randn(40, *shape, seed=n).requires_grad_() for n, shape in enumerate([(5, 4, 6), (7, 4, 6), (7, 4, 3)])]
    q, k, v = (each.transpose(1, 2) for each in inputs)
    ours = short_attention(q, k, v, mask, 0.3)
    assert "Short" in type(ours.grad_fn).__name__
    assert_same_with_gradients(ours, explicit_attention(q, k, v, mask, 0.3), inputs)


def small(**train):
    settings = {"model.vocab_size": 10, "model.layers": 1, "model.d_model": 16, "model.d_ff": 16, "model.dropout": 0}
    return load_recipe("base").changed(settings | {f"train.{key}": value for key, value in train.items()})


@pytest.mark.slow
@pytest.mark.parametrize("step", [1, 2])
def test_the_loss_for_the_compiler_is_one_graph_and_equals_the_chunked_one(monkeypatch, step):
    compile_ = torch.compile
    monkeypatch.setattr(torch, "compile", lambda f, **options: compile_(f, backend="eager", fullgraph=True, **options))
    model, losses = Transformer(small().model), []
    for compiled in (True, False):
        torch.manual_seed(0)
        train = small(compile=compiled, consistency=3.0, consistency_after=1, token_dropout=0.3).train
        losses.append(Objective(model, train, CPU)(Batch.of(EXAMPLES, CPU), step))
    assert_same_with_gradients(*losses, list(model.parameters()))


def test_token_dropout_hides_its_share_of_words_and_the_second_pass_starts_on_time():
    learner, seen = Learner(small(token_dropout=0.25, consistency=1.0, consistency_after=1, accumulate=1), CPU), []
    learner.model.embedding.register_forward_pre_hook(lambda _module, inputs: seen.append(inputs[0]))
    for step in (1, 2):
        learner.update(learner.rank_batch([([5] * 9, [6] * 9)] * 100), step)
    assert [len(each) for each in seen] == [100, 100, 200, 200]
    source, target = seen[2:]
    assert (source[:, :-1] == UNK).float().mean().item() == pytest.approx(0.25, abs=0.04)
    assert (source[:, -1] == EOS).all()
    assert (target[:, 0] == BOS).all()
    assert not torch.equal(*source.chunk(2))


def test_halved_dropout_is_that_of_a_run_that_had_half_from_the_start():
    def loss(step, dropout, **train):
        learner = Learner(small(token_dropout=dropout, **train).changed({"model.dropout": dropout}), CPU)
        return learner.update(learner.rank_batch(EXAMPLES * 5), step).loss.item()

    assert loss(3, 0.4, halve_dropout_after=3) == loss(3, 0.4) != loss(3, 0.2)
    assert loss(4, 0.4, halve_dropout_after=3) == loss(4, 0.2)


@pytest.mark.parametrize("optimizer", ["adam", "muon"])
def test_a_step_never_reads_a_value_from_its_device(optimizer):
    """Tensors on the meta device have no values, so whatever would make a GPU wait raises there."""
    learner = Learner(small(optimizer=optimizer, clip=1.0, consistency=1.0, token_dropout=0.1), torch.device("meta"))
    update = learner.update(learner.rank_batch(EXAMPLES), 1)
    with pytest.raises(RuntimeError, match="meta"):
        update.loss.item()


def test_prefetching_keeps_the_order_and_passes_an_error_on_in_its_turn():
    items = prefetched(6 // each for each in (1, 2, 0))
    assert (next(items), next(items)) == (6, 3)
    with pytest.raises(ZeroDivisionError):
        next(items)
    assert list(prefetched(iter(range(50)))) == list(range(50))


def test_equation_3():
    rates = [learning_rate(step, load_recipe("base")) for step in (1, 4000, 16_000)]
    assert rates == pytest.approx([1.7469e-7, 6.9877e-4, 3.4939e-4], rel=1e-4)
    assert learning_rate(1, load_recipe("base").changed({"train.warmup": 0})) == pytest.approx(512**-0.5)


def test_the_linear_schedule_and_its_second_leg():
    settings = {"train.steps": 10, "train.warmup": 2, "train.rate": 1.0, "train.decay_share": 0.5}
    short = load_recipe("reverse").changed(settings)
    leg = pytest.approx([0.5, 1, 1, 1, 1, 1, 0.8, 0.6, 0.4, 0.2])
    assert [learning_rate(step, short) for step in range(1, 11)] == leg
    longer = short.changed({"train.steps": 20, "train.earlier_ends": [10]})
    assert [learning_rate(step, longer) for step in range(1, 11)] == leg
    assert [learning_rate(step, longer) for step in range(11, 21)] == leg


def test_muon_follows_pytorchs():
    start = [randn(*shape, seed=seed) for seed, shape in enumerate([(16, 16), (16, 16), (32, 8), (8, 32)])]
    ours, theirs = ([each.clone().requires_grad_() for each in start] for _ in range(2))
    muon, pytorchs = Muon(ours, 0.1, torch.float32), torch.optim.Muon(theirs, 0.01, 0.1, adjust_lr_fn="match_rms_adamw")
    for step in range(4):
        for index, (mine, oracle) in enumerate(zip(ours, theirs, strict=True)):
            mine.grad = randn(*mine.shape, seed=10 * step + index + 99)
            oracle.grad = mine.grad.clone()
        muon.step(0.01)
        pytorchs.step()
    for mine, oracle, before in zip(ours, theirs, start, strict=True):
        assert (mine - oracle).norm() / (oracle - before).norm() < 0.04  # the oracle works in bfloat16


def test_pooled_dropout_drops_its_share_keeps_the_mean_and_varies():
    dropout, ones = PooledDropout(0.25, seed=0), torch.ones(300, 300)
    first = dropout(ones)
    assert (first == 0).float().mean().item() == pytest.approx(0.25, abs=0.01)
    assert first.mean().item() == pytest.approx(1, abs=0.02)
    assert not torch.equal(first, dropout(ones))
    assert torch.equal(dropout.eval()(ones), ones)


@pytest.mark.parametrize("accumulate", [1, 2, 9])
def test_updates_equal_a_plain_loop_with_the_papers_adam(accumulate):
    config = small(warmup=50, accumulate=accumulate)
    learner, plain, batch = Learner(config, CPU), Transformer(config.model, seed=1), Batch.of(EXAMPLES, CPU)
    adam = torch.optim.Adam(plain.parameters(), betas=(0.9, 0.98), eps=1e-9)
    for step in range(1, 6):
        adam.zero_grad()
        logits = plain(batch.source, batch.target).flatten(0, 1)
        loss = functional.cross_entropy(logits, batch.expected.flatten(), ignore_index=PAD, label_smoothing=0.1)
        loss.backward()
        norm = torch.cat([each.grad.flatten() for each in plain.parameters()]).norm().item()
        adam.param_groups[0]["lr"] = rate = 16**-0.5 * step * 50**-1.5
        adam.step()
        update = learner.update(learner.rank_batch(EXAMPLES), step)
        assert (update.loss.item(), update.gradient_norm.item(), update.rate) == pytest.approx(
            (loss.item(), norm, rate), rel=1e-3
        )


def test_a_row_that_stands_for_several_pieces_equals_so_many_copies():
    hidden, weight, expected = randn(40, 8).requires_grad_(), randn(6, 8, seed=1).requires_grad_(), torch.arange(40) % 3
    counts = torch.tensor([1, 1, 1, 2, 5, 3])
    logits = hidden @ weight.repeat_interleave(counts, dim=0).T
    oracle = functional.cross_entropy(logits, expected, label_smoothing=0.1, reduction="sum")
    ours = chunked_loss(hidden[None], weight, expected, 0.1, 0.0, torch.float32, counts.float())
    assert_same_with_gradients(ours, oracle, [hidden, weight])


def test_a_sample_of_pieces_holds_the_expected_ones_and_has_the_right_denominator_on_average():
    hidden, weight, expected = randn(20, 8), randn(400, 8, seed=1) / 3, torch.arange(20) * 7
    torch.manual_seed(0)
    samples = [sample_pieces(hidden, weight, expected, 60) for _draw in range(300)]
    for kept, counts in samples:
        assert torch.equal(kept[places := torch.searchsorted(kept, expected)], expected)
        assert (counts[places] == 1).all()
    assert sum(len(kept) for kept, _counts in samples) / 300 == pytest.approx(80, rel=0.1)
    sums = torch.stack([(hidden @ weight[kept].T).exp() @ counts for kept, counts in samples])
    torch.testing.assert_close(sums.mean(dim=0), (hidden @ weight.T).exp().sum(dim=1), rtol=0.05, atol=0)


@pytest.mark.parametrize(
    "variant", [{}, {"kv_heads": 1}, {"architecture": "decoder-only", "positions": "rope"}], ids=str
)
def test_a_saturated_head_is_softened_to_the_limit_and_the_others_are_left_alone(variant):
    model, tokens = random_model(**variant), torch.randint(4, 13, (6, 12), generator=torch.Generator().manual_seed(0))
    batch, w_q = Batch.of([(row, row) for row in tokens.tolist()], CPU), model.decoder[1].self_attention.sublayer.w_q

    def top_weights():
        model(batch.source, batch.target, probe := Probe(["weights"]))
        site = next(each for each in probe.recorded if (each.stack, each.layer, each.kind) == ("decoder", 1, "self"))
        return probe.recorded[site][:, :, sharpness.FEWEST_KEYS - 1 :].amax(dim=3).mean(dim=(0, 2)).tolist()

    with torch.no_grad():
        w_q.weight[:8] *= 400
    before = top_weights()
    for _check in range(80):
        sharpness.soften(model, sharpness.top_weights(model, batch), 0.8, 1)
    after = top_weights()
    assert before[0] > 0.95
    assert 0.7 < after[0] <= 0.8
    assert after[1] == pytest.approx(before[1])


def test_an_update_with_sampled_pieces_and_a_limit_on_sharpness_is_repeatable():
    def weights(**changes):
        settings = {"model.vocab_size": 200, "model.d_model": 16, "model.layers": 1, "train.steps": 100, **changes}
        learner = Learner(load_recipe("reverse").changed(settings), CPU)
        for step in range(1, 6):
            learner.update(learner.rank_batch([([5, 6, 7, 8, 9], [9, 8, 7, 6, 5, 4])]), step)
        return torch.cat([each.flatten() for each in learner.model.parameters()])

    for change in ({"train.sampled_pieces": 20}, {"train.top_weight_limit": 0.1}, {"train.layer_weight_limit": 0.1}):
        assert torch.equal(weights(**change), weights(**change))
        assert not torch.equal(weights(**change), weights())
