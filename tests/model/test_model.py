import math

import pytest
import torch
from torch import nn

from attnlab.config import PAD, ModelConfig
from attnlab.errors import LabError
from attnlab.model.attention import explicit_attention, fused_attention
from attnlab.model.counting import parameter_count
from attnlab.model.positions import sinusoids
from attnlab.model.probe import Probe
from attnlab.model.transformer import Transformer
from attnlab.recipes import load_recipe
from attnlab.trace import SITE_NAMES, Site
from support import random_model

SOURCE = torch.tensor([[5, 6, 7, 8, 3], [9, 4, 3, PAD, PAD]])
TARGET = torch.tensor([[2, 8, 7, 6], [2, 4, PAD, PAD]])


def paper_positions(length, d_model):
    def value(position, index):
        angle = position / 10000 ** (2 * (index // 2) / d_model)
        return math.cos(angle) if index % 2 else math.sin(angle)

    return torch.tensor([[value(position, index) for index in range(d_model)] for position in range(length)])


def under_pytorch_names(layer):
    """Our layer's own parameters, so that gradients through PyTorch's layer reach them."""
    named = {}
    for number, (name, block) in enumerate(layer.named_children(), 1):
        inner = block.sublayer
        for part in ("weight", "bias"):
            named[f"norm{number}.{part}"] = getattr(block.norm, part)
            if name == "feed_forward":
                named |= {f"linear1.{part}": getattr(inner.w_1, part), f"linear2.{part}": getattr(inner.w_2, part)}
            else:
                theirs = "self_attn" if name == "self_attention" else "multihead_attn"
                joined = [getattr(each, part) for each in (inner.w_q, inner.w_k, inner.w_v)]
                named[f"{theirs}.in_proj_{part}"] = torch.cat(joined)
                named[f"{theirs}.out_proj.{part}"] = getattr(inner.w_o, part)
    return named


def pytorch_logits(model, source, target):
    config, table = model.config, model.embedding.weight
    shape = {"d_model": config.d_model, "nhead": config.heads, "dim_feedforward": config.d_ff}
    shape["norm_first"] = config.connection == "pre-norm"
    encoder = nn.TransformerEncoderLayer(**shape, dropout=0.0, batch_first=True)
    decoder = nn.TransformerDecoderLayer(**shape, dropout=0.0, batch_first=True)
    x, y = (table[ids] * config.d_model**0.5 + paper_positions(ids.size(1), config.d_model) for ids in (source, target))
    for layer in model.encoder:
        masks = {"src_key_padding_mask": source == PAD}
        x = torch.func.functional_call(encoder, under_pytorch_names(layer), (x,), masks, strict=True)
    x = model.encoder_norm(x)
    for layer in model.decoder:
        future = nn.Transformer.generate_square_subsequent_mask(target.size(1))
        masks = {"tgt_mask": future, "memory_key_padding_mask": source == PAD}
        y = torch.func.functional_call(decoder, under_pytorch_names(layer), (y, x), masks, strict=True)
    return model.decoder_norm(y) @ table.T


@pytest.mark.parametrize("record", [(), ("weights",)], ids=["fused", "explicit"])
@pytest.mark.parametrize("connection", ["post-norm", "pre-norm"])
def test_outputs_and_gradients_equal_those_of_pytorchs_layers(record, connection):
    model = random_model(connection=connection)
    assert parameter_count(model.config) == sum(each.numel() for each in model.parameters())
    ours, theirs = model(SOURCE, TARGET, Probe(record)), pytorch_logits(model, SOURCE, TARGET)
    torch.testing.assert_close(ours, theirs, atol=1e-5, rtol=1e-4)
    gradients = [torch.autograd.grad(each.sin().sum(), list(model.parameters())) for each in (ours, theirs)]
    torch.testing.assert_close(*gradients, atol=2e-4, rtol=1e-3)


@pytest.mark.parametrize(("recipe", "count"), [("base", 63_082_496), ("big", 214_245_376)])
def test_the_papers_presets_have_their_parameter_counts(recipe, count):
    config = load_recipe(recipe).model
    with torch.device("meta"):
        assert sum(each.numel() for each in Transformer(config).parameters()) == count
    assert parameter_count(config) == count


def test_d_k_and_d_v_are_free_of_d_model_which_may_be_odd():
    model, probe = random_model(d_model=15, heads=4, d_k=3, d_v=7), Probe(["q", "v"])
    assert model(SOURCE, TARGET, probe).isfinite().all()
    assert probe.recorded[Site("decoder", 1, "cross", "q")].shape == (2, 4, 4, 3)
    assert probe.recorded[Site("decoder", 1, "cross", "v")].shape == (2, 4, 5, 7)
    assert parameter_count(model.config) == sum(each.numel() for each in model.parameters())


@pytest.mark.parametrize("d_model", [2, 7, 16])
def test_sinusoids_follow_the_formula_at_any_length(d_model):
    torch.testing.assert_close(
        sinusoids(torch.arange(6000), d_model), paper_positions(6000, d_model), atol=1e-3, rtol=0
    )


@pytest.mark.parametrize("attention", [explicit_attention, fused_attention])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16])
def test_a_fully_masked_row_gives_zeros_and_finite_gradients(attention, dtype):
    q = torch.randn(1, 1, 2, 4, generator=torch.Generator().manual_seed(0)).to(dtype).requires_grad_()
    output = attention(q, q, q, torch.tensor([[[[True, True], [False, False]]]]), 0.5)
    assert output[0, 0, 0].any()
    assert not output[0, 0, 1].any()
    assert torch.autograd.grad(output.sum(), q)[0].isfinite().all()


