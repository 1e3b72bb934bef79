"""Each part against an independent oracle, and the calculator against real networks."""

import math

import pytest
import torch
from torch.nn import functional
from transformers.models.bloom.modeling_bloom import build_alibi_tensor
from transformers.models.llama import modeling_llama as llama

import attnlab
from attnlab.analysis.cost import cache_bytes, forward_flops
from attnlab.config import ModelConfig
from attnlab.experiments import layer_costs
from attnlab.model.attention import explicit_attention
from attnlab.model.baselines.convolutional import GatedConvolution
from attnlab.model.counting import parameter_count
from attnlab.model.probe import NO_PROBE, Probe
from attnlab.model.variants import patterns, scoring
from attnlab.model.variants.banded import banded_attention
from attnlab.model.variants.positions import alibi
from attnlab.recipes import load_recipe
from attnlab.saved.metrics import read_rows
from attnlab.saved.run import Run
from attnlab.topics.cost import paths
from attnlab.topics.cost.counted import Counted
from attnlab.training.learner import Learner
from support import SMALL_RUN, VARIANTS, cli, last_weights, named, random_model, sets

close = torch.testing.assert_close
EVERYTHING = torch.ones(1, 1, 1, 7, dtype=torch.bool)


def drawn(*shape):
    return torch.randn(*shape, generator=torch.Generator().manual_seed(sum(shape)))


def test_the_modern_parts_together_are_llama():
    parts = {"connection": "pre-norm", "norm": "rms", "positions": "rope", "feed_forward": "swiglu"}
    ours = random_model(architecture="decoder-only", heads=4, kv_heads=2, **parts)
    sizes = {
        "vocab_size": 13,
        "hidden_size": 16,
        "intermediate_size": 24,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
    }
    theirs = llama.LlamaModel(
        llama.LlamaConfig(**sizes, num_key_value_heads=2, rms_norm_eps=1e-5, attention_bias=True, mlp_bias=True)
    )
    theirs.norm = ours.decoder_norm
    for layer, own in zip(theirs.layers, ours.decoder, strict=True):
        attention, block, mlp = own.self_attention.sublayer, own.feed_forward.sublayer, layer.mlp
        for name in "qkvo":
            setattr(layer.self_attn, f"{name}_proj", getattr(attention, f"w_{name}"))
        mlp.gate_proj, mlp.up_proj, mlp.down_proj = block.w_1, block.w_3, block.w_2
        layer.input_layernorm.weight, layer.post_attention_layernorm.weight = (
            own.self_attention.norm.weight,
            own.feed_forward.norm.weight,
        )
    whole = theirs(inputs_embeds=4 * ours.embedding(torch.tensor([[5, 6, 2, 7, 8, 9]]))).last_hidden_state
    close(
        ours(torch.tensor([[5, 6, 3]]), torch.tensor([[2, 7, 8, 9]])), ours.logits(whole[:, 2:]), atol=1e-5, rtol=1e-4
    )


@pytest.mark.parametrize("heads", [1, 4, 6, 12])
def test_alibi_is_blooms_up_to_a_constant_in_each_row(heads):
    q, causal = torch.zeros(1, heads, 7, 2), torch.full((7, 7), -torch.inf).triu(1)
    close(
        (alibi(q, q)[0] + causal).softmax(-1),
        (build_alibi_tensor(torch.ones(1, 7), heads, torch.float32) + causal).softmax(-1),
    )


def test_the_learned_scores_pair_by_pair():
    q, k, bilinear, additive = drawn(1, 2, 40, 3), drawn(1, 2, 7, 3), scoring.Bilinear(2, 3), scoring.Additive(2, 3)
    bilinear.w.data, additive.w.data = drawn(2, 3, 3), drawn(2, 1, 3)
    for head, query, key in ((0, 0, 0), (1, 35, 4)):
        a, b = q[0, head, query], k[0, head, key]
        close(bilinear(q, k, NO_PROBE)[0, head, query, key], functional.bilinear(a, b, bilinear.w[head][None])[0])
        close(additive(q, k, NO_PROBE)[0, head, query, key], (additive.w[head, 0] * (a + b).tanh()).sum())


def test_causal_linear_attention_is_a_recurrence():
    q, k, v = drawn(3, 1, 1, 7, 4)
    found = scoring.LinearAttention()(q, k, v, torch.ones(1, 1, 7, 7).tril().bool(), NO_PROBE)[0, 0]
    state, total = torch.zeros(4, 4), torch.zeros(4)
    for at in range(7):
        query, key = functional.elu(q[0, 0, at]) + 1, functional.elu(k[0, 0, at]) + 1
        state, total = state + key.outer(v[0, 0, at]), total + key
        close(found[at], query @ state / (query @ total))


