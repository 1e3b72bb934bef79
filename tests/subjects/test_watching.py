"""`attnlab.watch`, on attention as people write it. The oracle is Equation 1 on each model's own projections."""

import math

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional as F

import attnlab
from addresses import shown
from attnlab import LabError, Site, Trace
from attnlab.data.uploads import store_upload
from attnlab.views.blocks import Finding, Html

B, H, T, D = 3, 2, 5, 8
LATER = torch.ones(T, T).triu(1).bool()


def fused(q, k, v):
    return F.scaled_dot_product_attention(q, k, v, is_causal=True)


def nano(q, k, v):
    scores = ((q @ k.transpose(-2, -1)) * (1.0 / math.sqrt(D))).masked_fill(LATER, float("-inf"))
    return F.dropout(F.softmax(scores, dim=-1), 0.5) @ v


def one_by_one(q, k, v):
    return torch.stack([nano(q[:, at], k[:, at], v[:, at]) for at in range(H)], dim=1)


def folded(q, k, v):
    q, k, v = (each.reshape(B * H, T, D) for each in (q, k, v))
    scores = torch.bmm(q * D**-0.5, k.transpose(1, 2)) + LATER * -1e9
    return torch.bmm(nn.Softmax(dim=2)(scores), v).view(B, H, T, D)


def heads_last(q, k, v):
    scores = torch.einsum("bhid,bhjd->ijbh", q, k)
    scores /= torch.sqrt(torch.tensor(float(D)))
    return torch.einsum("ijbh,bhjd->bhid", scores.masked_fill_(LATER[..., None, None], -1e4).softmax(1), v)


def keys_first(q, k, v):
    return torch.where(LATER.T, -torch.inf, k @ q.mT / D**0.5).softmax(dim=-2).mT @ v


def own_softmax(q, k, v):
    scores = (torch.einsum("...qd,...kd->...qk", [q, k]) / D**0.5).masked_fill(LATER, -torch.inf)
    raised = torch.exp(scores - scores.max(dim=-1, keepdim=True).values)
    return torch.matmul(raised / raised.sum(dim=-1, keepdim=True), v)


class Stack(nn.Module):
    def __init__(self, attend, gain=1.0):
        super().__init__()
        torch.manual_seed(0)
        self.embed, self.attend, self.seen = nn.Embedding(9, H * D), attend, []
        self.layers = nn.ModuleList(nn.Linear(H * D, 3 * H * D) for _ in range(2))
        self.layers[0].weight.data *= gain

    def forward(self, ids):
        x, self.seen = self.embed(ids) * 2, []
        for layer in self.layers:
            self.seen.append(vectors := layer(x).view(B, T, 3, H, D).permute(2, 0, 3, 1, 4))
            x = F.layer_norm(x + self.attend(*vectors).transpose(1, 2).flatten(2), [H * D])
        return x


IDS = torch.arange(B * T).view(B, T) % 9


@pytest.mark.parametrize("attend", [fused, nano, one_by_one, folded, heads_last, keys_first, own_softmax])
def test_every_way_of_writing_it_gives_equation_1(attend):
    model = Stack(attend)
    trace = attnlab.watch(model, IDS, tokens=list("ab de"))
    assert (trace.kinds, trace.notes, trace.target_tokens, model.training) == (["decoder"], (), list("ab de"), True)
    for layer, (q, k, v) in enumerate(each[:, 0] for each in model.seen):
        weights = (q @ k.mT / D**0.5).masked_fill(LATER, -torch.inf).softmax(-1)
        for name, expected in {"weights": weights, "q": q, "k": k, "v": v, "mask": ~LATER[None]}.items():
            np.testing.assert_allclose(trace[Site("decoder", layer, "self", name)], expected, atol=1e-5)
    assert not any(site.name == "bias" for site in trace.arrays)


@pytest.mark.parametrize(
    ("model", "said"),
    [
        (Stack(lambda q, k, v: (q @ k.mT).softmax(-1) @ v), "not scaled by 1/√d_k"),
        (Stack(lambda q, k, v: F.scaled_dot_product_attention(q, k, v, scale=0.25)), "multiplied by 0.25"),
        (Stack(lambda q, k, v: (q @ k.mT / D**0.5).softmax(-2) @ v), "wrong axis"),
        (Stack(lambda q, k, v: (q @ k.mT / D**0.5).softmax(1) @ v), "wrong axis"),
        (Stack(fused, gain=30), "Saturated heads: 2 of 4"),
    ],
)
def test_the_usual_bugs_are_named(model, said):
    assert said in attnlab.watch(model, IDS).notes[0]