def test_tied_embeddings_start_near_the_loss_of_guessing():
    model = Transformer(ModelConfig(vocab_size=1000, layers=2, d_model=256, d_ff=256)).eval()
    ids = torch.randint(4, 1000, (3, 8, 12), generator=torch.Generator().manual_seed(0))
    loss = nn.functional.cross_entropy(model(ids[0], ids[1]).flatten(0, 1), ids[2].flatten())
    assert loss.item() == pytest.approx(math.log(1000), abs=1.5)


def test_a_seed_gives_the_same_weights_whatever_the_global_generator_did():
    first = random_model(3).state_dict()
    torch.rand(10)
    torch.testing.assert_close(first, random_model(3).state_dict(), rtol=0, atol=0)
    assert not torch.equal(first["embedding.weight"], random_model(4).embedding.weight)


def test_dropout_acts_only_in_training():
    model = random_model()
    assert torch.equal(model(SOURCE, TARGET), model(SOURCE, TARGET))
    assert not torch.equal(model.train()(SOURCE, TARGET), model(SOURCE, TARGET))


def test_every_site_is_recorded_and_they_fit_together():
    probe = Probe(SITE_NAMES)
    logits = random_model()(SOURCE, TARGET, probe)
    assert {site.name for site in probe.recorded} == set(SITE_NAMES) - {"bias"}  # the paper has none
    at = {site.name: each for site, each in probe.recorded.items() if (site.layer, site.kind) == (1, "cross")}
    torch.testing.assert_close(at["scores"], torch.einsum("bhqd,bhkd->bhqk", at["q"], at["k"]) / math.sqrt(8))
    torch.testing.assert_close(at["weights"], at["scores"].masked_fill(~at["mask"], -math.inf).softmax(-1))
    torch.testing.assert_close(at["head_output"], at["weights"] @ at["v"])
    torch.testing.assert_close(at["residual"], at["input"] + at["output"])
    assert probe.recorded[Site("decoder", None, None, "logits")] is logits


def test_alibis_bias_is_recorded_and_is_what_the_scores_gain():
    probe = Probe(SITE_NAMES)
    random_model(positions="alibi")(SOURCE, TARGET, probe)
    q, k, bias, scores = (probe.recorded[Site("encoder", 1, "self", name)] for name in ("q", "k", "bias", "scores"))
    torch.testing.assert_close(scores, q @ k.mT / math.sqrt(8) + bias)
    assert bias.min() < 0


def test_an_edit_changes_one_call_and_leaves_nothing_on_the_model():
    model, site = random_model(), Site("encoder", 0, "self", "scale")
    before = model(SOURCE, TARGET)
    probe = Probe(["weights"], {site: torch.zeros_like})
    assert not torch.allclose(model(SOURCE, TARGET, probe), before)
    torch.testing.assert_close(probe.recorded[Site("encoder", 0, "self", "weights")][0], torch.full((2, 5, 5), 0.2))
    assert torch.equal(model(SOURCE, TARGET), before)


def test_an_unknown_site_is_refused():
    with pytest.raises(LabError, match=r"no site 'wieghts'.*weights"):
        Probe(["wieghts"])