def test_patterns_by_hand():
    assert patterns.sliding_window(EVERYTHING, 7, 2)[0, 0, 3].tolist() == [0, 0, 1, 1, 1, 0, 0]
    assert patterns.strided(EVERYTHING, 1, 3)[0, 0, 0].tolist() == [1, 0, 0, 1, 1, 1, 1]


@pytest.mark.parametrize("window", [1, 2, 3, 7, 9])
def test_the_banded_window_equals_the_masked_one(window):
    q, k, v = drawn(3, 2, 2, 7, 4)
    close(
        banded_attention(q, k, v, window, 0.5),
        explicit_attention(q, k, v, patterns.sliding_window(EVERYTHING, 7, window), 0.5),
    )


def test_experts_and_gelu_token_by_token():
    x, block = drawn(2, 3, 16), random_model(feed_forward="experts").encoder[0].feed_forward.sublayer
    for token, found in zip(x.flatten(0, 1), block(x, NO_PROBE).flatten(0, 1), strict=True):
        best, chosen = block.router(token).topk(2)
        close(
            found,
            sum(share * block.experts[at](token, NO_PROBE) for share, at in zip(best.softmax(0), chosen, strict=True)),
        )
    for name in ("gelu", "geglu"):
        block = random_model(feed_forward=name).encoder[0].feed_forward.sublayer
        hidden = block.w_1(x) * (1 + torch.erf(block.w_1(x) / math.sqrt(2))) / 2
        close(block(x, NO_PROBE), block.w_2(hidden * (block.w_3(x) if name == "geglu" else 1)))


def test_the_gated_convolution_is_conv1d():
    layer, x = GatedConvolution(4), drawn(2, 9, 4)
    close(layer(x), functional.glu(functional.conv1d(x.mT, layer.w.weight.view(8, 3, 4).mT, layer.w.bias).mT))


@pytest.mark.parametrize("cell", ["lstm", "gru"])
def test_the_recurrent_encoder_is_pytorchs_bidirectional_one_on_packed_sequences(cell):
    model, source = random_model(architecture=f"{cell}-attention", layers=1), torch.tensor([[5, 6, 7, 3], [8, 3, 0, 0]])
    both = getattr(torch.nn, cell.upper())(16, 12, batch_first=True, bidirectional=True)
    backwards = {f"{name}_reverse": each for name, each in model.leftwards[0].cell.state_dict().items()}
    both.load_state_dict(model.rightwards[0].cell.state_dict() | backwards)
    packed = torch.nn.utils.rnn.pack_padded_sequence(4 * model.embedding(source), [4, 2], batch_first=True)
    expected = torch.nn.utils.rnn.pad_packed_sequence(both(packed)[0], batch_first=True)[0]
    close(model.encode(source).values[:, 0][source > 0], expected[source > 0])


@pytest.mark.slow
@pytest.mark.parametrize("variant", VARIANTS, ids=named)
def test_the_calculator_equals_the_real_network_and_the_flop_counter(variant):
    model = random_model(**variant)
    counted = Counted.of(model.config, 5, 7)
    assert parameter_count(model.config) == counted.parameters == sum(each.numel() for each in model.parameters())
    assert sum(forward_flops(model.config, 5, 7).values()) == counted.flops
    if model.config.is_transformer:
        state = model.encode(torch.full((1, 5), 4))
        model.decode(torch.full((1, 7), 4), state, Probe())
        caches = [
            each
            for layer in state.layers
            for each in ((layer.own, layer.source) if hasattr(layer, "own") else (layer,))
        ]
        assert cache_bytes(model.config, 5, 7) == sum(each.nbytes for cache in caches for each in cache.pair)


@pytest.mark.slow
@pytest.mark.parametrize("variant", VARIANTS[1:], ids=named)
def test_a_variant_trains_is_saved_and_translates_alike_alone_and_in_a_batch(variant, tmp_path):
    parts = {f"model_{key}": value for key, value in variant.items()}
    cli(
        "train",
        *SMALL_RUN,
        *sets(**parts, train_optimizer="muon", train_rate=0.02, train_steps=10),
        "--out",
        tmp_path / "run",
    )
    losses = [row["loss"] for row in read_rows(Run(tmp_path / "run").metrics_path, "validation")]
    model, texts = attnlab.load(tmp_path / "run", "cpu"), ["1 2", "3 4 5 6 7 8 9"]
    assert losses[-1] < losses[0]
    assert model.translate(texts, 2) == [model.translate([each], 2)[0] for each in texts]
    trace = model.trace("1 2 3", "3 2")
    assert trace.kinds == list(model.heads)
    assert all(trace.attention(kind).shape[:2] == model.heads[kind] for kind in trace.kinds)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"heads": 8, "kv_heads": 3}, "multiple of model.kv_heads"),
        (
            {"architecture": "lstm", "positions": "rope"},
            "model.positions=rope does not go with model.architecture=lstm",
        ),
        ({"pattern": "linear", "scoring": "additive"}, "does not go with"),
        ({"task": "continue"}, "does not go with"),
        ({"architecture": "gru", "d_ff": 7}, "must be even"),
    ],
)
def test_parts_that_do_not_fit_together_are_refused(settings, message):
    with pytest.raises(attnlab.LabError, match=message):
        ModelConfig(**settings)