@pytest.mark.parametrize("batch_first", [True, False])
def test_pytorchs_transformer_even_on_one_tensor_twice(batch_first):
    torch.manual_seed(0)
    model, x = nn.Transformer(16, 4, 2, 3, 32, batch_first=batch_first, norm_first=False), torch.randn(T, T, 16)
    padding = torch.arange(T).expand(T, T) >= 4
    before = {name: each.clone() for name, each in model.state_dict().items()}
    trace = attnlab.watch(model, x, x, tgt_mask=LATER, src_key_padding_mask=padding)
    assert [len(trace.attention(kind)) for kind in trace.kinds] == [2, 3, 3]
    assert all(torch.equal(each, before[name]) for name, each in model.state_dict().items())
    first = model.eval().encoder.layers[0].self_attn
    expected = first(x, x, x, key_padding_mask=padding, average_attn_weights=False)[1][0]
    np.testing.assert_allclose(trace.attention("encoder")[0], expected.detach(), atol=1e-5)
    assert "no causal mask" in attnlab.watch(model, x, x).notes[0]


def test_grouped_keys_a_bias_and_another_sequence():
    q, k, v, bias = torch.randn(2, 4, T, D), torch.randn(2, 2, T, D), torch.eye(T).expand(2, 2, T, T), torch.randn(T, T)
    trace = attnlab.watch(F.scaled_dot_product_attention, q, k, v, bias, enable_gqa=True)
    np.testing.assert_allclose(
        trace.attention("encoder")[0], F.scaled_dot_product_attention(q, k, v, bias, enable_gqa=True)[0], atol=1e-5
    )
    np.testing.assert_allclose(trace[Site("encoder", 0, "self", "bias")][1], bias)
    attention, x, memory = (
        nn.MultiheadAttention(8, 2, kdim=6, vdim=6, add_bias_kv=True),
        torch.randn(T, 8),
        torch.randn(T, 6),
    )
    expected = attention(x, memory, memory, average_attn_weights=False)[1][..., :T].detach()
    np.testing.assert_allclose(attnlab.watch(attention, x, memory, memory).attention("cross")[0], expected, atol=1e-5)


def test_the_labs_own_module_gives_its_own_trace_and_gradients():
    model = attnlab.load("en-de", "cpu")
    own = model.trace("A dog runs.")
    ids = torch.tensor([own.source_ids]), torch.tensor([own.target_ids])
    watched = attnlab.watch(model.module, *ids)
    for kind in own.kinds:
        np.testing.assert_allclose(watched.attention(kind), own.attention(kind), atol=1e-5)
    model.module(*ids).sum().backward()
    assert model.module.embedding.weight.grad.any()
    assert model.trace("A dog runs.").target == own.target


def test_what_is_not_attention_is_refused():
    table = nn.Parameter(torch.randn(4, 4))
    for model in (nn.Sequential(nn.Linear(4, 4), nn.Softmax(-1)), lambda x: (x @ table.T).softmax(-1) @ table):
        with pytest.raises(LabError, match="No attention"):
            attnlab.watch(model, torch.randn(2, 3, 4))
    with pytest.raises(LabError, match="2 labels, but the attention has 5"):
        attnlab.watch(Stack(fused), IDS, tokens=["a", "b"])


def test_plain_weights_in_bertvizs_shape():
    layers = tuple(torch.rand(1, H, T, T, requires_grad=True).softmax(-1) for _ in range(3))
    assert Trace.from_weights(layers, "a b c d e").attention("encoder").shape == (3, H, T, T)
    assert Trace.from_weights(np.eye(3), "abc").kinds == ["decoder"]
    assert Trace.from_weights(np.ones((2, 3)) / 3, "ab", "xyz").source_tokens == list("xyz")
    for wrong, said in ((np.full((2, 2), 3), "the scores"), ("text", "shape"), ({"self": np.eye(2)}, "no 'self'")):
        with pytest.raises(LabError, match=said):
            Trace.from_weights(wrong)


@pytest.mark.parametrize("view", ["grid", "inside", "bertviz"])
def test_heads_opens_a_saved_one(tmp_path, view):
    trace = attnlab.watch(
        nn.Transformer(8, 2, 1, 1, 8),
        torch.randn(3, 8),
        torch.randn(2, 8),
        tokens=["<b>", "b"],
        source_tokens=list("xyz"),
    )
    trace.save(tmp_path / "mine.npz")
    assert set(attnlab.load_trace(tmp_path / "mine.npz").arrays) == set(trace.arrays)
    upload = store_upload([("mine.npz", (tmp_path / "mine.npz").read_bytes())])
    assert "&lt;b&gt;" in shown(Html, "heads", trace=upload, view=view)[0].html
    assert len(shown(Finding, "heads", trace=upload, view=view)) == (view != "bertviz")
