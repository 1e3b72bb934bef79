"""The Next word page, and the page on the feed-forward block."""

import re

import numpy as np
import pytest

import attnlab
from addresses import findings, shown
from attnlab import LabError, Site
from attnlab.topics.feed_forward import compute
from attnlab.topics.next_word.compute import short_answer
from attnlab.views.blocks import Button, Chart, Html
from support import HUB_HOME

PROMPT = "My lord, the k"


@pytest.fixture(scope="module")
def shakespeare():
    return attnlab.load("shakespeare", "cpu")


def test_the_bars_follow_each_slider_and_what_is_cut_off_is_grey(shakespeare):
    chances = np.array([each for _piece, each in shakespeare.next_tokens(PROMPT, top=100)])
    frames = {
        each["name"]: each["data"][0]
        for each in shown(Chart, "next_word", writer="shakespeare", prompt=PROMPT)[0].figure["frames"]
    }
    np.testing.assert_allclose(frames["warmth 2.0"]["x"][:10], (chances**0.5 / (chances**0.5).sum())[:10], atol=2e-4)
    np.testing.assert_allclose(frames["keep_k 2"]["x"][:3], [*chances[:2] / chances[:2].sum(), chances[2]], atol=2e-4)
    colours = frames["keep_p 0.95"]["marker"]["color"]
    assert colours.count(colours[0]) == np.searchsorted(chances.cumsum(), 0.95) + 1


def test_a_click_writes_a_piece_and_its_colour_is_its_surprise(shakespeare):
    piece, chance = shakespeare.next_tokens(PROMPT)[1]
    clicked = shown(Chart, "next_word", writer="shakespeare", prompt=PROMPT)[0].click(1)
    last = re.findall(
        r'title="([^"]*)" style="background:#\w{6}(\w\w)[^>]*>([^<]*)',
        shown(Html, "next_word", writer="shakespeare", prompt=PROMPT, **clicked)[0].html,
    )[-1]
    assert last[2] == piece
    assert int(last[1], 16) == round(19 * -np.log2(chance))
    after = shakespeare.next_tokens(PROMPT + piece)[0][1]
    assert f"{after:.0%}" in findings("next_word", writer="shakespeare", prompt=PROMPT, **clicked)[0]
    assert {each.label: each.settings for each in shown(Button, "next_word", **clicked)}["Undo"] == {"added": ""}
    with pytest.raises(LabError, match="ids below 69"):
        findings("next_word", writer="shakespeare", added="5,99")


def test_a_users_text_stays_text():
    assert "<b>" not in shown(Html, "next_word", prompt="<b>To")[0].html


def test_an_answer_is_its_first_word_or_name():
    texts = " Paris, France", " the Hague and", " New York City. It", "...", " München."
    assert list(map(short_answer, texts)) == ["Paris", "Hague", "New York City", "…", "München"]


def test_the_tuned_model_answers_and_an_invented_thing_spreads(real_hub, monkeypatch):
    for name in ("hf:HuggingFaceTB/SmolLM2-135M", "hf:HuggingFaceTB/SmolLM2-135M-Instruct"):
        real_hub(name)
    monkeypatch.setenv("ATTNLAB_DATA", str(HUB_HOME / "data"))
    _base, tuned, plain, template = (each.html for each in shown(Html, "next_word", chat="tuned"))
    assert "Apple" in tuned
    assert "im_start" in template
    assert "im_start" not in plain
    assert template.count("#e8590c55") == plain.count("#e8590c55")
    known, half, invented = map(int, re.findall(r"\d+", findings("next_word", chat="made_up")[0])[1:])
    assert known < half < invented


def test_a_neuron_off_equals_its_column_of_w_2_at_zero(shakespeare):
    site, cut = compute.hidden_site("decoder", 2), attnlab.load("shakespeare", "cpu")
    cut.network.decoder[2].feed_forward.sublayer.w_2.weight[:, 7] = 0
    ours, expected = (dict(each.next_tokens(PROMPT)) for each in (compute.turned(shakespeare, site, 7, 0), cut))
    assert ours == pytest.approx(expected, abs=1e-5) != dict(shakespeare.next_tokens(PROMPT))


def test_what_a_neuron_promotes_is_its_column_of_w_2_through_the_output_table(en_de):
    found = compute.promoted(en_de, en_de.trace("A dog runs."), compute.hidden_site("decoder", 2), 5, -2)
    expected = en_de.embedding_table() @ en_de.network.decoder[2].feed_forward.sublayer.w_2.weight[:, 5]
    np.testing.assert_allclose(found, expected - expected.mean(), atol=1e-4)


def test_the_contexts_are_the_sentences_with_the_highest_peaks(en_de):
    texts, site = (
        ["A dog runs.", "We eat bread.", "It is cold.", "She sings."],
        Site("encoder", 1, "feed_forward", "hidden"),
    )
    peaks = np.array([en_de.trace(text, record=[site])[site].max(axis=0) for text in texts])
    neuron = int(peaks.min(axis=0).argmax())
    contexts = compute.Peaks.of(en_de, texts, lambda _share: None).contexts(en_de, site, neuron, 2)
    np.testing.assert_allclose(
        [values.max() for _tokens, values in contexts], np.sort(peaks[:, neuron])[::-1][:2], atol=1e-5
    )


@pytest.mark.parametrize("family", ["bert", "gpt2", "llama", "t5"])
@pytest.mark.parametrize("tab", ["firing", "turning"])
def test_the_feed_forward_page_takes_hub_models(tiny_hub, family, tab):
    assert "euron" in findings("feed_forward", model=tiny_hub(family), text="the dog", neurons=tab)[0]