@pytest.mark.parametrize("shape", ["encoder-decoder", "decoder-only"])
def test_a_learned_table_ends_the_search_and_refuses_longer_input(shape, tmp_path):
    cli(
        "train",
        *SMALL_RUN,
        *sets(model_architecture=shape, model_positions="learned", model_max_positions=18, train_steps=1),
        "--out",
        tmp_path / "run",
    )
    model = attnlab.load(tmp_path / "run", "cpu")
    longest = model.network.config.longest_text
    assert len(model.trace("1 " * longest).next_tokens) <= longest + 1
    with pytest.raises(attnlab.LabError, match=f"the limit is {longest}"):
        model.translate(["1 " * (longest + 1)])


def test_a_plain_text_is_learned_resumed_and_continued_past_the_context(tmp_path):
    (tmp_path / "text").write_bytes(b"ab cd\r\n" * 300)
    small = sets(
        model_layers=1,
        model_d_model=16,
        model_d_ff=16,
        model_max_positions=17,
        data_max_tokens=16,
        train_batch_tokens=100,
        train_warmup=2,
        train_rate=0.03,
    )
    for name, steps in (("whole", 40), ("halves", 20)):
        cli(
            "train",
            "shakespeare",
            "--data",
            tmp_path / "text",
            *small,
            *sets(train_steps=steps, train_schedule="paper"),
            "--out",
            tmp_path / name,
        )
    cli("resume", tmp_path / "halves", "--steps", 40)
    torch.testing.assert_close(last_weights(tmp_path / "whole"), last_weights(tmp_path / "halves"), rtol=0, atol=0)
    assert attnlab.load(tmp_path / "whole").generate("ab ", 39, temperature=0) == "ab cd\n" * 6 + "ab cd"


def test_the_shipped_character_model_writes_from_its_seed():
    text = cli("generate", "To be", "--tokens", 40, "--seed", 1).stdout
    assert text == attnlab.load("shakespeare").generate("To be", 40, seed=1) + "\n"
    assert len(text) == 46


def test_modern_is_sized_to_a_corpus_like_custom(tmp_path):
    (tmp_path / "pairs.tsv").write_text("".join(f"dog {at}\tHund {at}\n" for at in range(50)), encoding="utf-8")
    cli("train", "modern", "--data", tmp_path / "pairs.tsv", *sets(train_steps=2), "--out", tmp_path / "run")
    config = attnlab.load(tmp_path / "run").network.config
    assert (config.d_model, config.departures()) == (64, load_recipe("modern").model.departures())
    assert config.departures() == ["positions", "connection", "norm", "feed_forward", "kv_heads"]


def test_measured_memory_is_quadratic_only_for_explicit_attention_and_what_does_not_fit_is_skipped():
    cpu = torch.device("cpu")
    for kind in layer_costs.KINDS:
        found = layer_costs.growth(kind, [512, 1024], cpu, 2**33)
        assert found.slope(found.memory) == pytest.approx(2 if kind == "explicit" else 1, abs=0.15), kind
    found = layer_costs.growth("explicit", [256, 512, 2**20], cpu, 2**30)
    assert found.lengths == [256, 512]
    assert found.skipped[:2] == (2**20, "memory")
    assert found.memory[1] > 4 * 4 * 512**2


def test_the_gradient_fades_with_distance_except_through_attention():
    fading = {kind: (each := paths.gradient_by_distance(kind, 16))[-1] / each[0] for kind in paths.KINDS}
    assert fading["attention"] > 0.5
    assert 0 < fading["recurrent"] < 0.05
    assert 0 < fading["convolutional"] < 0.05


def test_without_learn_end_a_model_is_never_taught_to_stop():
    for learn_end, scored in ((True, [5, 6, 3]), (False, [5, 6])):
        config = load_recipe("shakespeare").changed({"train.learn_end": learn_end, "model.layers": 1})
        batch = Learner(config, torch.device("cpu")).rank_batch([([], [5, 6])]).parts[0].batch
        assert batch.expected.flatten()[batch.real].tolist() == scored
