"""The page of later changes, and the calculator's famous models."""

import re

import numpy as np
import pytest
import torch

from addresses import findings, shown, visited
from attnlab.topics.since_2017.cheaper import approximations
from attnlab.topics.since_2017.layers import gradient_round_the_sublayers
from attnlab.topics.since_2017.timeline import adoption, changes, timeline_figure
from attnlab.views.blocks import Chart, Text


@pytest.mark.parametrize("change", changes())
def test_each_change_has_a_picture_and_a_measured_verdict_and_its_button_opens_it(change):
    timeline, _picture = shown(Chart, "since_2017", change=change)
    assert "Recorded" in shown(Text, "since_2017", change=change)[-1].markdown
    assert timeline.click(list(changes()).index(change)) == {"change": change, "year": 2023}
    early = shown(Chart, "since_2017", year=2017)
    assert len(early) == 1
    assert early[0].click(list(changes()).index(change))["year"] == changes()[change].year


def test_a_change_that_is_still_to_come_gives_way_to_the_years_own():
    assert visited("since_2017", year=2022, change="mamba")[0] == visited("since_2017", change="flash")[0]


def test_the_direct_path_is_clear_only_with_pre_norm():
    assert gradient_round_the_sublayers("pre-norm") == pytest.approx(1)
    assert (np.diff(gradient_round_the_sublayers("post-norm")) < 0).all()


@pytest.mark.parametrize("moved", [1, 20])
def test_the_rotated_product_does_not_move(moved):
    first, second = re.findall(r"-?\d\.\d\d", findings("since_2017", change="rope", moved=moved)[0])
    assert first == second


def test_llamas_cache_is_a_gibibyte():
    assert f"{2**30 / 1e9:.2f} GB" in findings("since_2017", change="grouped")[0]


def test_every_shortcut_gives_weights_that_sum_to_one():
    q, k, v = torch.randn(3, 2, 2, 19, 6, generator=torch.Generator().manual_seed(0))
    weights = approximations(q, k, v)
    assert all(torch.allclose(each.sum(dim=-1), torch.tensor(1.0)) for each in weights.values())
    torch.testing.assert_close(weights["full"] @ v, torch.nn.functional.scaled_dot_product_attention(q, k, v))


def counted(preset):
    return int(findings("cost", cost="calculator", preset=preset)[0].split()[0].replace(",", ""))


def test_the_famous_models_have_the_parameters_of_the_real_ones():
    import transformers as hub

    llama = {"vocab_size": 128_256, "intermediate_size": 14_336, "num_key_value_heads": 8}
    with torch.device("meta"):
        real = {
            "bert": hub.BertModel(hub.BertConfig()),
            "gpt-2": hub.GPT2LMHeadModel(hub.GPT2Config()),
            "llama-3-8b": hub.LlamaForCausalLM(hub.LlamaConfig(**llama)),
        }
    assert {name: counted(name) for name in real} == {name: each.num_parameters() for name, each in real.items()}
    published = {"bert": 110e6, "gpt-2": 124e6, "gpt-3": 175e9, "llama-3-8b": 8.03e9}
    assert {name: counted(name) for name in published} == pytest.approx(published, rel=0.005)
    assert "3,490 billion tokens" in shown(Text, "cost", cost="calculator", preset="gpt-3")[0].markdown


@pytest.mark.parametrize(
    ("year", "model", "modern"), [(2019, "GPT-2", False), (2022, "GPT-3", False), (2023, "Llama 2", True)]
)
def test_the_diagram_is_of_a_named_model_with_only_its_own_parts(year, model, modern):
    drawn = " ".join(
        each["text"] for each in timeline_figure(year, None)["layout"]["annotations"] if "·" not in each["text"]
    )
    assert model in drawn
    assert ("RMSNorm" in drawn, "Gated" in drawn, "not" not in adoption("swiglu", year)) == (modern,) * 3
