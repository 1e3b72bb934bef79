"""The four laws that every model obeys."""

import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional

from attnlab.config import PAD
from attnlab.model.probe import Probe
from support import random_model

causal_models = st.builds(
    random_model,
    scoring=st.sampled_from(["scaled-dot", "dot"]),
    positions=st.sampled_from(["sinusoidal", "none"]),
    connection=st.sampled_from(["post-norm", "pre-norm", "no-residual"]),
    seed=st.integers(0, 1000),
    layers=st.integers(1, 3),
    d_model=st.integers(4, 17),
    heads=st.integers(1, 3),
    d_k=st.integers(1, 6),
    d_v=st.integers(1, 6),
)
# A model built without the causal mask is exempt from the two laws about the future.
models = causal_models | st.builds(random_model, seed=st.integers(0, 1000), decoder_mask=st.just("none"))
sentences = st.lists(st.integers(4, 12), min_size=2, max_size=9).map(lambda ids: torch.tensor([ids]))
paths = st.sampled_from([(), ("weights",)]).map(Probe)


def assert_close(first, second):
    torch.testing.assert_close(first, second, atol=1e-4, rtol=1e-4)


@given(models, sentences, sentences)
def test_recorded_equals_fused(model, source, target):
    assert_close(model(source, target, Probe(["weights"])), model(source, target))


@given(causal_models, sentences, sentences, st.integers(1, 3), paths)
def test_cached_equals_uncached(model, source, target, at_once, probe):
    state = model.encode(source, probe)
    steps = [model.logits(model.decode(part, state, probe)) for part in target.split(at_once, dim=1)]
    assert_close(torch.cat(steps, dim=1), model(source, target))


@given(causal_models, sentences, sentences, paths)
def test_the_future_does_not_leak(model, source, target, probe):
    changed = target.clone()
    changed[0, -1] = 4 if target[0, -1] != 4 else 5
    before, after = model(source, target, probe), model(source, changed, probe)
    assert torch.equal(before[:, :-1], after[:, :-1])
    assert model.config.connection == "no-residual" or not torch.equal(before[:, -1], after[:, -1])


@given(models, sentences, sentences, st.integers(1, 40), paths)
def test_padding_changes_nothing(model, source, target, extra, probe):
    def beside_a_longer_one(ids):
        return torch.cat([functional.pad(ids, (0, extra), value=value) for value in (PAD, 7)])

    batched = model(beside_a_longer_one(source), beside_a_longer_one(target), probe)
    assert_close(batched[:1, : target.size(1)], model(source, target))
