"""Hugging Face models, against `transformers` itself."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import transformers as hf

import attnlab
from addresses import shown
from attnlab.analysis.inside_head import InsideHead, sites_for
from attnlab.analysis.maps import AttentionMaps
from attnlab.analysis.predictions import token_probabilities
from attnlab.exports.traces import MEDIA_TYPES, View, export
from attnlab.figures.architecture import blocks_of
from attnlab.subjects.hub import catalogue
from attnlab.topics.descendants import compute as circuits
from attnlab.views.blocks import Chart

FAMILIES = ["bert", "distilbert", "albert", "gpt2", "llama", "t5", "bart"]
TEXT = "the dog runs past a bank"


def assert_equals_transformers(folder, text):
    model = attnlab.load(folder, "cpu")
    trace = model.trace(text, record=sites_for(model), beam=1)
    stock = type(model.network).from_pretrained(folder, attn_implementation="eager", dtype=torch.float32)
    ids = hf.AutoTokenizer.from_pretrained(folder)(model.prefix_for(text) + text, return_tensors="pt")["input_ids"]
    if "cross" in trace.kinds:
        result = stock(input_ids=ids, decoder_input_ids=torch.tensor([trace.target_ids]), output_attentions=True)
        expected = {kind: result[f"{kind}_attentions"] for kind in ("encoder", "decoder", "cross")}
    else:
        expected = {trace.kinds[0]: stock(input_ids=ids, output_attentions=True).attentions}
    assert trace.kinds == list(expected)
    for kind, layers in expected.items():
        np.testing.assert_allclose(trace.attention(kind), torch.cat(layers).detach(), atol=1e-5)
        maps = AttentionMaps.of(trace, kind)
        assert maps.weights.shape[2:] == (len(maps.queries), len(maps.keys))
        inside = InsideHead.of(trace, kind, maps.layers - 1, 1, min(2, len(maps.queries) - 1))
        from_q_and_k = torch.tensor(np.where(inside.visible, inside.scores, -np.inf)).softmax(0)
        np.testing.assert_allclose(from_q_and_k, inside.weights, atol=1e-4)
        np.testing.assert_allclose(inside.weights @ inside.v, inside.heads[1], atol=1e-4)
    return model, trace


@pytest.mark.parametrize("family", FAMILIES)
def test_attention_equals_that_of_transformers(tiny_hub, family):
    _, trace = assert_equals_transformers(tiny_hub(family), TEXT)
    assert "decoder" not in trace.kinds or not np.triu(trace.attention("decoder"), 1).any()


@pytest.mark.parametrize("name", list(catalogue.OFFERED)[:5])
def test_so_does_that_of_each_model_in_the_menu(real_hub, name):
    assert_equals_transformers(real_hub(name), "Größe isn't all: the 猫 is tired.")


@pytest.mark.parametrize(
    ("family", "kind", "matrix"),
    [
        ("bert", "encoder", "bert.encoder.layer.1.attention.output.dense"),
        ("llama", "decoder", "model.layers.1.self_attn.o_proj"),
        ("t5", "cross", "decoder.block.1.layer.1.EncDecAttention.o"),
    ],
)
def test_ablation_equals_zeroing_the_heads_columns_of_w_o(tiny_hub, family, kind, matrix):
    model, cut = attnlab.load(tiny_hub(family), "cpu"), attnlab.load(tiny_hub(family), "cpu")
    cut.network.get_submodule(matrix).weight.unflatten(1, (4, -1))[:, 2] = 0
    trace, off = model.trace(TEXT, beam=1), [(kind, 1, 2)]
    whole, without = token_probabilities(model, trace), token_probabilities(model.ablated(off), trace)
    np.testing.assert_allclose(without, token_probabilities(cut, trace), rtol=1e-4)
    assert not np.allclose(whole, without, rtol=1e-3)
    assert np.array_equal(whole, token_probabilities(model, trace))
    assert model.ablated(off).output(TEXT) == cut.output(TEXT)


def test_threads_share_a_model_and_not_their_probes(tiny_hub):
    model = attnlab.load(tiny_hub("gpt2"), "cpu")
    jobs = [(TEXT[: 8 + at], [("decoder", 0, at % 4)]) for at in range(12)]

    def weights(job):
        return model.trace(job[0], ablate=job[1]).attention("decoder")

    with ThreadPoolExecutor(4) as pool:
        for together, job in zip(pool.map(weights, jobs), jobs, strict=True):
            np.testing.assert_allclose(together, weights(job), atol=1e-6)


def test_models_that_are_opened_at_once_equal_those_opened_in_turn(tiny_hub):
    def arrays(folder):
        trace = attnlab.load(folder, "cpu").trace(TEXT, beam=1)
        return trace.target, trace.attention(trace.kinds[0]).round(5).tolist()

    folders = [tiny_hub(family) for family in ("bert", "gpt2", "t5", "albert")]
    in_turn = list(map(arrays, folders))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(arrays, folders * 2)) == in_turn * 2


def test_generation_is_seeded_and_greedy_equals_that_of_transformers(tiny_hub):
    model = attnlab.load(tiny_hub("gpt2"), "cpu")
    stock = hf.AutoModelForCausalLM.from_pretrained(tiny_hub("gpt2"))
    ids = stock.generate(**model.tokenizer(TEXT, return_tensors="pt"), max_new_tokens=8, do_sample=False)
    assert model.generate(TEXT, 8, temperature=0) == model.tokenizer.decode(ids[0], skip_special_tokens=True)
    assert model.generate(TEXT, 8, seed=1) == model.generate(TEXT, 8, seed=1) != model.generate(TEXT, 8, seed=2)


def test_labels_show_what_was_typed(tiny_hub):
    assert attnlab.load(tiny_hub("gpt2")).trace("the ö dog").target_tokens[:4] == ["the", "▁", "ö(1/2)", "ö(2/2)"]


@pytest.mark.parametrize("family", ["bert", "gpt2", "t5"])
def test_every_download_works_and_a_saved_trace_reopens(tiny_hub, family, tmp_path):
    trace = attnlab.load(tiny_hub(family)).trace("the dog", "runs")
    for extension in MEDIA_TYPES:
        (tmp_path / f"a.{extension}").write_bytes(export(trace, extension, View(trace.kinds[0], (0, 0))).content)
    for file in ("a.json", "a.npz"):
        reopened = attnlab.load_trace(tmp_path / file)
        assert reopened.kinds == trace.kinds
        for kind in trace.kinds:
            np.testing.assert_allclose(reopened.attention(kind), trace.attention(kind), atol=1e-6)


@pytest.mark.parametrize(
    ("family", "call", "message"),
    [
        ("gpt2", lambda model: model.trace(" \u200b"), "empty"),
        ("gpt2", lambda model: model.trace("x " * 70), "the limit is 64"),
        ("gpt2", lambda model: model.generate("the", 100), "the limit is 64"),
        ("gpt2", lambda model: model.translate(["the"]), "does not translate"),
        ("gpt2", lambda model: model.trace("the").attention("cross"), "no 'cross' attention. It has: decoder"),
        ("bert", lambda model: model.generate("the"), "does not continue"),
        ("bert", lambda model: model.trace("the", ablate=[("cross", 0, 0)]), "no head"),
        ("bloom", lambda model: None, "cannot record"),
    ],
)
def test_what_a_model_cannot_do_is_named(tiny_hub, family, call, message):
    with pytest.raises(attnlab.LabError, match=message):
        call(attnlab.load(tiny_hub(family)))


def test_a_model_without_an_output_layer_is_traced_but_predicts_nothing(tiny_hub):
    model = attnlab.load(tiny_hub("headless"))
    assert model.trace(TEXT).kinds == ["encoder"]
    assert "fill" not in model.abilities


def test_a_repositorys_code_and_pickles_never_run(tiny_hub, tmp_path):
    folder = shutil.copytree(tiny_hub("gpt2"), tmp_path / "model")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')", encoding="utf-8")
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(attnlab.LabError, match="safetensors"):
        attnlab.load(folder)
    own = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}
    (folder / "config.json").write_text(json.dumps(own), encoding="utf-8")
    with pytest.raises(attnlab.LabError, match="never runs"):
        attnlab.load(folder)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["hf:", "hf:a/../b", "hf:a b", "hf:a/b/c"])
def test_a_bad_name_is_refused_before_any_request(name):
    with pytest.raises(attnlab.LabError, match="not a Hugging Face name"):
        attnlab.load(name)


def test_gpt_2_has_induction_heads_and_a_sink_and_cannot_see_ahead(real_hub):
    model = attnlab.load(real_hub(catalogue.DISTIL_GPT_2), "cpu")
    found = circuits.Induction.of(model, model.trace(catalogue.REPEATED))
    assert found.scores.max() > 0.5
    assert found.repeated > 10 * found.first_time
    assert found.without_top < found.without_random
    tired, wide = model.trace(catalogue.TIRED), model.trace(catalogue.WIDE)
    scores, even = circuits.sink(tired)
    it = tired.target_tokens.index("▁it")
    assert scores.mean() > 2 * even
    assert np.array_equal(tired.attention("decoder")[:, :, it], wide.attention("decoder")[:, :, it])


@pytest.mark.parametrize("family", FAMILIES)
def test_each_sum_is_the_input_and_the_output_and_an_edit_of_it_carries_on(tiny_hub, family):
    model = attnlab.load(tiny_hub(family), "cpu")
    trace = model.trace(TEXT, "a", record=("hidden", "output", "residual", "norm", "state"))
    stack, parts = model.parts.stacks[0], model.parts

    def at(kind, name, trace=trace):
        return trace[attnlab.Site(stack, 1, kind, name)]

    entering = trace[attnlab.Site(stack, 0, None, "state")]
    for kind in ("self", "feed_forward"):
        np.testing.assert_allclose(at(kind, "residual"), entering + at(kind, "output"), atol=1e-4)
        entering = at(kind, "residual" if parts.norm_first else "norm")
    np.testing.assert_array_equal(entering, at(None, "state"))
    assert at("feed_forward", "hidden").shape[1] == (64 if family == "gpt2" else 24)
    emptied = model.edited({attnlab.Site(stack, 1, "self", "residual"): torch.zeros_like}).retrace(trace, ["state"])
    assert np.allclose(at(None, "state", emptied), at(None, "state", emptied)[0], atol=1e-5)  # no token is left


@pytest.mark.parametrize(
    ("family", "parts"),
    [
        ("bert", ("encoder", "learned", False)),
        ("gpt2", ("decoder", "learned", True)),
        ("llama", ("decoder", "rope", True)),
    ],
)
def test_figure_1_draws_one_stack_and_strikes_out_the_rest(tiny_hub, family, parts):
    own = attnlab.load(tiny_hub(family), "cpu").parts
    assert (*own.stacks, own.positions, own.norm_first) == parts
    for block in blocks_of(own):
        diagram = shown(Chart, "figure_1", model=tiny_hub(family), text=TEXT, block=block)[0].figure
    struck = [
        " ".join(each["text"] for each in frame["layout"]["annotations"] if "<s>" in each["text"])
        for frame in diagram["frames"]
    ]
    assert not struck[0]
    assert "ross attention" in struck[-1]
    assert ("Masked" in struck[-1]) == (family == "bert")
